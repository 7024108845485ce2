#include "smemlint/lower/call_graph.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include "kernels/instantiate.h"
#include "models/models.h"
#include "smemlint/parse/compiler.h"
#include "smemlint/parse/tokens.h"
#include "smemlint/ptx/assembly.h"

namespace smemlint::lower {

using namespace clang;

namespace {

/// The variable of which a conversion reads a part, or makes a pointer to const, as in `table[i].x`.
const DeclRefExpr* variableReadBy(const ImplicitCastExpr& conversion) {
  const QualType type = conversion.getType();
  const bool addsConst = conversion.getCastKind() == CK_NoOp &&
                         (type->isPointerType() ? type->getPointeeType() : type).isConstQualified();
  if (conversion.getCastKind() != CK_LValueToRValue && !addsConst) return nullptr;
  for (const Expr* part = conversion.getSubExpr();;) {
    part = part->IgnoreParens();
    const auto* decay = dyn_cast<ImplicitCastExpr>(part);
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(part))
      part = element->getBase();
    else if (const auto* member = dyn_cast<MemberExpr>(part))
      part = member->getBase();
    else if (decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay)
      part = decay->getSubExpr();
    else
      return dyn_cast<DeclRefExpr>(part);
  }
}

/// The variable or function that an expression names, as in `f`, `&f` or `*f`.
const ValueDecl* namedBy(const Expr& expression) {
  const Expr* inner = expression.IgnoreParenImpCasts();
  if (const auto* unary = dyn_cast<UnaryOperator>(inner);
      unary != nullptr && (unary->getOpcode() == UO_AddrOf || unary->getOpcode() == UO_Deref))
    inner = unary->getSubExpr()->IgnoreParenImpCasts();
  const auto* reference = dyn_cast<DeclRefExpr>(inner);
  return reference != nullptr ? reference->getDecl() : nullptr;
}

bool onlyCalls(const Stmt* code, const ParmVarDecl& parameter) {
  if (code == nullptr) return true;
  if (const auto* reference = dyn_cast<DeclRefExpr>(code)) return reference->getDecl() != &parameter;
  const auto* call = dyn_cast<CallExpr>(code);
  const bool isCallee = call != nullptr && namedBy(*call->getCallee()) == &parameter;
  return llvm::all_of(llvm::drop_begin(code->children(), isCallee ? 1 : 0),
                      [&](const Stmt* child) { return onlyCalls(child, parameter); });
}

}  // namespace

const FunctionDecl* lambdaBehind(const FunctionDecl& function) {
  const auto* invoker = dyn_cast<CXXMethodDecl>(&function);
  if (invoker == nullptr || !invoker->isLambdaStaticInvoker()) return nullptr;
  FunctionTemplateDecl* generic = invoker->getParent()->getDependentLambdaCallOperator();
  if (generic == nullptr) return invoker->getParent()->getLambdaCallOperator();
  void* position = nullptr;
  const TemplateArgumentList* arguments = invoker->getTemplateSpecializationArgs();
  return arguments != nullptr ? generic->findSpecialization(arguments->asArray(), position) : nullptr;
}

CallGraph::CallGraph(const ParsedFile& parsed, const SourceMap& sources)
    : parsed_(parsed), sources_(sources) {
  collect(*parsed.context.getTranslationUnitDecl());
}

CallGraph::Function CallGraph::definitionOf(Function function) {
  const FunctionDecl* definition = function->getDefinition();
  return definition != nullptr ? definition : function->getCanonicalDecl();
}

void CallGraph::collect(const Decl& declaration) {
  if (!isa<TranslationUnitDecl>(declaration) && sources_.isSystem(declaration.getLocation())) return;
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    add(function);
  } else if (const auto* functions = dyn_cast<FunctionTemplateDecl>(&declaration)) {
    // Sema needs a mutable template to instantiate.
    if (functions->isThisDeclarationADefinition())
      templates_.insert(const_cast<FunctionTemplateDecl*>(functions));
    for (const FunctionDecl* instance : parsed_.instancesOf(*functions)) add(instance);
  } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
    Node start;
    scan(variable->getInit(), start);
    mentionDestructor(variable->getType(), start);
    for (const Function function : start.callees) {
      // A global's initialiser may call this function or store its address. Kernels in a constant table are
      // exempt: scanning the table's users finds them.
      if (!isKernel(*function) || !variable->hasConstantInitialization()) atStart_.insert(function);
      add(function);
    }
  } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(&declaration)) {
    if (!classes->isCanonicalDecl()) return;
    for (const Decl* instance : parsed_.instancesOf(*classes)) collect(*instance);
  } else if (const auto* scope = dyn_cast<DeclContext>(&declaration);
             scope != nullptr && !scope->isDependentContext()) {
    for (const Decl* member : parsed_.declarationsIn(*scope)) collect(*member);
  }
}

