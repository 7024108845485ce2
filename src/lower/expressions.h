#pragma once

#include "part.h"

namespace smemlint::lower {

/// Loads, stores and copies of whole objects.
class Memory : public Part {
 public:
  using Part::Part;

  ir::Value temporary(clang::QualType type, llvm::StringRef name = "");
  ir::Value load(ir::Value address, clang::QualType type, clang::SourceRange range);
  void store(ir::Value address, ir::Value value, clang::QualType type, clang::SourceRange range);
  void copy(ir::Value to, ir::Value from, clang::QualType type, clang::SourceRange toRange,
            clang::SourceRange fromRange);
  /// Stores into each scalar of an object what `produce` gives for it and its offset.
  void fill(ir::Value address, clang::QualType type, clang::SourceRange range,
            llvm::function_ref<ir::Value(const Leaf&, ir::Value)> produce);
  void fillUnknown(ir::Value address, clang::QualType type, clang::SourceRange range, ir::UnknownKind kind,
                   llvm::StringRef name, llvm::ArrayRef<ir::Value> operands);
  /// The scalars of an argument, read through its address where it has one.
  llvm::SmallVector<ir::Value, 4> scalars(const Call::Argument& argument, clang::SourceRange range);
  ir::Value unknownResult(const Call& call, ir::UnknownKind kind, llvm::StringRef name,
                          llvm::ArrayRef<ir::Value> operands);
  void opaque(ir::OpaqueKind kind, llvm::StringRef reason, clang::SourceRange range,
              llvm::ArrayRef<ir::Value> pointers = {});
};

/// Declares variables, and finds what a name refers to.
class Variables : public Part {
 public:
  using Part::Part;

  void findAddressed(const clang::FunctionDecl& function);
  void declare(const clang::VarDecl& variable);
  [[nodiscard]] bool isResult(const clang::VarDecl& variable) const;
  void bind(const clang::VarDecl& variable, ir::Value value);
  Place variablePlace(const clang::ValueDecl& declaration, clang::SourceRange range);
  ir::Value boundValue(const clang::ValueDecl& declaration);
  ir::Value nameView(const clang::ValueDecl& declaration, ir::Value pointer);

 private:
  void define(const clang::VarDecl& variable);
  ir::Value sharedAddress(const clang::VarDecl& variable);
  ir::Value label(const clang::VarDecl& reference, ir::Value address);

  llvm::DenseMap<std::pair<const clang::Decl*, std::uint32_t>, std::uint32_t> views_;  ///< By name and frame.
};

/// Constant expressions, and the addresses of globals, functions and strings.
class Constants : public Part {
 public:
  using Part::Part;

  ir::Value globalAddress(const clang::VarDecl& variable);
  ir::Value functionAddress(const clang::FunctionDecl& function);
  ir::Value stringAddress(const clang::Expr& text);
  ir::Value constantValue(const clang::APValue& value, clang::QualType type);
  ir::Value evaluated(const clang::Expr& expression);
  [[nodiscard]] const clang::FunctionDecl* functionAt(ir::Value address) const {
    return state.functionsByAddress.lookup(address);
  }

 private:
  void encode(const clang::APValue& value, clang::QualType type, std::uint64_t offset,
              std::vector<std::uint8_t>& bytes);
};

/// Lowers lvalues to addresses, and reads and writes them.
class Lvalues : public Part {
 public:
  using Part::Part;

  Place place(const clang::Expr& wrapped);
  Place memberPlace(ir::Value base, const clang::FieldDecl& field, clang::SourceRange range);
  Place castPlace(const clang::CastExpr& cast);
  Place increment(const clang::UnaryOperator& operation, ir::Value* before);
  ir::Value read(const clang::Expr& wrapped);
  ir::Value read(const Place& place, const clang::Expr& lvalue);
  void write(const Place& place, ir::Value value, clang::QualType type, clang::SourceRange range);
  std::int64_t basePathOffset(const clang::CastExpr& cast);

 private:
  Place materialize(const clang::Expr& prvalue, bool extended);
  Place assignment(const clang::BinaryOperator& assignment);
};

/// Lowers scalar expressions to values.
class Rvalues : public Part {
 public:
  using Part::Part;

  ir::Value value(const clang::Expr& wrapped);
  ir::Value convert(ir::Value value, clang::QualType from, clang::QualType to);
  ir::Value arithmetic(clang::BinaryOperatorKind kind, ir::Value left, clang::QualType leftType,
                       ir::Value right, clang::QualType rightType);
  ir::Value advance(ir::Value pointer, clang::QualType pointee, ir::Value count, ir::Op op = ir::Op::Add);
  ir::Value choose(const clang::AbstractConditionalOperator& choice, std::optional<ir::Type> type,
                   llvm::function_ref<ir::Value(const clang::Expr&)> lowerArm);
  [[nodiscard]] bool isHarmless(const clang::Expr& wrapped) const;
  void discard(const clang::Expr& wrapped);
  ir::Value condition(const clang::Expr& expression) {
    return build.convert(ir::Type::Bool, value(expression));
  }

 private:
  ir::Value castValue(const clang::CastExpr& cast);
  [[nodiscard]] bool isWide(clang::QualType type) const;
  ir::Value wideBinary(const clang::BinaryOperator& operation);
  ir::Value unary(const clang::UnaryOperator& operation);
  ir::Value binary(const clang::BinaryOperator& operation);
  ir::Value logical(const clang::BinaryOperator& operation);
  ir::Value atomic(const clang::AtomicExpr& operation);
};

/// Initialises, allocates and frees objects.
class Initializers : public Part {
 public:
  using Part::Part;

  void initialize(ir::Value address, const clang::Expr& wrapped);
  void eachOffset(ir::Value bytes, clang::QualType element, llvm::function_ref<void(ir::Value)> body);
  void runInitializers(const clang::CXXConstructorDecl& constructor);
  ir::Value allocate(const clang::CXXNewExpr& allocation);
  void release(const clang::CXXDeleteExpr& deletion);

 private:
  void copyElements(ir::Value address, const clang::ArrayInitLoopExpr& elements);
  void initializeMember(ir::Value object, const clang::FieldDecl& field, const clang::Expr& initializer);
  void initializeList(ir::Value address, clang::QualType type, llvm::ArrayRef<clang::Expr*> items,
                      const clang::FieldDecl* unionMember, const clang::Expr* filler);
  void initializeArray(ir::Value address, ir::Value bytes, clang::QualType element,
                       llvm::ArrayRef<clang::Expr*> items, const clang::Expr* filler);
  void construct(ir::Value address, ir::Value bytes, const clang::CXXConstructExpr& construction);
  void zero(ir::Value address, clang::QualType type, clang::SourceRange range);
  ir::Value storageFor(const clang::CXXNewExpr& allocation, ir::Value bytes);
};

/// Looks through nodes that only wrap their operand.
const clang::Expr& unwrap(const clang::Expr& expression);

}  // namespace smemlint::lower
