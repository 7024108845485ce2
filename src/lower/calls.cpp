#include "lowering.h"
#include "models/models.h"

namespace smemlint::lower {

namespace {

/// True for library code worth inlining on the host: value types, but nothing that manages memory.
bool isFollowedLibraryCode(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return (method == nullptr || method->getParent()->hasTrivialDestructor()) &&
         (function.isConstexpr() || function.hasAttr<CUDADeviceAttr>());
}

bool isDispatched(const CallExpr& call, const CXXMethodDecl& method) {
  if (!method.isVirtual()) return false;
  const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParens());
  if (member != nullptr && member->hasQualifier()) return false;
  const Expr* object = member != nullptr ? member->getBase() : call.getArg(0);
  return method.getDevirtualizedMethod(object, /*IsAppleKext=*/false) != &method;
}

/// True for a constexpr call on stateless objects. Libraries such as CuTe make thousands of these.
bool computesOnlyAType(const Call& call, unsigned traits) {
  const auto isStateless = [](QualType type) {
    const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
    return record != nullptr && record->hasDefinition() && record->isEmpty() &&
           record->isTriviallyCopyable() && !record->isLambda();
  };
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  const bool constructs = isa<CXXConstructorDecl>(call.callee);
  return call.callee->isConstexpr() && traits == 0 &&
         (constructs || (isStateless(call.resultType) && !call.resultType->isReferenceType())) &&
         (method == nullptr || method->isStatic() || isStateless(method->getFunctionObjectParameterType())) &&
         llvm::all_of(call.args, [&](const Call::Argument& given) { return isStateless(given.type); });
}

}  // namespace

Call::Argument CallLowering::parameter(const ParmVarDecl& declaration) {
  const auto next = [&](const ScalarField& leaf) {
    auto& params = build.program().params;
    std::string name = declaration.getNameAsString();
    if (leaf.field != nullptr) name += "." + leaf.field->getNameAsString();
    const QualType pointee =
        (leaf.field != nullptr ? leaf.field->getType() : declaration.getType())->getPointeeType();
    params.push_back(
        {.name = std::move(name),
         .enumerator = leaf.enumerator,
         .countsArguments = params.empty() && cast<FunctionDecl>(declaration.getDeclContext())->isMain(),
         .pointee = pointee.isNull() || !side.hasThreads ? ir::TypeLayout{} : file.types.layout(pointee)});
    return build.compute(
        {.op = Op::Param, .type = leaf.type, .index = static_cast<std::uint32_t>(params.size() - 1)});
  };
  const QualType type = declaration.getType();
  if (TypeLowering::isScalar(type))
    return {next({.type = file.types.scalar(type), .enumerator = type->isEnumeralType()}), type};
  if (file.types.leaves(type) == nullptr)
    return {build.unknown(Type::Ptr, UnknownKind::Input, declaration.getName()), type};
  const Value address = memory.temporary(type, declaration.getName());
  memory.fill(address, type, {}, [&](const ScalarField& leaf, Value) { return next(leaf); });
  return {address, type};
}

Call::Argument CallLowering::argument(const Expr& expression) {
  const QualType type = expression.getType();
  if (expression.containsErrors()) return {recovery.lose(expression), file.ast.IntTy, &expression};
  if (expression.isGLValue())
    return {lvalues.place(expression).address, file.ast.getLValueReferenceType(type), &expression};
  return {TypeLowering::isScalar(type) ? rvalues.value(expression) : lvalues.place(expression).address, type,
          &expression};
}

/// The `this` pointer of a member call, or kNoValue.
Value CallLowering::objectOf(const CallExpr& expression) {
  const auto* member = dyn_cast<MemberExpr>(expression.getCallee()->IgnoreParenImpCasts());
  if (member == nullptr || !isa<CXXMethodDecl>(member->getMemberDecl())) return kNoValue;
  return member->isArrow() ? rvalues.value(*member->getBase()) : lvalues.place(*member->getBase()).address;
}

/// Assumes the condition of a disabled assert, unless evaluating it would touch memory.
void CallLowering::assumeUnchecked(const CallExpr& assertion) {
  if (rvalues.canSpeculate(*assertion.getArg(0)))
    build.assume(rvalues.condition(*assertion.getArg(0)), site(assertion.getSourceRange()));
}

