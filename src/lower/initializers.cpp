#include "lowering.h"

namespace smemlint::lower {

void InitializerLowering::zero(Value address, QualType type, SourceRange range) {
  memory.fill(address, type, range,
              [&](const ScalarField& leaf, Value) { return build.constant(leaf.type, 0); });
}

void InitializerLowering::initialize(Value address, const Expr& wrapped) {
  const QualType type = wrapped.getType();
  const SourceRange range = wrapped.getSourceRange();
  if (TypeLowering::isScalar(type)) return memory.store(address, rvalues.value(wrapped), type, range);
  const Expr& source = unwrap(wrapped);
  if (source.containsErrors() || !TypeLowering::hasLayout(type)) {
    recovery.lose(source);
  } else if (source.isGLValue()) {
    memory.copy(address, lvalues.place(source).address, type, range, range);
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(&source)) {
    construct(address, memory.byteCount(type), *construction);
  } else if (const auto* invocation = dyn_cast<CallExpr>(&source)) {
    calls.call(*invocation, address);
  } else if (const auto* list = dyn_cast<InitListExpr>(&source)) {
    initializeList(address, type, list->inits(), list->getInitializedFieldInUnion(), list->getArrayFiller());
  } else if (const auto* items = dyn_cast<CXXParenListInitExpr>(&source)) {
    initializeList(address, type, items->getInitExprs(), items->getInitializedFieldInUnion(),
                   items->getArrayFiller());
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(&source)) {
    for (const auto [field, capture] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      if (capture != nullptr) initializeMember(address, *field, *capture);
    }
  } else if (const auto* cast = dyn_cast<CastExpr>(&source);
             cast != nullptr && cast->path_empty() && cast->getCastKind() != CK_LValueToRValueBitCast) {
    initialize(address, *cast->getSubExpr());
  } else if (cast != nullptr) {
    memory.copy(address, lvalues.castPlace(*cast).address, type, range, range);
  } else if (const auto* literal = dyn_cast<CompoundLiteralExpr>(&source)) {
    initialize(address, *literal->getInitializer());
  } else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&source)) {
    rvalues.choose(*choice, std::nullopt, [&](const Expr& arm) {
      initialize(address, arm);
      return kNoValue;
    });
  } else if (const auto* comma = dyn_cast<BinaryOperator>(&source); comma != nullptr && comma->isCommaOp()) {
    rvalues.discard(*comma->getLHS());
    initialize(address, *comma->getRHS());
  } else if (const auto* block = dyn_cast<StmtExpr>(&source)) {
    statements.compound(*block->getSubStmt(), [&](const Expr& last) { initialize(address, last); });
  } else if (const auto* elements = dyn_cast<ArrayInitLoopExpr>(&source)) {
    copyElements(address, *elements);
  } else if (const auto* standard = dyn_cast<CXXStdInitializerListExpr>(&source)) {
    const Expr& array = *standard->getSubExpr();
    const Value first = lvalues.place(array).address;
    const std::int64_t count = file.ast.getAsConstantArrayType(array.getType())->getSExtSize();
    memory.fill(address, type, range, [&](const ScalarField& leaf, Value) {
      return leaf.offset == 0 ? first : build.constant(leaf.type, count);
    });
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&source)) {
    Call forwarded = *state.active->call;
    forwarded.callee = inherited->getConstructor();
    forwarded.self = address;
    calls.invoke(forwarded);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(source)) {
    zero(address, type, range);
  } else {
    recovery.lose(source);
    memory.fillUnknown(address, type, range, UnknownKind::Lost, "an object", {});
  }
}

void InitializerLowering::copyElements(Value address, const ArrayInitLoopExpr& elements) {
  const QualType type = elements.getType();
  const Value from = lvalues.place(*elements.getCommonExpr()->getSourceExpr()).address;
  if (file.ast.getBaseElementType(type).isTriviallyCopyableType(file.ast))
    return memory.copy(address, from, type, elements.getSourceRange(), elements.getSourceRange());
  state.opaqueValues[elements.getCommonExpr()] = from;
  const QualType element = elements.getSubExpr()->getType();
  eachOffset(memory.byteCount(type), element, [&](Value offset) {
    const llvm::SaveAndRestore index(
        state.copiedElement,
        build.binary(Op::Div, offset, std::max<std::int64_t>(file.types.size(element), 1), Type::I64));
    cleanups.fullExpression(
        [&] { initialize(build.binary(Op::Add, address, offset), *elements.getSubExpr()); });
  });
}

