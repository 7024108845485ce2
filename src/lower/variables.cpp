#include "lowering.h"

namespace smemlint::lower {

namespace {

void markAddressed(const Stmt* source, bool onlyRead, llvm::DenseSet<const ValueDecl*>& addressed) {
  if (source == nullptr) return;
  if (const auto* reference = dyn_cast<DeclRefExpr>(source)) {
    if (!onlyRead) addressed.insert(reference->getDecl());
    return;
  }
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(source))
    onlyRead = cast->getCastKind() == CK_LValueToRValue || (onlyRead && cast->getCastKind() == CK_NoOp);
  else if (!isa<ParenExpr, ConditionalOperator>(source))
    onlyRead = false;
  for (const Stmt* child : source->children()) markAddressed(child, onlyRead, addressed);
}

bool isDynamic(const VarDecl& variable) {
  // nvcc makes an extern with a size, or one that is no array, a static variable.
  return variable.hasExternalStorage() && variable.getType()->isIncompleteArrayType();
}

}  // namespace

void VariableLowering::findAddressed(const FunctionDecl& function) {
  if (!file.scanned.insert(&function).second) return;
  markAddressed(function.getBody(), false, file.addressed);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits())
      markAddressed(initializer->getInit(), false, file.addressed);
  }
}

void VariableLowering::bind(const VarDecl& variable, Value value) {
  const QualType type = variable.getType();
  VariableBinding binding{value, type->isReferenceType() || !TypeLowering::isScalar(type)};
  // A statement lost to a compile error may have assigned to the variable.
  const bool changes = file.addressed.contains(&variable) ||
                       (file.graph.traits(state.active->function) & CallGraph::kDamaged) != 0;
  if (!binding.isAddress && !type.isConstQualified() && changes) {
    binding = {memory.temporary(type, variable.getName()), true};
    memory.store(binding.value, value, type, {});
  }
  state.active->variables[&variable] = binding;
}

void VariableLowering::declare(const VarDecl& variable) {
  if (isShared(variable)) {
    if (side.hasThreads) state.active->variables[&variable] = {sharedAddress(variable), true};
    return;
  }
  const QualType type = variable.getType();
  // Run a static local's initialising call, since host code uses that to set up a kernel once.
  if (side.followsLaunches && variable.isStaticLocal() &&
      isa_and_present<CallExpr>(variable.hasInit() ? variable.getInit()->IgnoreImplicit() : nullptr))
    return cleanups.fullExpression([&] { rvalues.discard(*variable.getInit()); });
  if (!variable.hasLocalStorage() || variable.isConstexpr() || variable.isInvalidDecl() ||
      !TypeLowering::hasLayout(type))
    return;
  if (variable.hasAttr<CleanupAttr>())
    memory.opaque(ir::OpaqueKind::Anything, "the cleanup attribute is not modelled", variable.getLocation());

  cleanups.fullExpression([&] { define(variable); });
  for (const LiveObject& temporary : std::exchange(state.active->extended, {}))
    cleanups.destroyAtEndOfScope(temporary);
  if (cleanups.needsDestruction(type)) {
    LiveObject object{state.active->variables[&variable].value, type};
    if (isResult(variable)) {
      object.alive = build.program().newRegister(Type::Bool);
      build.assign(object.alive, build.boolean(true));
    }
    cleanups.destroyAtEndOfScope(object);
  }
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(&variable)) {
    for (const BindingDecl* binding : decomposition->flat_bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar()) declare(*holder);
    }
  }
}

/// True if the variable is built in the caller's result slot (NRVO). This matters only with a destructor.
bool VariableLowering::isResult(const VarDecl& variable) const {
  return variable.isNRVOVariable() && state.active->result != kNoValue &&
         cleanups.needsDestruction(variable.getType());
}

void VariableLowering::define(const VarDecl& variable) {
  const QualType type = variable.getType();
  const Expr* initializer = variable.getInit();
  if (initializer != nullptr && type->isReferenceType()) {
    bind(variable, label(variable, lvalues.place(*initializer).address));
  } else if (initializer != nullptr && TypeLowering::isScalar(type)) {
    bind(variable, nameView(variable, build.convert(file.types.scalar(type), rvalues.value(*initializer))));
  } else {
    const Value address =
        isResult(variable) ? state.active->result : memory.temporary(type, variable.getName());
    state.active->variables[&variable] = {address, true};
    if (initializer != nullptr && initializer->containsErrors()) {
      recovery.lose(*initializer);
      memory.fillUnknown(address, type, {}, UnknownKind::Lost, variable.getName(), {});
    } else if (initializer != nullptr) {
      initializers.initialize(address, *initializer);
    }
  }
}

Value VariableLowering::boundValue(const ValueDecl& declaration) {
  const auto found = state.active->variables.find(&declaration);
  return found != state.active->variables.end() && !found->second.isAddress ? found->second.value : kNoValue;
}

