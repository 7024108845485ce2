#include <llvm/Support/xxhash.h>

#include "lowering.h"

/// An unknown call's result may differ between threads, and whatever the callee can reach is overwritten.
namespace smemlint::lower {

namespace {

SmallVector<Call::Argument, 4> withObject(const Call& call) {
  auto all = call.args;
  if (const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
      method != nullptr && method->isInstance() && call.self != kNoValue)
    all.push_back({call.self, method->getThisType()});
  return all;
}

bool isOutput(const Call::Argument& given) {
  const QualType pointee = given.type->getPointeeType();
  if (pointee.isNull() || pointee->isFunctionType()) return false;
  const CXXRecordDecl* record = pointee->getAsCXXRecordDecl();
  return !pointee.isConstQualified() ||
         (record != nullptr && record->hasDefinition() && record->hasMutableFields());
}

bool containsAny(StringRef name, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) { return name.contains(word); });
}

/// True for methods of standard maps and sets, which never call a function pointer stored in them.
bool isLookupTable(const FunctionDecl* callee) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (method == nullptr) return false;
  const CXXRecordDecl& owner = *method->getParent();
  return owner.isInStdNamespace() && (owner.getName().ends_with("map") || owner.getName().ends_with("set"));
}

/// The type of the object that an output argument points to; null if it may be an array element.
QualType extentOf(const Call::Argument& output) {
  const QualType pointee = output.type->getPointeeType();
  const Expr* source = output.source != nullptr ? output.source->IgnoreParenCasts() : nullptr;
  if (pointee.isNull() || source == nullptr || output.type->isReferenceType()) return pointee;
  if (source->getType()->isConstantArrayType()) return source->getType();
  if (const auto* address = dyn_cast<UnaryOperator>(source);
      address != nullptr && address->getOpcode() == UO_AddrOf &&
      isa<DeclRefExpr, MemberExpr>(address->getSubExpr()->IgnoreParens()))
    return address->getSubExpr()->getType();
  return pointee->isPointerType() || pointee->isRecordType() ? pointee : QualType();
}

/// True if the size arguments may exceed `bytes`, as in `fread(&header.first, 4, 2, file)`.
bool mayOverrun(const Call& call, std::uint64_t bytes, const ASTContext& ast) {
  std::uint64_t reach = 1;
  for (const Call::Argument& given : call.args) {
    if (given.source == nullptr || !ASTContext::hasSameType(given.type, ast.getSizeType())) continue;
    const auto size = given.source->getIntegerConstantExpr(ast);
    if (!size) return true;
    reach *= size->getZExtValue();
  }
  return reach > bytes;
}

/// True if a compile error left an instantiation without a body.
bool failedToInstantiate(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return !function.hasBody() && pattern != nullptr && pattern->hasBody() &&
         function.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
}

}  // namespace

const ir::Variable* UnknownCallLowering::variableAt(Value address) const {
  const ir::Address target = build.program().addressIn(address);
  return target.space == ir::Space::Variable ? &build.program().variables[target.object] : nullptr;
}

/// The values that determine a call's result. Read-only objects contribute their contents, not their address,
/// so that calls on equal copies give equal results.
SmallVector<Value> UnknownCallLowering::operandsOf(const Call& call) {
  SmallVector<Value> operands;
  for (const Call::Argument& given : withObject(call)) {
    const bool isVariable = variableAt(given.value) != nullptr;
    if (!isOutput(given) && (given.type->isReferenceType() || !TypeLowering::isScalar(given.type)))
      llvm::append_range(operands, memory.scalars(given, call.range));
    else if (!isOutput(given) && isVariable && given.source == nullptr && given.type->isPointerType())
      llvm::append_range(
          operands,
          memory.scalars({given.value, file.ast.getLValueReferenceType(given.type->getPointeeType())},
                         call.range));
    else if (!isVariable)
      operands.push_back(given.value);
  }
  return operands;
}

void UnknownCallLowering::overwrite(Value address, QualType type, const Call& call, UnknownKind kind,
                                    StringRef name, ArrayRef<Value> operands) {
  SmallVector<Value> inputs(operands);
  inputs.push_back(build.u32(std::ssize(build.program().code)));
  memory.fillUnknown(address, type, call.range, kind, name, inputs);
}

Value UnknownCallLowering::callUnknown(const Call& call) {
  const std::string name = call.callee != nullptr ? plainQualifiedName(*call.callee) : "a function pointer";
  return side.unknownsAreInputs ? callUnknownOnHost(call, name) : callUnknownOnDevice(call, name);
}

