#include <llvm/Support/SaveAndRestore.h>

#include "lowering.h"

namespace smemlint::frontend {

using namespace clang;
using ir::Value;

void Lowering::zero(Value address, QualType type, SourceRange range) {
  fill(address, type, range, [&](const Leaf& leaf, Value) { return build.constant(leaf.type, 0); });
}

void Lowering::initialize(Value address, const Expr& wrapped) {
  const QualType type = wrapped.getType();
  const SourceRange range = wrapped.getSourceRange();
  if (Types::isScalar(type)) return store(address, value(wrapped), type, range);
  const Expr& source = unwrap(wrapped);
  if (source.containsErrors() || !Types::hasLayout(type)) {
    lose(source);
  } else if (source.isGLValue()) {
    copy(address, place(source).address, type, range, range);
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(&source)) {
    construct(address, *construction);
  } else if (const auto* invocation = dyn_cast<CallExpr>(&source)) {
    call(*invocation, address);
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
    copy(address, castPlace(*cast).address, type, range, range);
  } else if (const auto* literal = dyn_cast<CompoundLiteralExpr>(&source)) {
    initialize(address, *literal->getInitializer());
  } else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&source)) {
    choose(*choice, std::nullopt, [&](const Expr& arm) {
      initialize(address, arm);
      return ir::kNoValue;
    });
  } else if (const auto* comma = dyn_cast<BinaryOperator>(&source); comma != nullptr && comma->isCommaOp()) {
    discard(*comma->getLHS());
    initialize(address, *comma->getRHS());
  } else if (const auto* block = dyn_cast<StmtExpr>(&source)) {
    compound(*block->getSubStmt(), [&](const Expr& last) { initialize(address, last); });
  } else if (const auto* elements = dyn_cast<ArrayInitLoopExpr>(&source)) {
    copy(address, place(*elements->getCommonExpr()).address, type, range, range);
  } else if (const auto* standard = dyn_cast<CXXStdInitializerListExpr>(&source)) {
    const Expr& array = *standard->getSubExpr();
    const Value first = place(array).address;
    const std::int64_t count = file.ast.getAsConstantArrayType(array.getType())->getSExtSize();
    fill(address, type, range, [&](const Leaf& leaf, Value) {
      return leaf.offset == 0 ? first : build.constant(leaf.type, count);
    });
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&source)) {
    Call forwarded = *active_->call;
    forwarded.callee = inherited->getConstructor();
    forwarded.self = address;
    invoke(forwarded);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(source)) {
    zero(address, type, range);
  } else {
    lose(source);
    fillUnknown(address, type, range, ir::UnknownKind::Lost, "an object", {});
  }
}

void Lowering::initializeMember(Value object, const FieldDecl& field, const Expr& initializer) {
  // A default member initialiser speaks of the object being built.
  const llvm::SaveAndRestore self(active_->self,
                                  isa<CXXDefaultInitExpr>(initializer) ? object : active_->self);
  const SourceRange range = initializer.getSourceRange();
  const Value address = build.offset(object, file.types.offset(field));
  if (field.getType()->isReferenceType())
    store(address, place(initializer).address, field.getType(), range);
  else if (field.isBitField())
    write(memberPlace(object, field, range), value(initializer), field.getType(), range);
  else if (field.getType()->isPointerType())
    store(address, nameView(field, value(initializer)), field.getType(), range);
  else
    initialize(address, initializer);
}

