#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "../call_graph.h"
#include "origins.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/builder.h"
#include "types.h"

namespace smemlint::frontend {

/// What all programs of one file share.
struct FileContext {
  FileContext(const Parsed& parsed, const Options& options)
      : ast(parsed.context),
        sources(ast),
        types(ast),
        graph(parsed, sources),
        target(Architecture::named(options.arch)),
        limits(options.limits) {}

  std::uint32_t kernelId(const clang::FunctionDecl& kernel) {
    return kernelIds.try_emplace(kernel.getCanonicalDecl(), kernelIds.size() + 1).first->second;
  }

  clang::ASTContext& ast;
  SourceMap sources;
  Types types;
  CallGraph graph;
  Architecture target;
  Limits limits;
  llvm::DenseMap<const clang::FunctionDecl*, std::uint32_t> kernelIds;
  /// The variables of scanned functions that are used other than by reading their value.
  llvm::DenseSet<const clang::ValueDecl*> addressed;
  llvm::DenseSet<const clang::FunctionDecl*> scanned;
};

/// A call whose operands have been evaluated.
struct Call {
  struct Argument {
    ir::Value value = ir::kNoValue;  ///< The address, for a reference or an aggregate.
    clang::QualType type;            ///< A reference type if it is passed as one.
    const clang::Expr* source = nullptr;
  };

  const clang::FunctionDecl* callee = nullptr;
  clang::SourceRange range;
  ir::Value self = ir::kNoValue;
  llvm::SmallVector<Argument, 4> args;
  clang::QualType resultType;
  ir::Value destination = ir::kNoValue;  ///< Where an aggregate result goes.
};

/// Turns one function and all that it calls into a program. Every object starts out in memory; ir::simplify
/// moves it to registers. The members are spread over the files of this folder, as the headings say.
class Lowering {
 public:
  enum class Side : std::uint8_t { Device, Host };

  Lowering(FileContext& file, Side side, ir::Program& program)
      : file(file), build(program), origins_(program, file.sources), side_(side) {}

  /// Returns which limit the program has passed, if any; it then has no code.
  std::string lowerRoot(const clang::FunctionDecl& function);

  // What models build with: memory.cpp.
  [[nodiscard]] bool onHost() const { return side_ == Side::Host; }
  ir::SiteId site(clang::SourceRange range, ir::Site details = {}) {
    return origins_.site(range, std::move(details));
  }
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

  [[nodiscard]] const clang::FunctionDecl* functionAt(ir::Value address) const {
    return functionsByAddress_.lookup(address);
  }

  // calls.cpp
  ir::Value invoke(const Call& call);
  ir::Value callUnknown(const Call& call);

  // launches.cpp
  ir::Value kernelCall(const clang::CUDAKernelCallExpr& expression);
  /// `configuration` holds the grid's, the block's and the dynamic size's seven operands.
  void launch(ir::Value kernel, llvm::ArrayRef<ir::Value> configuration,
              llvm::ArrayRef<Call::Argument> arguments, clang::SourceRange range, const clang::Expr* size);

  FileContext& file;
  ir::Builder build;

 private:
  /// Where an lvalue lives.
  struct Place {
    ir::Value address = ir::kNoValue;
    const clang::FieldDecl* bitField = nullptr;
    ir::Value justStored = ir::kNoValue;  ///< Spares `a = b = c` a load.
  };

  /// A variable that is only ever read is its value; any other is its address.
  struct Binding {
    ir::Value value = ir::kNoValue;
    bool isAddress = false;
  };

  /// One inlined call.
  struct Activation {
    const clang::FunctionDecl* function = nullptr;
    const Call* call = nullptr;
    llvm::SmallDenseMap<const clang::ValueDecl*, Binding, 8> variables{0};
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures{0};
    llvm::SmallDenseMap<const clang::LabelDecl*, ir::Scope, 2> labels{0};
    ir::Value closure = ir::kNoValue;
    ir::Value self = ir::kNoValue;
    ir::Value result = ir::kNoValue;
    ir::Scope body = 0;
    llvm::SmallVector<ir::Scope, 2> breaks;
    llvm::SmallVector<ir::Scope, 2> continues;
    Activation* caller = nullptr;
  };

  // variables.cpp
  void findAddressed(const clang::FunctionDecl& function);
  void declare(const clang::VarDecl& variable);
  void bind(const clang::VarDecl& variable, ir::Value value);
  Place variablePlace(const clang::ValueDecl& declaration, clang::SourceRange range);
  ir::Value boundValue(const clang::ValueDecl& declaration);
  ir::Value sharedAddress(const clang::VarDecl& variable);
  ir::Value nameView(const clang::ValueDecl& declaration, ir::Value pointer);

  // constants.cpp
  ir::Value globalAddress(const clang::VarDecl& variable);
  ir::Value functionAddress(const clang::FunctionDecl& function);
  ir::Value stringAddress(const clang::Expr& text);
  ir::Value constantValue(const clang::APValue& value, clang::QualType type);
  void encode(const clang::APValue& value, clang::QualType type, std::uint64_t offset,
              std::vector<std::uint8_t>& bytes);
  ir::Value evaluated(const clang::Expr& expression);