Value UnknownCallLowering::callUnknownOnDevice(const Call& call, const std::string& name) {
  const FunctionDecl* callee = call.callee;
  const SmallVector<Value> operands = operandsOf(call);
  const auto all = withObject(call);
  const bool library =
      callee != nullptr && (callee->getBuiltinID() != 0 || file.sources.isSystem(callee->getLocation()));
  const bool synchronizes = library && !StringRef(name).contains("membar") &&
                            containsAny(name, {"bar", "async", "exit", "Synchronize"});
  const bool declaredPure =
      callee != nullptr && (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>());
  // libdevice functions are pure maths, and at most store a second result through a pointer.
  const auto isNumber = [](const Call::Argument& given) {
    return (isOutput(given) ? given.type->getPointeeType() : given.type)->isArithmeticType();
  };
  const bool mathematical = !synchronizes && !all.empty() &&
                            (declaredPure || (library && name.starts_with("__nv_"))) &&
                            llvm::all_of(all, isNumber);
  const UnknownKind kind = mathematical ? UnknownKind::Ordered : UnknownKind::Lost;

  SmallVector<Value> pointers;
  for (const Call::Argument& given : all) pointers.push_back(given.value);
  const bool recursive =
      callee != nullptr && callee->doesThisDeclarationHaveABody() && !callee->isInvalidDecl();
  if (callee != nullptr &&
      ((file.graph.traits(callee) & (CallGraph::kShared | CallGraph::kBarrier | CallGraph::kDamaged)) != 0 ||
       (!library && failedToInstantiate(*callee)))) {
    memory.opaque(ir::OpaqueKind::Anything,
                  fmt::format("'{}' {}", name, recursive ? "is recursive" : "does not compile"), call.range);
  } else if (synchronizes) {
    memory.opaque(ir::OpaqueKind::Anything, fmt::format("'{}' has no model", name), call.range);
  } else if (!library && !declaredPure && !recursive) {
    memory.opaque(ir::OpaqueKind::External, fmt::format("'{}' is not defined in this file", name), call.range,
                  pointers);
  } else if (!mathematical) {
    memory.opaque(ir::OpaqueKind::Pointers, fmt::format("'{}' is given shared memory and has no model", name),
                  call.range, pointers);
    if (library && !declaredPure && !containsAny(name, {"membar", "fence", "sreg"}))
      build.caveat(LedgerKind::Premise,
                   fmt::format("'{}' has no model, and is taken to touch only what it is given", name),
                   site(call.range));
  }
  for (const Call::Argument& output : llvm::make_filter_range(all, isOutput)) {
    const ir::Variable* variable = variableAt(output.value);
    if (mathematical || (variable != nullptr && variable->kind == ir::Variable::Kind::Local))
      overwrite(output.value, output.type->getPointeeType(), call, kind, name, operands);
  }
  return memory.unknownResult(call, kind, name, operands);
}

void UnknownCallLowering::clobber(Value address, std::int64_t bytes, const Call& call) {
  build.emit(
      {.op = Op::Clobber,
       .mode = ir::mode(isLookupTable(call.callee) ? ir::ClobberKind::LookupTable : ir::ClobberKind::AnyCode),
       .site = site(call.range),
       .args = {address, build.constant(Type::I64, bytes)}});
}

/// Lets the pointers in an object escape, such as a lambda's captures or a graph node's kernel.
void UnknownCallLowering::clobberPointees(Value object, QualType type, const Call& call) {
  const std::vector<ScalarField>* leaves = file.types.leaves(type);
  if (leaves == nullptr || type.isDestructedType() != QualType::DK_none) return;
  for (const ScalarField& leaf : *leaves) {
    if (leaf.type != Type::Ptr) continue;
    const QualType pointee = leaf.field != nullptr ? leaf.field->getType()->getPointeeType() : QualType();
    const bool onlyRead = leaf.field == nullptr || (!pointee.isNull() && pointee.isConstQualified());
    const bool isObject = leaf.field != nullptr && leaf.field->getType()->isReferenceType();
    clobber(memory.load(build.offset(object, static_cast<std::int64_t>(leaf.offset)), file.ast.VoidPtrTy,
                        call.range),
            onlyRead   ? 0
            : isObject ? file.types.signedSize(pointee)
                       : ir::kWholeObject,
            call);
  }
}

/// Marks a call that may change what a guard has tested, or that may itself be a guard.
void UnknownCallLowering::markUnseenCode(const Call& call, bool isQuery) {
  const auto mark = [&](ir::ClobberKind kind) {
    build.emit({.op = Op::Clobber,
                .mode = ir::mode(kind),
                .site = site(call.range),
                .args = {build.constant(Type::Ptr, 0), build.constant(Type::I64, 0)}});
  };
  const FunctionDecl* callee = call.callee;
  const bool isUsers = callee == nullptr || !file.sources.isSystem(callee->getLocation()) ||
                       callee->getOverloadedOperator() == OO_Call;
  const auto isOpenNumber = [&](const Call::Argument& given) {
    return given.type.getNonReferenceType()->isIntegerType() &&
           (given.type->isReferenceType() || !build.program().constantOf(given.value));
  };
  const bool isLookup = !isUsers && callee->getIdentifier() != nullptr &&
                        StringRef(plainQualifiedName(*callee)).starts_with("std::") &&
                        llvm::is_contained({"find", "find_if", "count", "contains", "at", "empty",
                                            "binary_search", "lower_bound", "any_of", "all_of", "none_of"},
                                           callee->getName());
  // As in `a.sizes() == b.sizes()`, which ties the sizes of one to the guards on the other.
  const bool comparesObjects =
      !isUsers && llvm::is_contained({OO_EqualEqual, OO_ExclaimEqual}, callee->getOverloadedOperator());
  if (isUsers && !isQuery) mark(ir::ClobberKind::UnseenCode);
  if (isLookup || comparesObjects ||
      (isUsers && !isQuery && (call.resultType->isIntegerType() || llvm::any_of(call.args, isOpenNumber))))
    mark(ir::ClobberKind::UnseenTest);
}