LvalueLocation VariableLowering::variablePlace(const ValueDecl& declaration, SourceRange range) {
  if (const auto found = state.active->variables.find(&declaration); found != state.active->variables.end()) {
    const VariableBinding binding = found->second;
    if (binding.isAddress) return {binding.value};
    const Value spilled = memory.temporary(declaration.getType());
    memory.store(spilled, binding.value, declaration.getType(), {});
    return {spilled};
  }
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (variable != nullptr && isShared(*variable) && side.hasThreads) return {sharedAddress(*variable)};
  if (const FieldDecl* capture = state.active->captures.lookup(&declaration))
    return lvalues.memberPlace(state.active->closure, *capture, range);
  if (const auto* binding = dyn_cast<BindingDecl>(&declaration);
      binding != nullptr && binding->getBinding() != nullptr)
    return lvalues.place(*binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    return {constants.functionAddress(*function)};
  if (variable == nullptr) return {build.unknown(Type::Ptr, UnknownKind::Lost, "a declaration")};
  const Value address = constants.globalAddress(*variable);
  return {variable->getType()->isReferenceType() ? memory.load(address, variable->getType(), range)
                                                 : address};
}

Value VariableLowering::sharedAddress(const VarDecl& variable) {
  auto& objects = build.program().shared;
  const bool dynamic = isDynamic(variable);
  Value& address = state.objects[dynamic ? nullptr : variable.getCanonicalDecl()];
  if (address == kNoValue) {
    if (objects.size() == ir::kMaxSharedObjects)
      state.refusal = fmt::format("it has more than {} shared variables", ir::kMaxSharedObjects);
    address = build.constant(Type::Ptr, addressOf(ir::Space::Shared, objects.size()));
    const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod(true));
    const bool instantiated = function != nullptr && function->isTemplateInstantiation();
    objects.push_back({.name = variable.getNameAsString(),
                       .function = function != nullptr ? displayName(*function) : "",
                       .where = file.sources.locate(variable.getLocation()),
                       .dynamic = dynamic,
                       .library = file.sources.isSystem(variable.getLocation()),
                       .size = dynamic ? 0 : file.types.size(variable.getType()),
                       .order = instantiated ? (std::uint64_t{1} << 60) + objects.size()
                                             : file.sources.position(variable.getLocation()),
                       .layout = file.types.layout(variable.getType())});
  }
  ir::SharedObject& object = objects[build.program().addressIn(address).object];
  const QualType element = file.ast.getBaseElementType(variable.getType());
  object.align =
      std::max({object.align, file.types.align(element), std::uint64_t{variable.getMaxAlignment()} / 8});
  return dynamic ? nameView(variable, address) : address;
}

Value VariableLowering::label(const VarDecl& reference, Value address) {
  ir::Program& program = build.program();
  const QualType type = reference.getType().getNonReferenceType();
  const std::uint32_t frame = state.origins.position.frame;
  if (TypeLowering::isScalar(type) || reference.getIdentifier() == nullptr || reference.isImplicit() ||
      !state.objects.contains(nullptr) || state.origins.position.libraryCall || program.frames[frame].library)
    return address;
  const auto [known, added] = views_.try_emplace({&reference, frame}, program.views.size());
  if (added) {
    program.views.push_back({.name = reference.getNameAsString(),
                             .layout = file.types.layout(type),
                             .where = file.sources.locate(reference.getLocation()),
                             .frame = frame,
                             .label = true});
  }
  return build.compute({.op = Op::View, .type = Type::Ptr, .index = known->second, .args = {address}});
}

Value VariableLowering::nameView(const ValueDecl& declaration, Value pointer) {
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  const bool isExtern = variable != nullptr && isShared(*variable) && isDynamic(*variable);
  ir::Program& program = build.program();
  const QualType type = declaration.getType();
  if (!isExtern &&
      (!type->isPointerType() || state.origins.position.libraryCall || !state.objects.contains(nullptr)))
    return pointer;

  const QualType element =
      (isExtern ? file.ast.getAsArrayType(type)->getElementType() : type->getPointeeType())
          .getCanonicalType()
          .getUnqualifiedType();
  const bool fileScope = isExtern && !variable->isLocalExternDecl();
  const std::uint32_t frame = fileScope ? 0 : state.origins.position.frame;
  const auto [known, added] = views_.try_emplace({&declaration, frame}, program.views.size());
  if (added) {
    const QualType returned = state.active->function->getReturnType();
    const bool constructs = isa<CXXConstructorDecl>(state.active->function);
    program.views.push_back(
        {.name = declaration.getNameAsString(),
         .elementType = element.getAsString(file.ast.getPrintingPolicy()),
         .layout = file.types.layout(file.ast.getIncompleteArrayType(
             element->isVoidType() ? file.ast.CharTy : element, ArraySizeModifier::Normal, 0)),
         .where = file.sources.locate(declaration.getLocation()),
         .frame = frame,
         .isExtern = isExtern,
         .fileScope = fileScope,
         .wrapped = isExtern && !fileScope &&
                    (returned->isPointerType() || returned->isReferenceType() || constructs),
         .member = constructs && isa<FieldDecl>(declaration)});
  }
  return build.compute({.op = Op::View, .type = Type::Ptr, .index = known->second, .args = {pointer}});
}

}  // namespace smemlint::lower