Value CallLowering::call(const CallExpr& expression, Value destination) {
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(&expression)) return launches.kernelCall(*launch);
  if (isa<CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens())) return kNoValue;
  const FunctionDecl* direct = expression.getDirectCallee();
  if (direct != nullptr && direct->getIdentifier() != nullptr &&
      direct->getName() == "__smemlint_unchecked_assert") {
    assumeUnchecked(expression);
    return kNoValue;
  }
  const bool foldable = direct != nullptr && (direct->isConstexpr() || direct->getBuiltinID() != 0);
  if (foldable && expression.isPRValue() && TypeLowering::isScalar(expression.getType())) {
    if (const Value known = constants.evaluated(expression)) return known;
  }

  const auto calling = state.origins.enterValue(expression);
  Call call{
      .range = expression.getSourceRange(), .resultType = expression.getType(), .destination = destination};
  if (expression.isGLValue()) call.resultType = file.ast.getLValueReferenceType(call.resultType);
  call.self = objectOf(expression);
  const Value pointer = direct == nullptr ? rvalues.value(*expression.getCallee()) : kNoValue;
  call.callee = direct != nullptr ? direct : constants.functionAt(pointer);
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const bool memberOperator = method != nullptr && isa<CXXOperatorCallExpr>(expression);
  // An assignment evaluates its right side first.
  const bool objectLast = memberOperator && cast<CXXOperatorCallExpr>(expression).isAssignmentOp();
  if (memberOperator && !objectLast) call.self = lvalues.place(*expression.getArg(0)).address;
  for (const Expr* operand : llvm::drop_begin(expression.arguments(), memberOperator ? 1 : 0))
    call.args.push_back(argument(*operand));
  if (objectLast) call.self = lvalues.place(*expression.getArg(0)).address;

  if (method != nullptr && method->isTrivial()) {
    if (call.args.size() == 1) {
      const SourceRange target = memberOperator ? expression.getArg(0)->getSourceRange() : call.range;
      memory.copy(call.self, call.args[0].value, method->getFunctionObjectParameterType(), target,
                  call.args[0].source->getSourceRange());
    }
    return call.self;
  }
  if (call.callee == nullptr) {
    if (const auto result = encodeThroughPointer({call, *this})) return *result;
    const QualType type = expression.getCallee()->getType();
    return indirectCalls.callPointer(call, pointer, type->isFunctionType() ? type : type->getPointeeType());
  }
  return method != nullptr && isDispatched(expression, *method) ? indirectCalls.callVirtual(call)
                                                                : invoke(call);
}

Value CallLowering::invoke(const Call& call) {
  if (const CallHandler* model = file.graph.model(call.callee)) {
    if (const auto result = model->lower({call, *this, model->variant})) return *result;
  }
  return invokeBody(call);
}

Value CallLowering::invokeCollective(const Call& call) {
  const llvm::SaveAndRestore enter(state.origins.position.inCollective, true);
  return invokeBody(call);
}

Value CallLowering::invokeBody(const Call& call) {
  Call resolved = call;
  const FunctionDecl* lambda = lambdaBehind(*call.callee);
  resolved.callee = CallGraph::definitionOf(lambda != nullptr ? lambda : call.callee);
  if (lambda != nullptr) resolved.self = build.constant(Type::Ptr, 0);
  if (call.callee->isNoReturn()) {
    build.emit({.op = Op::Abort, .site = site(call.range)});
    return build.u32(0);
  }
  if (computesOnlyAType(resolved, file.graph.traits(resolved.callee))) return kNoValue;
  if (!shouldInline(*resolved.callee)) return unknownCalls.callUnknown(resolved);
  const llvm::SaveAndRestore position(state.origins.position);
  state.origins.enterCall(*resolved.callee, call.range);
  return inlineCall(resolved);
}

bool CallLowering::shouldInline(const FunctionDecl& callee) {
  if (!callee.doesThisDeclarationHaveABody() || callee.getBody() == nullptr || callee.isInvalidDecl())
    return false;
  const std::size_t size = build.program().code.size();
  if (state.refusal.empty() && size > file.limits.instructions)
    state.refusal =
        fmt::format("it has more than {} instructions with its calls inlined; --max-ir-size allows more",
                    file.limits.instructions);
  if (state.refusal.empty() && depth_ > file.limits.callDepth)
    state.refusal =
        fmt::format("its calls nest more than {} deep; --max-call-depth allows more", file.limits.callDepth);
  if (!state.refusal.empty()) return false;
  for (const InlinedCall* open = state.active; open != nullptr; open = open->caller) {
    if (open->function == &callee) return false;
  }
  if (side.inlinesEverything) return true;
  if (file.sources.isSystem(callee.getLocation())) return isFollowedLibraryCode(callee);
  return size < limits::kHostInstructions || file.graph.callees(&callee).empty() ||
         (file.graph.traits(&callee) & CallGraph::kLaunch) != 0;
}

Value CallLowering::inlineCall(const Call& call) {
  const FunctionDecl& callee = *call.callee;
  variables.findAddressed(callee);
  InlinedCall activation{.function = &callee,
                         .call = &call,
                         .self = call.self,
                         .result = call.destination,
                         .caller = state.active};
  const llvm::SaveAndRestore activate(state.active, &activation);
  const llvm::SaveAndRestore deepen(depth_, depth_ + 1);
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee);
      method != nullptr && method->getParent()->isLambda()) {
    FieldDecl* outerThis = nullptr;
    method->getParent()->getCaptureFields(activation.captures, outerThis);
    activation.closure = call.self;
    if (outerThis != nullptr) {
      const Value field = lvalues.memberPlace(call.self, *outerThis, {}).address;
      activation.self =
          outerThis->getType()->isPointerType() ? memory.load(field, outerThis->getType(), {}) : field;
    }
  }
  for (const auto [declaration, given] : llvm::zip(callee.parameters(), call.args))
    variables.bind(*declaration, given.value);

  activation.body = build.open(Op::Block);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee))
    initializers.runInitializers(*constructor);
  const auto* destructor = dyn_cast<CXXDestructorDecl>(&callee);
  if (destructor != nullptr)
    indirectCalls.markClass(call.self, *destructor->getParent(), *destructor->getParent(),
                            callee.getBody()->getBeginLoc());
  statements.statement(callee.getBody());
  build.close(activation.body);
  if (destructor != nullptr) cleanups.destroyParts(call.self, *destructor->getParent(), callee.getEndLoc());
  if (!TypeLowering::isScalar(call.resultType)) return kNoValue;
  return activation.result != kNoValue ? activation.result
                                       : build.constant(file.types.scalar(call.resultType), 0);
}

}  // namespace smemlint::lower