void InitializerLowering::initializeMember(Value object, const FieldDecl& field, const Expr& initializer) {
  // In a default member initialiser, `this` is the object being built.
  const llvm::SaveAndRestore self(state.active->self,
                                  isa<CXXDefaultInitExpr>(initializer) ? object : state.active->self);
  const SourceRange range = initializer.getSourceRange();
  const Value address = build.offset(object, file.types.offset(field));
  if (field.getType()->isReferenceType())
    memory.store(address, lvalues.place(initializer).address, field.getType(), range);
  else if (field.isBitField())
    lvalues.write(lvalues.memberPlace(object, field, range), rvalues.value(initializer), field.getType(),
                  range);
  else if (field.getType()->isPointerType())
    memory.store(address, variables.nameView(field, rvalues.value(initializer)), field.getType(), range);
  else
    initialize(address, initializer);
}

void InitializerLowering::initializeList(Value address, QualType type, ArrayRef<Expr*> items,
                                         const FieldDecl* unionMember, const Expr* filler) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) {
    const ArrayType* array = file.ast.getAsArrayType(type);
    const QualType element = array != nullptr ? array->getElementType()
                             : items.empty()  ? type
                                              : items.front()->getType();
    initializeArray(address, memory.byteCount(type), element, items, filler);
  } else if (record->isUnion()) {
    if (unionMember != nullptr && !items.empty()) initializeMember(address, *unionMember, *items.front());
  } else {
    for (const CXXBaseSpecifier& base : record->bases()) {
      if (items.empty()) return;
      initialize(build.offset(address, file.types.baseOffset(*record, base)), *items.consume_front());
    }
    for (const FieldDecl* field : record->fields()) {
      if (!items.empty() && !field->isUnnamedBitField())
        initializeMember(address, *field, *items.consume_front());
    }
  }
}

void InitializerLowering::initializeArray(Value address, Value bytes, QualType element, ArrayRef<Expr*> items,
                                          const Expr* filler) {
  std::int64_t done = 0;
  for (const Expr* item : items) {
    initialize(build.offset(address, done), *item);
    done += file.types.signedSize(item->getType());
  }
  if (filler == nullptr) return;
  eachOffset(build.binary(Op::Sub, bytes, done, Type::I64), element, [&](Value offset) {
    initialize(build.binary(Op::Add, build.offset(address, done), offset), *filler);
  });
}

void InitializerLowering::eachOffset(Value bytes, QualType element, llvm::function_ref<void(Value)> body) {
  constexpr std::int64_t kMaxUnrolled = 8;
  const auto step = std::max<std::int64_t>(file.types.signedSize(element), 1);
  const auto known = build.constantOf(bytes);
  if (!known || *known / step > kMaxUnrolled) return build.forEach(bytes, step, body);
  for (std::int64_t offset = 0; offset < *known; offset += step) body(build.constant(Type::I64, offset));
}

void InitializerLowering::construct(Value address, Value bytes, const CXXConstructExpr& construction) {
  const CXXConstructorDecl& constructor = *construction.getConstructor();
  const QualType element = file.ast.getBaseElementType(construction.getType());
  const SourceRange range = construction.getSourceRange();
  // Elide the copy of a temporary, which is in the AST before C++17.
  if (construction.isElidable() && cleanups.needsDestruction(element)) {
    const Expr* original = construction.getArg(0);
    while (isa<ImplicitCastExpr>(original)) original = cast<ImplicitCastExpr>(original)->getSubExpr();
    if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(original))
      return initialize(address, *made->getSubExpr());
  }
  if (construction.requiresZeroInitialization())
    eachOffset(bytes, element,
               [&](Value offset) { zero(build.binary(Op::Add, address, offset), element, range); });
  if (constructor.isTrivial()) {
    if (construction.getNumArgs() != 0) {
      const Expr& source = *construction.getArg(0);
      memory.copy(address, lvalues.place(source).address, element, range, source.getSourceRange());
    }
    return;
  }
  Call invocation{.callee = &constructor, .range = range, .resultType = file.ast.VoidTy};
  for (const Expr* operand : construction.arguments()) invocation.args.push_back(calls.argument(*operand));
  eachOffset(bytes, element, [&](Value offset) {
    invocation.self = build.binary(Op::Add, address, offset);
    calls.invoke(invocation);
  });
}