  // places.cpp
  Place place(const clang::Expr& wrapped);
  Place memberPlace(ir::Value base, const clang::FieldDecl& field, clang::SourceRange range);
  Place castPlace(const clang::CastExpr& cast);
  Place assignment(const clang::BinaryOperator& assignment);
  Place increment(const clang::UnaryOperator& operation, ir::Value* before);
  ir::Value read(const clang::Expr& wrapped);
  ir::Value read(const Place& place, const clang::Expr& lvalue);
  void write(const Place& place, ir::Value value, clang::QualType type, clang::SourceRange range);
  std::int64_t basePathOffset(const clang::CastExpr& cast);

  // values.cpp
  ir::Value value(const clang::Expr& wrapped);
  ir::Value condition(const clang::Expr& expression) {
    return build.convert(ir::Type::Bool, value(expression));
  }
  ir::Value castValue(const clang::CastExpr& cast);
  ir::Value convert(ir::Value value, clang::QualType from, clang::QualType to);
  ir::Value unary(const clang::UnaryOperator& operation);
  ir::Value binary(const clang::BinaryOperator& operation);
  ir::Value arithmetic(clang::BinaryOperatorKind kind, ir::Value left, clang::QualType leftType,
                       ir::Value right, clang::QualType rightType);
  ir::Value advance(ir::Value pointer, clang::QualType pointee, ir::Value count, ir::Op op = ir::Op::Add);
  ir::Value logical(const clang::BinaryOperator& operation);
  ir::Value choose(const clang::AbstractConditionalOperator& choice, std::optional<ir::Type> type,
                   llvm::function_ref<ir::Value(const clang::Expr&)> lowerArm);
  [[nodiscard]] bool isHarmless(const clang::Expr& wrapped) const;
  ir::Value atomic(const clang::AtomicExpr& operation);
  void discard(const clang::Expr& wrapped);

  // objects.cpp
  void initialize(ir::Value address, const clang::Expr& wrapped);
  void initializeMember(ir::Value object, const clang::FieldDecl& field, const clang::Expr& initializer);
  void initializeList(ir::Value address, clang::QualType type, llvm::ArrayRef<clang::Expr*> items,
                      const clang::FieldDecl* unionMember, const clang::Expr* filler);
  void initializeRest(ir::Value address, std::int64_t bytes, const clang::Expr& element);
  void eachElement(ir::Value address, std::int64_t bytes, clang::QualType element,
                   llvm::function_ref<void(ir::Value)> body);
  void construct(ir::Value address, const clang::CXXConstructExpr& construction);
  void runInitializers(const clang::CXXConstructorDecl& constructor);
  void zero(ir::Value address, clang::QualType type, clang::SourceRange range);
  ir::Value allocate(const clang::CXXNewExpr& allocation);

  // calls.cpp
  ir::Value call(const clang::CallExpr& expression, ir::Value destination = ir::kNoValue);
  Call::Argument argument(const clang::Expr& expression);
  void resolveCallee(const clang::CallExpr& expression, Call& call, ir::Value& pointer);
  ir::Value callIndirect(Call call, ir::Value pointer);
  [[nodiscard]] bool shouldInline(const clang::FunctionDecl& callee);
  ir::Value inlineCall(const Call& call);
  Call::Argument parameter(const clang::ParmVarDecl& declaration);

  // statements.cpp
  void statement(const clang::Stmt* source, bool inBraces = false);
  void dispatch(const clang::Stmt& source);
  void compound(const clang::CompoundStmt& block,
                llvm::function_ref<void(const clang::Expr&)> last = nullptr);
  void branch(const clang::IfStmt& source);
  void loop(const clang::Stmt& source, const clang::Stmt* declaration, const clang::Expr* test,
            llvm::function_ref<void()> body, const clang::Expr* step);
  void switchOn(const clang::SwitchStmt& source);
  void returnFrom(const clang::ReturnStmt& source);
  void destroy(const clang::CompoundStmt& block);
  void assembly(const clang::GCCAsmStmt& source);

  // damage.cpp
  /// Accounts for code that a compile error has taken away, or that lowering does not know.
  ir::Value lose(const clang::Stmt& source);
  void loseErrors(clang::SourceRange characters, std::size_t claimedBefore, bool vanished);
  void loseText(clang::SourceRange characters, llvm::StringRef reason, bool statements,
                clang::SourceLocation where = {});
  void salvageReads(const clang::Expr& wrapped);
  void doubt(llvm::StringRef variable);

  Origins origins_;
  Side side_;
  Activation* active_ = nullptr;
  unsigned depth_ = 0;
  std::string refusal_;
  llvm::DenseMap<const clang::Decl*, ir::Value> objects_;
  llvm::DenseMap<ir::Value, const clang::FunctionDecl*> functionsByAddress_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, ir::Value> opaqueValues_;
  llvm::DenseMap<std::pair<const clang::Decl*, std::uint32_t>, std::uint32_t> views_;  ///< By name and frame.
  std::vector<unsigned> claimedErrors_;
  const clang::Stmt* statement_ = nullptr;
  const clang::Stmt* lastStatement_ = nullptr;  ///< Of the root.
};

/// Looks through nodes that only wrap their operand.
const clang::Expr& unwrap(const clang::Expr& expression);

}  // namespace smemlint::frontend