void CallGraph::add(Function function) {
  function = definitionOf(function);
  const bool isDefined =
      function->doesThisDeclarationHaveABody() || (isKernel(*function) && function->hasSkippedBody());
  if (!isDefined || function->isDependentContext()) return;
  if (sources_.isSystem(function->getLocation()) || !functions_.insert(function)) return;
  for (const Function callee : callees(function)) {
    entry(callee).callers.insert(function);
    add(callee);
  }
}

CallGraph::Node& CallGraph::entry(Function function) {
  Node*& found = nodes_[function];
  if (found == nullptr) found = &storage_.emplace_back();
  return *found;
}

CallGraph::Node& CallGraph::node(Function function) {
  Node& found = entry(function);
  if (std::exchange(found.scanned, true)) return found;
  const bool system = sources_.isSystem(function->getLocation());
  found.isHostOnly = runsOnHost(*function) && !function->hasAttr<CUDADeviceAttr>();
  found.model = findModel(*function, system);
  if (found.model != nullptr) {
    found.ownTraits = found.model->traits;
    if (!found.model->usesBody) return found;
  }
  if (!function->doesThisDeclarationHaveABody()) return found;
  if (function->isInvalidDecl() || !errorsIn(sources_.characters(function->getSourceRange())).empty())
    found.ownTraits |= kDamaged;
  // Skip host code in libraries: it is vast, and launches no user kernel.
  if (system && !function->hasAttr<CUDADeviceAttr>()) return found;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits()) scan(initializer->getInit(), found);
  }
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(function)) {
    for (const FieldDecl* field : destructor->getParent()->fields())
      mentionDestructor(field->getType(), found);
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
      mentionDestructor(base.getType(), found);
  }
  if (const FunctionDecl* lambda = lambdaBehind(*function)) mention(lambda, found);
  scan(function->getBody(), found);
  return found;
}

void CallGraph::mention(const ValueDecl* declaration, Node& into) {
  if (const auto* function = dyn_cast_or_null<FunctionDecl>(declaration)) {
    if (!function->isDependentContext()) into.callees.insert(definitionOf(function));
  } else if (const auto* variable = dyn_cast_or_null<VarDecl>(declaration)) {
    if (isShared(*variable)) into.ownTraits |= kShared;
    // Using a table of function pointers refers to its functions too.
    const bool table = variable->hasGlobalStorage() && variable->getInit() != nullptr &&
                       !variable->getType()->getBaseElementTypeUnsafe()->isArithmeticType() &&
                       !sources_.isSystem(variable->getLocation());
    if (table && into.tables.insert(variable).second) scan(variable->getInit(), into);
    // A library template that takes a kernel as an argument may configure it in a static member's
    // initialiser.
    const auto* owner = dyn_cast<ClassTemplateSpecializationDecl>(variable->getDeclContext());
    if (owner == nullptr || variable->isConstexpr() || !sources_.isSystem(variable->getLocation())) return;
    for (const TemplateArgument& argument : owner->getTemplateArgs().asArray()) {
      if (argument.getKind() == TemplateArgument::Declaration &&
          argument.getAsDecl()->getAsFunction() != nullptr)
        atStart_.insert(definitionOf(argument.getAsDecl()->getAsFunction()));
    }
  }
}

void CallGraph::noteUse(const DeclRefExpr& reference, const Node& user) {
  const Decl* variable = reference.getDecl()->getCanonicalDecl();
  if (!isa<VarDecl>(variable) || !cast<VarDecl>(variable)->hasGlobalStorage()) return;
  if (user.isHostOnly)
    namedByHost_.insert(variable);
  else if (&reference != onlyRead_)
    changedOnDevice_.insert(variable);
}

