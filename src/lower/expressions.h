#pragma once

#include "part.h"

namespace smemlint::lower {

/// Loads, stores and copies of whole objects.
class MemoryLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value temporary(QualType type, StringRef name = "");
  Value byteCount(QualType type) { return build.constant(Type::I64, file.types.signedSize(type)); }
  Value load(Value address, QualType type, SourceRange range);
  void store(Value address, Value value, QualType type, SourceRange range);
  void copy(Value to, Value from, QualType type, SourceRange toRange, SourceRange fromRange);
  /// Stores `produce(leaf, offset)` into each scalar of an object.
  void fill(Value address, QualType type, SourceRange range,
            llvm::function_ref<Value(const ScalarField&, Value)> produce);
  void fillUnknown(Value address, QualType type, SourceRange range, UnknownKind kind, StringRef name,
                   ArrayRef<Value> operands);
  /// The scalars of an argument, read through its address where it has one.
  SmallVector<Value, 4> scalars(const Call::Argument& argument, SourceRange range);
  Value unknownResult(const Call& call, UnknownKind kind, StringRef name, ArrayRef<Value> operands);
  void opaque(ir::OpaqueKind kind, StringRef reason, SourceRange range, ArrayRef<Value> pointers = {});
};

/// Declares variables, and finds what a name refers to.
class VariableLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  void findAddressed(const FunctionDecl& function);
  void declare(const VarDecl& variable);
  [[nodiscard]] bool isResult(const VarDecl& variable) const;
  void bind(const VarDecl& variable, Value value);
  LvalueLocation variablePlace(const ValueDecl& declaration, SourceRange range);
  Value boundValue(const ValueDecl& declaration);
  Value nameView(const ValueDecl& declaration, Value pointer);

 private:
  void define(const VarDecl& variable);
  Value sharedAddress(const VarDecl& variable);
  Value label(const VarDecl& reference, Value address);

  /// Index in Program::views (named pointers into dynamic shared memory).
  llvm::DenseMap<std::pair<const Decl*, std::uint32_t>, std::uint32_t> views_;
};

/// Constant expressions, and the addresses of globals, functions and strings.
class ConstantLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value globalAddress(const VarDecl& variable);
  Value functionAddress(const FunctionDecl& function);
  Value stringAddress(const Expr& text);
  Value constantValue(const APValue& value, QualType type);
  Value evaluated(const Expr& expression);
  [[nodiscard]] const FunctionDecl* functionAt(Value address) const {
    return state.functionsByAddress.lookup(address);
  }

 private:
  void encode(const APValue& value, QualType type, std::uint64_t offset, std::vector<std::uint8_t>& bytes);
};

class LvalueLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  LvalueLocation place(const Expr& wrapped);
  LvalueLocation memberPlace(Value base, const FieldDecl& field, SourceRange range);
  LvalueLocation castPlace(const CastExpr& cast);
  LvalueLocation increment(const UnaryOperator& operation, Value* before);
  Value read(const Expr& wrapped);
  Value read(const LvalueLocation& place, const Expr& lvalue);
  void write(const LvalueLocation& place, Value value, QualType type, SourceRange range);
  std::int64_t basePathOffset(const CastExpr& cast);

 private:
  LvalueLocation materialize(const Expr& prvalue, bool extended);
  LvalueLocation assignment(const BinaryOperator& assignment);
};

class RvalueLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value value(const Expr& wrapped);
  Value convert(Value value, QualType from, QualType to);
  Value arithmetic(BinaryOperatorKind kind, Value left, QualType leftType, Value right, QualType rightType);
  Value advance(Value pointer, QualType pointee, Value count, Op op = Op::Add);
  Value choose(const AbstractConditionalOperator& choice, std::optional<Type> type,
               llvm::function_ref<Value(const Expr&)> lowerArm);
  [[nodiscard]] bool canSpeculate(const Expr& wrapped) const;
  void discard(const Expr& wrapped);
  Value condition(const Expr& expression) { return build.convert(Type::Bool, value(expression)); }

 private:
  Value castValue(const CastExpr& cast);
  [[nodiscard]] bool isWide(QualType type) const;
  Value wideBinary(const BinaryOperator& operation);
  Value unary(const UnaryOperator& operation);
  Value binary(const BinaryOperator& operation);
  Value logical(const BinaryOperator& operation);
  Value atomic(const AtomicExpr& operation);
};

/// Initialises, allocates and frees objects.
class InitializerLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  void initialize(Value address, const Expr& wrapped);
  void eachOffset(Value bytes, QualType element, llvm::function_ref<void(Value)> body);
  void runInitializers(const CXXConstructorDecl& constructor);
  Value allocate(const CXXNewExpr& allocation);
  void release(const CXXDeleteExpr& deletion);

 private:
  void copyElements(Value address, const ArrayInitLoopExpr& elements);
  void initializeMember(Value object, const FieldDecl& field, const Expr& initializer);
  void initializeList(Value address, QualType type, ArrayRef<Expr*> items, const FieldDecl* unionMember,
                      const Expr* filler);
  void initializeArray(Value address, Value bytes, QualType element, ArrayRef<Expr*> items,
                       const Expr* filler);
  void construct(Value address, Value bytes, const CXXConstructExpr& construction);
  void zero(Value address, QualType type, SourceRange range);
  Value storageFor(const CXXNewExpr& allocation, Value bytes);
};

/// Looks through nodes that only wrap their operand.
const Expr& unwrap(const Expr& expression);

}  // namespace smemlint::lower