void Lowering::initializeList(Value address, QualType type, ArrayRef<Expr*> items,
                              const FieldDecl* unionMember, const Expr* filler) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) {
    std::int64_t offset = 0;
    for (const Expr* item : items) {
      initialize(build.offset(address, offset), *item);
      offset += static_cast<std::int64_t>(file.types.size(item->getType()));
    }
    if (filler != nullptr)
      initializeRest(build.offset(address, offset), static_cast<std::int64_t>(file.types.size(type)) - offset,
                     *filler);
  } else if (record->isUnion()) {
    if (unionMember != nullptr && !items.empty()) initializeMember(address, *unionMember, *items.front());
  } else {
    for (const CXXBaseSpecifier& base : record->bases()) {
      if (items.empty()) return;
      initialize(build.offset(address, file.types.baseOffset(*record, *base.getType()->getAsCXXRecordDecl())),
                 *items.consume_front());
    }
    for (const FieldDecl* field : record->fields()) {
      if (!items.empty() && !field->isUnnamedBitField())
        initializeMember(address, *field, *items.consume_front());
    }
  }
}

void Lowering::initializeRest(Value address, std::int64_t bytes, const Expr& element) {
  eachElement(address, bytes, element.getType(), [&](Value item) { initialize(item, element); });
}

void Lowering::eachElement(Value address, std::int64_t bytes, QualType element,
                           llvm::function_ref<void(Value)> body) {
  constexpr std::int64_t kMaxUnrolled = 8;
  const auto step = std::max<std::int64_t>(static_cast<std::int64_t>(file.types.size(element)), 1);
  if (bytes / step <= kMaxUnrolled) {
    for (std::int64_t offset = 0; offset < bytes; offset += step) body(build.offset(address, offset));
  } else {
    build.forEach(build.constant(ir::Type::I64, bytes), step,
                  [&](Value offset) { body(build.binary(ir::Op::Add, address, offset)); });
  }
}

void Lowering::construct(Value address, const CXXConstructExpr& construction) {
  const CXXConstructorDecl& constructor = *construction.getConstructor();
  const QualType type = construction.getType();
  const SourceRange range = construction.getSourceRange();
  if (construction.requiresZeroInitialization()) zero(address, type, range);
  if (constructor.isTrivial()) {
    if (construction.getNumArgs() != 0) {
      const Expr& source = *construction.getArg(0);
      copy(address, place(source).address, type, range, source.getSourceRange());
    }
    return;
  }
  Call invocation{.callee = &constructor, .range = range, .resultType = file.ast.VoidTy};
  for (const Expr* operand : construction.arguments()) invocation.args.push_back(argument(*operand));
  eachElement(address, static_cast<std::int64_t>(file.types.size(type)), file.ast.getBaseElementType(type),
              [&](Value item) {
                invocation.self = item;
                invoke(invocation);
              });
}

void Lowering::runInitializers(const CXXConstructorDecl& constructor) {
  for (const CXXCtorInitializer* initializer : constructor.inits()) {
    Value object = active_->self;
    if (const IndirectFieldDecl* nested = initializer->getIndirectMember()) {
      for (const NamedDecl* outer : nested->chain().drop_back())
        object = build.offset(object, file.types.offset(*cast<FieldDecl>(outer)));
    } else if (initializer->isBaseInitializer()) {
      const CXXRecordDecl& base = *initializer->getBaseClass()->getAsCXXRecordDecl();
      object = build.offset(object, file.types.baseOffset(*constructor.getParent(), base));
    }
    if (const FieldDecl* field = initializer->getAnyMember())
      initializeMember(object, *field, *initializer->getInit());
    else
      initialize(object, *initializer->getInit());
  }
}

Value Lowering::allocate(const CXXNewExpr& allocation) {
  const FunctionDecl* allocator = allocation.getOperatorNew();
  const bool placed =
      allocation.getNumPlacementArgs() == 1 && allocation.getPlacementArg(0)->getType()->isPointerType();
  const Value address =
      placed && allocator != nullptr
          ? value(*allocation.getPlacementArg(0))
          : build.unknown(ir::Type::Ptr, onHost() ? ir::UnknownKind::Input : ir::UnknownKind::Data, "new",
                          {build.u32(site(allocation.getSourceRange()))});
  if (allocation.hasInitializer() && !allocation.isArray()) initialize(address, *allocation.getInitializer());
  return address;
}

}  // namespace smemlint::frontend