void CallGraph::mentionDestructor(QualType type, Node& into) {
  const CXXRecordDecl* record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor())
    mention(record->getDestructor(), into);
}

void CallGraph::handOut(const FunctionDecl* callee, const Expr& argument, Node& into) {
  if (callee != nullptr && callee->hasBody() && !sources_.isSystem(callee->getLocation())) return;
  const CXXRecordDecl* record = argument.getType()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || sources_.isSystem(record->getLocation())) return;
  const auto add = [&](const FunctionDecl* method) {
    // Instantiate the functor's operator() here, since the library body that would call it is not parsed.
    const FunctionDecl* pattern = method->getTemplateInstantiationPattern();
    if (pattern != nullptr && !method->hasBody() && !runsOnHost(*method) &&
        (traits(pattern) & (kShared | kBarrier)) != 0)
      instantiate(parsed_, *const_cast<FunctionDecl*>(method));
    mention(method, into);
    handedOut_.insert(definitionOf(method));
  };
  for (const NamedDecl* found :
       record->lookup(parsed_.context.DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(found))
      llvm::for_each(parsed_.instancesOf(*generic), add);
    if (const auto* method = dyn_cast<FunctionDecl>(found)) add(method);
  }
}

/// A host function that goes to a parameter which is only called, as in a timing loop, is merely lent.
void CallGraph::scanArguments(const CallExpr& call, Node& into) {
  const FunctionDecl* borrower =
      call.getDirectCallee() != nullptr ? definitionOf(call.getDirectCallee()) : nullptr;
  const bool isInSight = borrower != nullptr && !isa<CXXMethodDecl>(borrower) && runsOnHost(*borrower) &&
                         borrower->getBody() != nullptr && !sources_.isSystem(borrower->getLocation()) &&
                         errorsIn(sources_.characters(borrower->getSourceRange())).empty();
  for (const auto [position, argument] : llvm::enumerate(call.arguments())) {
    const auto* lent = dyn_cast_or_null<FunctionDecl>(namedBy(*argument));
    if (!isInSight || lent == nullptr || isKernel(*lent) || position >= borrower->getNumParams() ||
        !borrower->getParamDecl(position)->getType()->isFunctionPointerType() ||
        !onlyCalls(borrower->getBody(), *borrower->getParamDecl(position))) {
      scan(argument, into);
      continue;
    }
    addressTaken_.insert(definitionOf(lent));
    mention(lent, into);
    loans_.emplace_back(definitionOf(lent), borrower);
    // Large host code is inlined only where it may lead to a launch.
    entry(borrower).ownTraits |= kLaunch;
  }
}

/// Scans the code that an AST node runs but does not have as a child.
void CallGraph::scanImplicitParts(const Stmt& statement, Node& into) {
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&statement)) {
    scan(argument->getExpr(), into);
  } else if (const auto* member = dyn_cast<CXXDefaultInitExpr>(&statement)) {
    scan(member->getExpr(), into);
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(&statement)) {
    mentionDestructor(temporary->getType(), into);
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&statement)) {
    mention(inherited->getConstructor(), into);
  } else if (const auto* allocation = dyn_cast<CXXNewExpr>(&statement)) {
    mention(allocation->getOperatorNew(), into);
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&statement);
             deletion != nullptr && !deletion->getArgument()->isTypeDependent()) {
    mentionDestructor(deletion->getDestroyedType(), into);
  } else if (const auto* list = dyn_cast<InitListExpr>(&statement)) {
    scan(list->getArrayFiller(), into);
  } else if (const auto* substituted = dyn_cast<OpaqueValueExpr>(&statement);
             substituted != nullptr && substituted->isUnique()) {
    scan(substituted->getSourceExpr(), into);
  }
}

