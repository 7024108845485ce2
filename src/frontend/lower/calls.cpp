#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include "../models/models.h"
#include "lowering.h"
#include "smemlint/ir/simplify.h"

namespace smemlint::frontend {

using namespace clang;
using ir::Op;
using ir::Value;

namespace {

/// Past this size, host code is inlined only where it leads to a launch.
constexpr std::size_t kLargeHostProgram = 100'000;

constexpr std::size_t kMaxIndirectTargets = 16;

/// The value types of the standard library are worth following; what manages memory is not.
bool isFollowedLibraryCode(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method == nullptr) return function.isConstexpr() || function.hasAttr<CUDADeviceAttr>();
  return method->getParent()->hasTrivialDestructor() &&
         (method->isConstexpr() || method->hasAttr<CUDADeviceAttr>());
}

bool isPassedByValue(QualType type) { return Types::isScalar(type) && !type->isReferenceType(); }

}  // namespace

std::string Lowering::lowerRoot(const FunctionDecl& function) {
  Call root{.callee = &function, .resultType = function.getReturnType()};
  if (isa<CXXMethodDecl>(function)) root.self = build.unknown(ir::Type::Ptr, ir::UnknownKind::Input, "this");
  if (!Types::isScalar(root.resultType)) root.destination = temporary(root.resultType);
  origins_.enterCall(function, {});
  for (const ParmVarDecl* declaration : function.parameters()) root.args.push_back(parameter(*declaration));
  if (const auto* body = dyn_cast<CompoundStmt>(function.getBody())) lastStatement_ = body->body_back();
  const Value result = inlineCall(root);
  // The caller of a device function presumably uses what it returns.
  if (result != ir::kNoValue && !onHost())
    store(build.unknown(ir::Type::Ptr, ir::UnknownKind::Input, "the caller"), result, root.resultType, {});
  if (!refusal_.empty()) build.program().code.clear();
  ir::simplify(build.program());
  origins_.resolve();
  return refusal_;
}

Call::Argument Lowering::parameter(const ParmVarDecl& declaration) {
  const auto next = [&](const Leaf& leaf) {
    auto& params = build.program().params;
    std::string name = declaration.getNameAsString();
    if (leaf.field != nullptr) name += "." + leaf.field->getNameAsString();
    params.push_back({std::move(name), leaf.enumerator});
    return build.compute(
        {.op = Op::Param, .type = leaf.type, .index = static_cast<std::uint32_t>(params.size() - 1)});
  };
  const QualType type = declaration.getType();
  if (Types::isScalar(type))
    return {next({.type = file.types.scalar(type), .enumerator = type->isEnumeralType()}), type};
  if (file.types.leaves(type) == nullptr)
    return {build.unknown(ir::Type::Ptr, ir::UnknownKind::Input, declaration.getName()), type};
  const Value address = temporary(type, declaration.getName());
  fill(address, type, {}, [&](const Leaf& leaf, Value) { return next(leaf); });
  return {address, type};
}

Call::Argument Lowering::argument(const Expr& expression) {
  const QualType type = expression.getType();
  if (expression.containsErrors()) return {lose(expression), file.ast.IntTy, &expression};
  if (expression.isGLValue())
    return {place(expression).address, file.ast.getLValueReferenceType(type), &expression};
  return {Types::isScalar(type) ? value(expression) : place(expression).address, type, &expression};
}

void Lowering::resolveCallee(const CallExpr& expression, Call& call, Value& pointer) {
  call.callee = expression.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const auto* member = dyn_cast<MemberExpr>(expression.getCallee()->IgnoreParens());
  if (method != nullptr && member != nullptr && method->isInstance()) {
    const Expr& object = *member->getBase();
    call.self = member->isArrow() ? value(object) : place(object).address;
    if (method->isVirtual() && !member->hasQualifier() &&
        method->getDevirtualizedMethod(&object, false) != method)
      pointer = build.unknown(ir::Type::Ptr, ir::UnknownKind::Data, "a virtual function", call.self);
  } else if (call.callee == nullptr) {
    pointer = value(*expression.getCallee());
    call.callee = functionsByAddress_.lookup(pointer);
    if (call.callee != nullptr) pointer = ir::kNoValue;
  }
}