void InitializerLowering::runInitializers(const CXXConstructorDecl& constructor) {
  const CXXRecordDecl& record = *constructor.getParent();
  if (record.getNumVBases() != 0)
    memory.opaque(ir::OpaqueKind::Anything, "a virtual base class is not modelled",
                  constructor.getLocation());
  const auto run = [&](const CXXCtorInitializer& initializer) {
    Value object = state.active->self;
    if (const IndirectFieldDecl* nested = initializer.getIndirectMember()) {
      for (const NamedDecl* outer : nested->chain().drop_back())
        object = build.offset(object, file.types.offset(*cast<FieldDecl>(outer)));
    } else if (initializer.isBaseInitializer()) {
      object = build.offset(object,
                            file.types.baseOffset(record, *initializer.getBaseClass()->getAsCXXRecordDecl()));
    }
    if (const FieldDecl* field = initializer.getAnyMember())
      initializeMember(object, *field, *initializer.getInit());
    else
      initialize(object, *initializer.getInit());
  };
  for (const bool members : {false, true}) {
    if (members)
      indirectCalls.markClass(state.active->self, record, record, constructor.getBody()->getBeginLoc());
    for (const CXXCtorInitializer* initializer : constructor.inits()) {
      if (initializer->isAnyMemberInitializer() == members)
        cleanups.fullExpression([&] { run(*initializer); });
    }
  }
}

Value InitializerLowering::storageFor(const CXXNewExpr& allocation, Value bytes) {
  const FunctionDecl* allocator = allocation.getOperatorNew();
  const SourceRange range = allocation.getSourceRange();
  Call call{.callee = allocator,
            .range = range,
            .args = {{build.convert(Type::U64, bytes), file.ast.getSizeType()}},
            .resultType = file.ast.VoidPtrTy};
  for (const Expr* operand : allocation.placement_arguments()) call.args.push_back(calls.argument(*operand));
  if (allocator != nullptr && allocator->isReservedGlobalPlacementOperator()) return call.args.back().value;
  if (allocator != nullptr && !allocator->isReplaceableGlobalAllocationFunction()) return calls.invoke(call);
  if (side.unknownsAreInputs)
    return build.unknown(Type::Ptr, UnknownKind::Input, "new", build.u32(site(range)));
  return build.unknown(Type::Ptr, UnknownKind::Data, "new",
                       {build.u32(site(range)), build.builtin(ir::Builtin::ThreadRank)});
}

Value InitializerLowering::allocate(const CXXNewExpr& allocation) {
  const QualType element = allocation.getAllocatedType();
  Value bytes = memory.byteCount(element);
  if (const auto count = allocation.getArraySize())
    bytes = build.binary(Op::Mul, bytes, rvalues.value(**count));
  const Value address = storageFor(allocation, bytes);
  const Expr* initializer = allocation.getInitializer();
  // Skip the elements of a host array: they may be many, and do not affect launches.
  if (initializer == nullptr || (allocation.isArray() && !side.inlinesEverything)) return address;
  if (!allocation.isArray())
    initialize(address, *initializer);
  else if (const auto* construction = dyn_cast<CXXConstructExpr>(initializer))
    construct(address, bytes, *construction);
  else if (const auto* list = dyn_cast<InitListExpr>(initializer))
    initializeArray(address, bytes, element, list->inits(), list->getArrayFiller());
  else if (isa<ImplicitValueInitExpr>(initializer))
    eachOffset(bytes, element, [&](Value offset) {
      zero(build.binary(Op::Add, address, offset), element, allocation.getSourceRange());
    });
  else
    recovery.lose(*initializer);
  return address;
}

void InitializerLowering::release(const CXXDeleteExpr& deletion) {
  const Value address = rvalues.value(*deletion.getArgument());
  const QualType type = deletion.getDestroyedType();
  const SourceRange range = deletion.getSourceRange();
  const FunctionDecl* deallocator = deletion.getOperatorDelete();
  if ((deallocator != nullptr && !file.sources.isSystem(deallocator->getLocation())) ||
      (deletion.isArrayForm() && cleanups.needsDestruction(type)))
    return memory.opaque(ir::OpaqueKind::Anything, "this form of delete is not modelled", range);
  if (!cleanups.needsDestruction(type)) return;
  const CXXDestructorDecl* destructor = type->getAsCXXRecordDecl()->getDestructor();
  build.when(build.convert(Type::Bool, address), site(range), [&] {
    if (destructor->isVirtual())
      indirectCalls.callVirtual(
          {.callee = destructor, .range = range, .self = address, .resultType = file.ast.VoidTy});
    else
      cleanups.destroy(address, type, range);
  });
}

}  // namespace smemlint::lower