void CallGraph::scan(const Stmt* statement, Node& into) {
  if (statement == nullptr || isBrokenUncheckedAssert(*statement, parsed_.context)) return;
  if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
    noteUse(*reference, into);
    mention(reference->getDecl(), into);
    if (const auto* function = dyn_cast<FunctionDecl>(reference->getDecl())) {
      addressTaken_.insert(definitionOf(function));
      escaping_.insert(definitionOf(function));
    }
  } else if (const auto* member = dyn_cast<MemberExpr>(statement)) {
    mention(member->getMemberDecl(), into);
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
    mention(construction->getConstructor(), into);
    for (const Expr* argument : construction->arguments())
      handOut(construction->getConstructor(), *argument, into);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      mention(variable, into);
      if (variable != nullptr) mentionDestructor(variable->getType(), into);
    }
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
    mention(lambda->getCallOperator(), into);
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      for (const FunctionDecl* instance : parsed_.instancesOf(*generic)) mention(instance, into);
    }
    for (const Expr* capture : lambda->capture_inits()) scan(capture, into);
    return;
  } else if (const auto* assembly = dyn_cast<GCCAsmStmt>(statement)) {
    into.ownTraits |= ptx::holdsBlockBarrier(assembly->getAsmString()) ? kBarrier : 0;
  } else if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(statement)) {
    into.ownTraits |= kLaunch;
    scan(launch->getConfig(), into);
    for (const Expr* argument : launch->arguments()) handOut(launch->getDirectCallee(), *argument, into);
  } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
    if (call->getCallee()->isTypeDependent()) into.ownTraits |= kDependentCall;
    for (const Expr* argument : call->arguments()) handOut(call->getDirectCallee(), *argument, into);
    if (const auto* callee = dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreImpCasts())) {
      mention(callee->getDecl(), into);
      return scanArguments(*call, into);
    }
  } else if (const auto* conversion = dyn_cast<ImplicitCastExpr>(statement)) {
    if (const DeclRefExpr* read = variableReadBy(*conversion)) onlyRead_ = read;
  } else if (isa<RecoveryExpr>(statement)) {
    into.ownTraits |= kDamaged;
  } else {
    scanImplicitParts(*statement, into);
  }
  for (const Stmt* child : statement->children()) scan(child, into);
}

unsigned CallGraph::traits(Function function) {
  function = definitionOf(function);
  if (const auto known = node(function).traits) return *known;
  unsigned found = 0;
  llvm::SetVector<Function> reached;
  reached.insert(function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Node& current = node(reached[next]);
    found |= current.traits.value_or(current.ownTraits);
    if (current.traits) continue;
    for (const Function callee : current.callees) {
      if (!isKernel(*callee)) reached.insert(callee);
    }
  }
  node(function).traits = found;
  return found;
}

llvm::SetVector<CallGraph::Function> CallGraph::reachedFrom(Function function) {
  llvm::SetVector<Function> reached;
  reached.insert(function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Function callee : callees(reached[next])) {
      if (functions_.contains(callee) && !isKernel(*callee)) reached.insert(callee);
    }
  }
  return reached;
}

SmallVector<CallGraph::Function, 1> CallGraph::borrowersOf(Function function) const {
  SmallVector<Function, 1> borrowers;
  for (const Loan& loan : loans_) {
    if (loan.lent == function) borrowers.push_back(loan.borrower);
  }
  return borrowers;
}

bool CallGraph::mayAddressEscape(Function function) {
  // A recursive call of a borrower is not inlined, so what it does with the address is out of sight.
  const auto isRecursive = [&](Function borrower) {
    const auto leadsBack = [&](Function callee) { return reachedFrom(callee).contains(borrower); };
    return llvm::any_of(callees(borrower), leadsBack) || llvm::any_of(loans_, [&](const Loan& loan) {
             return loan.borrower == borrower && leadsBack(loan.lent);
           });
  };
  return escaping_.contains(function) || llvm::any_of(borrowersOf(function), isRecursive);
}

bool CallGraph::isNamedByHost(const VarDecl& variable) const {
  return namedByHost_.contains(variable.getCanonicalDecl());
}

bool CallGraph::mayChangeOnDevice(const VarDecl& variable) const {
  return changedOnDevice_.contains(variable.getCanonicalDecl());
}

bool CallGraph::isNamedInSkippedText(StringRef name) const {
  return llvm::any_of(parsed_.traces.skipped, [&](SourceRange text) {
    return llvm::is_contained(tokensOf(parsed_.context, text), name);
  });
}

SmallVector<unsigned, 2> CallGraph::errorsIn(SourceRange characters) const {
  SmallVector<unsigned, 2> found;
  for (const auto [index, error] : llvm::enumerate(parsed_.errors)) {
    if (liesIn(characters, error.where)) found.push_back(index);
  }
  return found;
}

}  // namespace smemlint::lower