Value Lowering::call(const CallExpr& expression, Value destination) {
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(&expression)) return kernelCall(*launch);
  if (isa<CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens())) return ir::kNoValue;
  const FunctionDecl* direct = expression.getDirectCallee();
  const bool foldable = direct != nullptr && (direct->isConstexpr() || direct->getBuiltinID() != 0);
  if (foldable && expression.isPRValue() && Types::isScalar(expression.getType())) {
    if (const Value known = evaluated(expression)) return known;
  }

  Call call{
      .range = expression.getSourceRange(), .resultType = expression.getType(), .destination = destination};
  if (expression.isGLValue()) call.resultType = file.ast.getLValueReferenceType(call.resultType);
  Value pointer = ir::kNoValue;
  resolveCallee(expression, call, pointer);
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const bool memberOperator = method != nullptr && isa<CXXOperatorCallExpr>(expression);
  for (const Expr* operand : llvm::drop_begin(expression.arguments(), memberOperator ? 1 : 0))
    call.args.push_back(argument(*operand));
  if (memberOperator) call.self = place(*expression.getArg(0)).address;

  if (method != nullptr && method->isTrivial()) {
    if (call.args.size() == 1) {
      const SourceRange target = memberOperator ? expression.getArg(0)->getSourceRange() : call.range;
      copy(call.self, call.args[0].value, method->getFunctionObjectParameterType(), target,
           call.args[0].source->getSourceRange());
    }
    return call.self;
  }
  return pointer != ir::kNoValue ? callIndirect(std::move(call), pointer) : invoke(call);
}

/// Tries every function of the file that the pointer could hold; the last stands in for an unknown pointer.
Value Lowering::callIndirect(Call call, Value pointer) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const auto fits = [&](const FunctionDecl* target) {
    if (const auto* other = dyn_cast<CXXMethodDecl>(target); other != nullptr || method != nullptr)
      return other != nullptr && method != nullptr && other->isVirtual() &&
             method->getCorrespondingMethodInClass(other->getParent()) == other->getCanonicalDecl();
    return !isKernel(*target) && file.graph.isAddressTaken(target) &&
           llvm::equal(target->parameters(), call.args,
                       [&](const ParmVarDecl* expected, const Call::Argument& given) {
                         return file.ast.hasSameUnqualifiedType(expected->getType().getNonReferenceType(),
                                                                given.type.getNonReferenceType());
                       }) &&
           file.ast.hasSameUnqualifiedType(target->getReturnType(), call.resultType);
  };
  const auto targets = llvm::to_vector(llvm::make_filter_range(file.graph.functions(), fits));
  if (onHost() || targets.empty() || targets.size() > kMaxIndirectTargets) {
    call.callee = nullptr;
    return callUnknown(call);
  }
  const Value result = Types::isScalar(call.resultType)
                           ? build.program().newRegister(file.types.scalar(call.resultType))
                           : ir::kNoValue;
  // A pointer that comes from data may be any target, and no finding may rest on which.
  const Value pick =
      build.binary(Op::Rem, build.unknown(ir::Type::U32, ir::UnknownKind::Lost, "an indirect call"),
                   build.u32(static_cast<std::int64_t>(targets.size())));
  Value chosen = pick;
  for (const auto [index, target] : llvm::enumerate(targets)) {
    const Value matches = build.binary(Op::Eq, pointer, functionAddress(*target));
    chosen = build.select(matches, build.u32(static_cast<std::int64_t>(index)), chosen);
  }
  for (const auto [index, target] : llvm::enumerate(targets)) {
    call.callee = target;
    build.when(build.binary(Op::Eq, chosen, build.u32(static_cast<std::int64_t>(index))), site(call.range),
               [&] {
                 if (const Value returned = invoke(call); result != ir::kNoValue)
                   build.assign(result, returned);
               });
  }
  return result;
}

Value Lowering::invoke(const Call& call) {
  if (const Model* model = file.graph.model(call.callee)) {
    if (const auto result = model->lower(*this, call, *model)) return *result;
  }
  Call resolved = call;
  resolved.callee = CallGraph::definitionOf(call.callee);
  if (call.callee->isNoReturn()) {
    build.emit({.op = Op::Abort, .site = site(call.range)});
    return build.u32(0);
  }
  if (!shouldInline(*resolved.callee)) return callUnknown(resolved);
  const llvm::SaveAndRestore position(origins_.position);
  origins_.enterCall(*resolved.callee, call.range);
  return inlineCall(resolved);
}

bool Lowering::shouldInline(const FunctionDecl& callee) {
  if (!callee.doesThisDeclarationHaveABody() || callee.getBody() == nullptr || callee.isInvalidDecl())
    return false;
  const std::size_t size = build.program().code.size();
  if (refusal_.empty() && size > file.limits.instructions)
    refusal_ =
        fmt::format("it has more than {} instructions with its calls inlined; --max-ir-size allows more",
                    file.limits.instructions);
  if (refusal_.empty() && depth_ > file.limits.callDepth)
    refusal_ =
        fmt::format("its calls nest more than {} deep; --max-call-depth allows more", file.limits.callDepth);
  if (!refusal_.empty()) return false;
  for (const Activation* open = active_; open != nullptr; open = open->caller) {
    if (open->function == &callee) return false;
  }
  if (!onHost()) return true;
  if (file.sources.isSystem(callee.getLocation())) return isFollowedLibraryCode(callee);
  return size < kLargeHostProgram || (file.graph.traits(&callee) & CallGraph::kLaunch) != 0;
}

