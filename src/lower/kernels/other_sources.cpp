#include "other_sources.h"

#include "smemlint/ir/simplify.h"
#include "smemlint/parse/parse.h"

namespace smemlint::lower {
namespace {

using Lazy = ir::KernelCallers::Lazy;

/// Whether other files can use a function without having its definition.
bool isExported(const FunctionDecl& function) {
  const TemplateSpecializationKind kind = function.getTemplateSpecializationKind();
  return function.isExternallyVisible() && function.getIdentifier() != nullptr && !function.isMain() &&
         !function.isInlined() && !isa<CXXMethodDecl>(function) && !function.isDependentContext() &&
         kind != TSK_ImplicitInstantiation;
}

Lazy refer(const ir::HostProgram& program) {
  return [&program]() -> const ir::HostProgram& { return program; };
}

}  // namespace

OtherSources::OtherSources(FileContext& file, const ParseOptions& options, ParseReport& report)
    : file_(file), options_(options) {
  for (const OtherSource& source : options.otherSources) {
    std::map<std::string, Function> wanted;
    for (const Function function : file.graph.functions()) {
      if (isExported(*function) && source.names.contains(function->getName().str()))
        wanted.emplace(signature(*function), function);
    }
    if (wanted.empty()) continue;
    const ParseOptions other{.file = source.file,
                             .directory = options.directory,
                             .flags = source.flags,
                             .arch = options.arch,
                             .gpu = options.gpu,
                             .cudaPath = options.cudaPath,
                             .toolchain = source.toolchain,
                             .overlays = options.overlays,
                             .generated = source.generated,
                             .cacheFolder = options.cacheFolder,
                             .dependencies = options.dependencies,
                             .limits = options.limits,
                             .freesMemory = true,
                             .forHost = true};
    const ParseReport theirs =
        parseFile(other, [&](const ParsedFile& parsed, ParseReport&) { read(parsed, other, wanted); });
    report.clangRuns += theirs.clangRuns;
    report.digests.insert(theirs.digests.begin(), theirs.digests.end());
    for (const Function function : llvm::make_second_range(wanted)) {
      if (theirs.failure.empty()) continue;
      uses_[function].hasUnseenCalls = true;
      uses_[function].ledger.add(LedgerKind::UnfollowedLaunch, {source.file, 1, 1},
                                 "this file may launch the kernel, and cannot be read");
    }
  }
}

void OtherSources::read(const ParsedFile& parsed, const ParseOptions& options,
                        const std::map<std::string, Function>& wanted) {
  FileContext other(parsed, options);
  const DroppedCode lost(parsed, other.sources, other.graph);
  std::vector<std::pair<Function, Function>> counterparts;
  for (const Function caller : other.graph.functions()) {
    for (const Function callee : other.graph.callees(caller)) {
      const auto own = callee->hasBody() || !callee->isExternallyVisible() ? wanted.end()
                                                                           : wanted.find(signature(*callee));
      if (own == wanted.end() || llvm::is_contained(counterparts, std::pair(callee, own->second))) continue;
      counterparts.emplace_back(callee, own->second);
      if (!isKernel(*own->second)) continue;
      // A C++ file declares a kernel as a plain function, and gives its address to cudaLaunchKernel.
      for (FunctionDecl* declaration : callee->redecls()) {
        if (!isKernel(*declaration)) declaration->addAttr(CUDAGlobalAttr::CreateImplicit(parsed.context));
      }
      other.kernelIds[callee->getCanonicalDecl()] = file_.kernelId(*own->second);
    }
  }
  // Kernels that only the other file knows get ids that the file itself never gives out.
  other.lastKernelId = UINT32_MAX / 2;
  for (const Function own : llvm::make_second_range(wanted)) {
    const auto isNamesake = [&](const auto& pair) { return pair.second->getName() == own->getName(); };
    // A build may give a C++ file to nvcc, which then reads the text that was skipped here.
    const bool isHidden = options.toolchain.hostMacros.contains("__CUDACC__") &&
                          other.graph.isNamedInSkippedText(own->getName());
    if (isHidden || (isKernel(*own) && llvm::none_of(counterparts, isNamesake) &&
                     !other.graph.isNamedInSkippedText(own->getName()))) {
      uses_[own].hasUnseenCalls = true;
      uses_[own].ledger.add(LedgerKind::UnfollowedLaunch, {options.file, 1, 1},
                            "this file names the kernel in code that is not followed");
    }
    if (const CompileError* error = lost.errorNaming(*own)) {
      uses_[own].hasUnseenCalls = true;
      uses_[own].ledger.add(LedgerKind::UnfollowedLaunch, other.sources.locate(error->where),
                            "a compile error may hide a launch of the kernel");
    }
  }
  for (const auto& [theirs, own] : counterparts) {
    Uses& uses = uses_[own];
    other.watched = isKernel(*theirs) ? nullptr : theirs;
    LauncherFinder finder(other, lost);
    const ir::KernelCallers found = finder.find(theirs, uses.ledger);
    if (isKernel(*theirs)) {
      keepLaunches(found, uses);
    } else {
      uses.hasUnseenCalls |= other.graph.isAddressTaken(theirs) || !uses.ledger.entries().empty();
      noteCalls(found, uses);
    }
  }
}

void OtherSources::keepLaunches(const ir::KernelCallers& found, Uses& uses) {
  for (const auto list :
       {&ir::KernelCallers::outermost, &ir::KernelCallers::sideEntries, &ir::KernelCallers::innermost}) {
    for (const Lazy& program : found.*list)
      (uses.launchers.*list).push_back(refer(programs_.emplace_back(program())));
  }
  uses.launchers.giveDynamicBytes |= found.giveDynamicBytes;
}

void OtherSources::noteCalls(const ir::KernelCallers& found, Uses& uses) {
  for (const Lazy& caller : llvm::concat<const Lazy>(found.outermost, found.sideEntries)) {
    const ir::Program& program = caller().program;
    bool calls = false;
    for (const ir::Instr& instr : program.code) {
      const ir::Address callee =
          instr.op == Op::Launch ? program.addressIn(instr.args[ir::kKernel]) : ir::Address{};
      if (callee.space != ir::Space::Variable || program.variables[callee.object].kernel != 0) continue;
      Arguments arguments;
      for (const Value argument : llvm::drop_begin(instr.args, ir::kFirstArgument))
        arguments.push_back(program.typeOf(argument) != Type::Ptr ? program.constantOf(argument)
                                                                  : std::nullopt);
      uses.calls.emplace(std::move(arguments), program.sites[instr.site].where);
      calls = true;
    }
    // Host code that is too large is inlined only in part, so a call may be missing.
    uses.hasUnseenCalls |= !calls || !caller().refusal.empty();
  }
}

/// A copy of a launcher for each call, with that call's constants in place of its parameters.
std::vector<Lazy> OtherSources::withArguments(const ir::HostProgram& launcher, const Uses& uses) {
  const auto [copies, isNew] = bound_.try_emplace(&launcher);
  for (const auto& [arguments, where] : isNew ? uses.calls : decltype(uses.calls)()) {
    ir::Program& program = programs_.emplace_back(launcher).program;
    program.frames.front().call = where;
    for (ir::Instr& instr : program.code) {
      if (instr.op != Op::Param || arguments.size() != program.params.size() || !arguments[instr.index])
        continue;
      instr = {.op = Op::Copy,
               .type = instr.type,
               .result = instr.result,
               .args = {program.constant(instr.type, *arguments[instr.index])}};
    }
    ir::simplify(program);
    copies->second.push_back(refer(programs_.back()));
  }
  return copies->second;
}

void OtherSources::complete(const FunctionDecl& kernel, ArrayRef<Function> outermost,
                            ir::KernelCallers& launchers, ir::Ledger& ledger) {
  const auto isUsedTooWidely = [&](const FunctionDecl& function) {
    return options_.usedTooWidely.contains(function.getName().str());
  };
  if (launchers.innermost.empty() && isExported(kernel)) {
    if (const auto uses = uses_.find(&kernel); uses != uses_.end()) {
      launchers = uses->second.launchers;
      ledger.add(uses->second.ledger);
    }
    if (isUsedTooWidely(kernel))
      ledger.add(LedgerKind::UnfollowedLaunch, {}, "too many other files may launch it to follow them all");
    if (!launchers.innermost.empty())
      ledger.add(LedgerKind::Premise, {}, "the launches in the repository's other files are taken to be all");
    else
      launchers.externalNames = {kernel.getName().str()};
    return;
  }
  std::vector<Lazy> completed;
  for (const auto [function, program] : llvm::zip(outermost, launchers.outermost)) {
    const auto uses = uses_.find(function);
    const bool isCalled = uses != uses_.end() && !uses->second.calls.empty() &&
                          uses->second.calls.size() <= limits::kCallsPerLauncher && program().refusal.empty();
    if (isExported(*function)) launchers.externalNames.push_back(function->getName().str());
    if (isCalled) llvm::append_range(completed, withArguments(program(), uses->second));
    if (!isCalled || uses->second.hasUnseenCalls || isUsedTooWidely(*function) ||
        file_.graph.isAddressTaken(function))
      completed.push_back(program);
    else
      ledger.add(LedgerKind::Premise, {},
                 fmt::format("the calls of '{}' in the repository's other files are taken to be all",
                             function->getName().str()));
  }
  launchers.outermost = std::move(completed);
}

}  // namespace smemlint::lower
