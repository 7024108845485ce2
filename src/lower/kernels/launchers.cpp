#include "launchers.h"

namespace smemlint::lower {
namespace {

bool givesResult(const FunctionDecl& function) {
  const auto isOutput = [](const ParmVarDecl* parameter) {
    const QualType pointee = parameter->getType()->getPointeeType();
    return !pointee.isNull() && !pointee.isConstQualified();
  };
  return !function.getReturnType()->isVoidType() || isa<CXXMethodDecl>(function) ||
         llvm::any_of(function.parameters(), isOutput);
}

void collectSizedLaunches(const Stmt* code, llvm::DenseSet<const Decl*>& kernels) {
  if (code == nullptr) return;
  for (const Stmt* child : code->children()) collectSizedLaunches(child, kernels);
  const auto* launch = dyn_cast<CUDAKernelCallExpr>(code);
  const FunctionDecl* kernel = launch != nullptr ? launch->getDirectCallee() : nullptr;
  const Expr* size = kernel != nullptr ? configurationOperand(*launch, 2) : nullptr;
  if (size == nullptr || size->isValueDependent()) return;
  const auto bytes = size->getIntegerConstantExpr(kernel->getASTContext());
  if (!bytes || !bytes->isZero()) kernels.insert(kernel->getCanonicalDecl());
}

}  // namespace

std::string signature(const FunctionDecl& function) {
  return displayName(function) + function.getType().getCanonicalType().getAsString() +
         plainQualifiedName(function);
}

/// A function's callers; none for a kernel, whose launches do not depend on who launched it.
ArrayRef<CallGraph::Function> LauncherFinder::callersOf(Function function) {
  return isKernel(*function) ? ArrayRef<Function>() : file_.graph.callers(function);
}

ir::KernelCallers LauncherFinder::find(Function kernel, ir::Ledger& ledger) {
  if (const CompileError* error = lost_.errorNaming(*kernel))
    ledger.add(LedgerKind::UnfollowedLaunch, file_.sources.locate(error->where),
               "a compile error may hide a launch of the kernel");
  for (const Function user :
       file_.graph.isAddressTaken(kernel) ? file_.graph.callers(kernel) : ArrayRef<Function>()) {
    if (const CompileError* error = lost_.errorNamingHolder(*kernel, *user))
      ledger.add(LedgerKind::UnfollowedLaunch, file_.sources.locate(error->where),
                 "a compile error may hide a launch through the kernel's address");
  }
  if (file_.graph.runsAtStart(kernel))
    ledger.add(LedgerKind::UnfollowedLaunch, {},
               "the initialiser of a variable may launch it or keep its address, and is not followed");
  onTheWay_.insert(kernel);

  ir::KernelCallers result;
  outermost_.clear();
  llvm::SetVector<Function> level(llvm::from_range, file_.graph.callers(kernel));
  for (const Function function : level) {
    result.innermost.push_back(lazily(function));
    if (scanned_.insert(function).second) collectSizedLaunches(function->getBody(), givenDynamicBytes_);
  }
  result.giveDynamicBytes = givenDynamicBytes_.contains(kernel->getCanonicalDecl());
  llvm::DenseSet<Function> seen(level.begin(), level.end());
  for (unsigned height = 0; !level.empty(); ++height) {
    llvm::SetVector<Function> above;
    for (const Function function : level) {
      onTheWay_.insert(function);
      const ArrayRef<Function> callers =
          height == limits::kCallerHeight ? ArrayRef<Function>() : callersOf(function);
      if (callers.empty())
        result.outermost.push_back(lazily(outermost_.emplace_back(function)));
      else if (mayBeCalledUnseen(function))
        result.sideEntries.push_back(lazily(function));
      for (const Function caller : callers) {
        if (seen.insert(caller).second) above.insert(caller);
      }
    }
    level = std::move(above);
  }
  return result;
}

llvm::SetVector<CallGraph::Function> LauncherFinder::leadingTo(Function kernel) {
  llvm::SetVector<Function> all;
  all.insert(kernel);
  all.insert_range(file_.graph.callers(kernel));
  for (std::size_t next = 1; next < all.size(); ++next) {
    all.insert_range(callersOf(all[next]));
    all.insert_range(file_.graph.borrowersOf(all[next]));
  }
  return all;
}

bool LauncherFinder::mayBeCalledUnseen(Function function) {
  CallGraph& graph = file_.graph;
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const auto isDamaged = [&](Function caller) { return (graph.traits(caller) & CallGraph::kDamaged) != 0; };
  const bool nameless = function->getIdentifier() == nullptr;
  return graph.mayAddressEscape(function) || graph.isHandedOut(function) || graph.runsAtStart(function) ||
         (method != nullptr && method->isVirtual()) || lost_.errorNaming(*function) != nullptr ||
         (nameless && llvm::any_of(graph.callers(function), isDamaged)) || isRecursive(function);
}

bool LauncherFinder::isRecursive(Function function) {
  llvm::SetVector<Function> above(llvm::from_range, callersOf(function));
  for (std::size_t next = 0; next < above.size(); ++next) above.insert_range(callersOf(above[next]));
  return above.contains(function);
}

llvm::DenseSet<CallGraph::Function> LauncherFinder::involved() {
  llvm::SetVector<Function> all = onTheWay_;
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const Function callee : file_.graph.callees(all[next])) {
      if (file_.graph.functions().contains(callee) && (!runsOnHost(*callee) || givesResult(*callee)))
        all.insert(callee);
    }
  }
  return {all.begin(), all.end()};
}

ir::KernelCallers::Lazy LauncherFinder::lazily(Function function) {
  return [this, function]() -> const ir::HostProgram& {
    const auto [entry, added] = programs_.try_emplace(function);
    ir::HostProgram& host = entry->second;
    if (added) {
      host.function = displayName(*function);
      host.where = file_.sources.locate(function->getLocation());
      host.refusal = Lowering(file_, kHostSide, host.program).lowerRoot(*function);
    }
    return host;
  };
}

}  // namespace smemlint::lower