Value Lowering::inlineCall(const Call& call) {
  const FunctionDecl& callee = *call.callee;
  findAddressed(callee);
  Activation activation{
      .function = &callee, .call = &call, .self = call.self, .result = call.destination, .caller = active_};
  const llvm::SaveAndRestore activate(active_, &activation);
  const llvm::SaveAndRestore deepen(depth_, depth_ + 1);
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee);
      method != nullptr && method->getParent()->isLambda()) {
    FieldDecl* outerThis = nullptr;
    method->getParent()->getCaptureFields(activation.captures, outerThis);
    activation.closure = call.self;
    if (outerThis != nullptr) {
      const Value field = memberPlace(call.self, *outerThis, {}).address;
      activation.self = outerThis->getType()->isPointerType() ? load(field, outerThis->getType(), {}) : field;
    }
  }
  for (const auto [declaration, given] : llvm::zip(callee.parameters(), call.args))
    bind(*declaration, given.value);

  activation.body = build.open(Op::Block);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee)) runInitializers(*constructor);
  statement(callee.getBody());
  build.close(activation.body);
  if (!Types::isScalar(call.resultType)) return ir::kNoValue;
  return activation.result != ir::kNoValue ? activation.result
                                           : build.constant(file.types.scalar(call.resultType), 0);
}

Value Lowering::callUnknown(const Call& call) {
  const FunctionDecl* callee = call.callee;
  const std::string name = callee != nullptr ? plainQualifiedName(*callee) : "a function pointer";
  const bool library =
      callee != nullptr && (callee->getBuiltinID() != 0 || file.sources.isSystem(callee->getLocation()));
  const bool pure =
      library || (callee != nullptr && (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>()));
  const ir::UnknownKind kind = onHost() ? ir::UnknownKind::Input
                               : pure   ? ir::UnknownKind::Ordered
                                        : ir::UnknownKind::Lost;

  SmallVector<Call::Argument, 4> all(call.args);
  if (const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
      method != nullptr && call.self != ir::kNoValue)
    all.push_back({call.self, method->getThisType()});
  SmallVector<Value> operands;
  SmallVector<Value> pointers;
  SmallVector<Call::Argument> outputs;
  for (const Call::Argument& given : all) {
    const QualType pointee = given.type->getPointeeType();
    const bool isVariable = build.program().addressIn(given.value).space == ir::Space::Variable;
    if (!pointee.isNull() && !pointee.isConstQualified() && isVariable)
      outputs.push_back({given.value, pointee});
    // An object that is only read is known by its contents, so that copies of it give the same answers.
    if (!isPassedByValue(given.type) && (pointee.isNull() || pointee.isConstQualified()))
      llvm::append_range(operands, scalars(given, call.range));
    else if (!pointee.isNull() && isVariable && given.source == nullptr && pointee.isConstQualified())
      llvm::append_range(operands,
                         scalars({given.value, file.ast.getLValueReferenceType(pointee)}, call.range));
    else if (!isVariable)
      operands.push_back(given.value);
    if (!isVariable || !library) pointers.push_back(given.value);
  }

  const bool recursive =
      callee != nullptr && callee->doesThisDeclarationHaveABody() && !callee->isInvalidDecl();
  const unsigned traits = callee != nullptr ? file.graph.traits(callee) : 0;
  if ((traits & (CallGraph::kShared | CallGraph::kBarrier | CallGraph::kDamaged)) != 0)
    opaque(ir::OpaqueKind::Anything,
           fmt::format("'{}' {}", name, recursive ? "is recursive" : "does not compile"), call.range);
  else if (pure || recursive)
    opaque(ir::OpaqueKind::Pointers, fmt::format("'{}' is given shared memory and has no model", name),
           call.range, pointers);
  else
    opaque(ir::OpaqueKind::External, fmt::format("'{}' is not defined in this file", name), call.range,
           pointers);

  const Value unique = build.u32(static_cast<std::int64_t>(build.program().code.size()));
  for (const Call::Argument& output : outputs) {
    const ir::Address target = build.program().addressIn(output.value);
    if (build.program().variables[target.object].kind != ir::Variable::Kind::Local) continue;
    SmallVector<Value> inputs(operands);
    inputs.push_back(unique);
    const std::string variable = build.program().variables[target.object].name;
    fillUnknown(output.value, output.type, call.range, kind, onHost() ? variable : name, inputs);
  }
  if (onHost() && call.self != ir::kNoValue && !outputs.empty())
    operands.push_back(build.u32(build.program().addressIn(call.self).object));
  return unknownResult(call, kind, name, operands);
}

}  // namespace smemlint::frontend