Value UnknownCallLowering::callUnknownOnHost(const Call& call, const std::string& name) {
  if (file.watched != nullptr && declaresSameEntity(call.callee, file.watched)) {
    ir::Instr instr{
        .op = Op::Launch, .site = site(call.range), .args = {constants.functionAddress(*call.callee)}};
    instr.args.resize(ir::kFirstArgument, build.u32(1));
    for (const Call::Argument& given : call.args) {
      if (given.type->isReferenceType())
        instr.args.push_back(given.value);
      else
        llvm::append_range(instr.args, memory.scalars(given, call.range));
    }
    build.emit(std::move(instr));
  }
  SmallVector<Value> operands = operandsOf(call);
  // These APIs only query or tune a kernel.
  const bool launchesNothing = name.starts_with("cudaFunc") || name.starts_with("cudaOccupancy");
  // A C library does not keep a pointer after returning. Other code may, such as an option parser.
  const bool mayKeep = call.callee == nullptr || !call.callee->isExternC() ||
                       !file.sources.isSystem(call.callee->getLocation()) ||
                       containsAny(name, {"GraphAddMem", "HostRegister"});
  if (StringRef(name).contains("KernelNodeGetParams"))
    build.caveat(LedgerKind::UnfollowedLaunch, "a change to a graph's node is not followed",
                 site(call.range));
  if (StringRef(name).contains("setjmp"))
    build.caveat(LedgerKind::UnfollowedLaunch, "a longjmp to here is not followed", site(call.range));
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  const bool isQuery = method != nullptr && method->isConst() && method->getOverloadedOperator() != OO_Call &&
                       llvm::none_of(call.args, isOutput);
  markUnseenCode(call, isQuery);
  // Without operands, as for a method of an empty base class, nothing tells two objects or states apart.
  const bool isStable = isQuery && operands.size() > call.args.size();
  bool changesObject = false;
  for (Call::Argument given : withObject(call)) {
    if (given.source != nullptr && given.type->isIntegerType() && !given.type->isBooleanType() &&
        given.source->IgnoreParenCasts()->getType()->isPointerType())
      given = {build.convert(Type::Ptr, given.value), given.source->IgnoreParenCasts()->getType(),
               given.source};
    if (build.typeOf(given.value) != Type::Ptr) continue;
    const ir::Variable* variable = variableAt(given.value);
    const bool isFunction = variable != nullptr && variable->kind == ir::Variable::Kind::Function;
    if (launchesNothing && (isFunction || !isOutput(given))) continue;
    QualType extent = TypeLowering::isScalar(given.type) ? extentOf(given) : given.type;
    if (!extent.isNull() && given.type->isVoidPointerType() &&
        mayOverrun(call, file.types.size(extent), file.ast))
      extent = {};
    if (variable != nullptr && variable->kind == ir::Variable::Kind::Local && !extent.isNull()) {
      const std::string shown = variable->name;
      clobberPointees(given.value, extent, call);
      if (isOutput(given) && mayKeep) clobber(given.value, 0, call);
      if (isOutput(given)) overwrite(given.value, extent, call, UnknownKind::Input, shown, operands);
    } else if (variable == nullptr || variable->kind != ir::Variable::Kind::Constant) {
      const std::int64_t bytes = extent.isNull() ? ir::kWholeObject : file.types.signedSize(extent);
      clobber(given.value, isOutput(given) ? bytes : 0, call);
    }
    changesObject |= variable != nullptr && isOutput(given);
  }
  if (call.self != kNoValue && changesObject)
    operands.push_back(build.u32(build.program().addressIn(call.self).object));
  // `get<0>()` and `get<1>()` have one name.
  if (isQuery && call.callee->getPrimaryTemplate() != nullptr)
    operands.push_back(build.u32(static_cast<std::uint32_t>(llvm::xxh3_64bits(displayName(*call.callee)))));
  return memory.unknownResult(call, isStable ? UnknownKind::Query : UnknownKind::Input, name, operands);
}

}  // namespace smemlint::lower
