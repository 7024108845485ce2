#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "origins.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/builder.h"
#include "smemlint/ir/unit.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/model/parse_options.h"
#include "types.h"

namespace smemlint::lower {

/// What all programs of one file share.
struct FileContext {
  FileContext(const Parsed& parsed, const ParseOptions& options)
      : ast(parsed.context),
        sources(ast, options.origins),
        ownership(ast),
        types(ast, ownership),
        graph(parsed, sources),
        target(Architecture::named(options.target())),
        limits(options.limits) {}

  std::uint32_t kernelId(const clang::FunctionDecl& kernel) {
    std::uint32_t& id = kernelIds[kernel.getCanonicalDecl()];
    if (id == 0) id = ++lastKernelId;
    return id;
  }

  clang::ASTContext& ast;
  SourceMap sources;
  Ownership ownership;
  Types types;
  CallGraph graph;
  Architecture target;
  LoweringLimits limits;
  llvm::DenseMap<const clang::FunctionDecl*, std::uint32_t> kernelIds;
  std::uint32_t lastKernelId = 0;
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
      : file(file), build(program), origins_(program, file.sources, file.ownership), side_(side) {}

  /// Returns why the program is not to be trusted, if it is not. One that has passed a limit has no code.
  std::string lowerRoot(const clang::FunctionDecl& function);

  // What models build with: memory.cpp.
  [[nodiscard]] bool onHost() const { return side_ == Side::Host; }
  ir::SiteId site(clang::SourceRange range, ir::Site details = {}) {
    return origins_.site(range, std::move(details));
  }
  auto sitesAt(clang::SourceRange range) {
    return [this, range](ir::Site details) { return site(range, std::move(details)); };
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
  /// Without its model, and marking its accesses as those of a collective.
  ir::Value invokeCollective(const Call& call);
  [[nodiscard]] bool inCollective() const { return origins_.position.inCollective; }

  // unknown_calls.cpp
  ir::Value callUnknown(const Call& call);

  // launches.cpp
  ir::Value kernelCall(const clang::CUDAKernelCallExpr& expression);
  /// `configuration` holds the grid's, the block's and the dynamic size's seven operands.
  /// `configuration` is grid, block and bytes, and then the cluster and ir::kAllConsumed if the launch may
  /// have attributes.
  void launch(ir::Value kernel, llvm::ArrayRef<ir::Value> configuration,
              llvm::ArrayRef<Call::Argument> arguments, clang::SourceRange range, const clang::Expr* size);
  /// `array` points to the addresses of the arguments.
  void launchWithArray(const Call::Argument& kernel, llvm::ArrayRef<ir::Value> configuration, ir::Value array,
                       clang::SourceRange range, const clang::Expr* size);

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

  /// An object whose destructor is yet to run.
  struct Object {
    ir::Value address = ir::kNoValue;
    clang::QualType type;
    ir::Value alive = ir::kNoValue;  ///< A flag, if it may not exist.
  };

  /// Where a jump goes.
  struct Target {
    std::optional<ir::Scope> scope;  ///< The one that it leaves; none for the kernel.
    std::size_t depth = 0;           ///< How many cleanups are pending there.
    ir::SiteId site = 0;

    bool operator==(const Target&) const = default;
  };

  /// The rest of an object's scope is a block, after which the object is destroyed and jumps go on.
  struct Cleanup {
    Object object;
    ir::Scope block = 0;
    ir::Value route = ir::kNoValue;  ///< Which of the jumps left the block, counted from 1.
    llvm::SmallVector<Target, 2> passing;
  };

  struct FullExpression {
    std::size_t start = 0;  ///< In the code.
    std::size_t branchDepth = 0;
    llvm::SmallVector<std::pair<Object, clang::SourceRange>, 0> temporaries;
    llvm::SmallVector<Object, 0> extended;  ///< The temporaries that live as long as a variable.
  };

  /// A function that an indirect call may go to.
  struct Candidate {
    const clang::FunctionDecl* function;
    ir::Value matches;
    ir::Value self;
  };

  /// One inlined call.
  struct Activation {
    const clang::FunctionDecl* function = nullptr;
    const Call* call = nullptr;
    llvm::SmallDenseMap<const clang::ValueDecl*, Binding, 8> variables{0};
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures{0};
    llvm::SmallDenseMap<const clang::LabelDecl*, Target, 2> labels{0};
    ir::Value closure = ir::kNoValue;
    ir::Value self = ir::kNoValue;
    ir::Value result = ir::kNoValue;
    ir::Scope body = 0;
    llvm::SmallVector<Target, 2> breaks;
    llvm::SmallVector<Target, 2> continues;
    llvm::SmallVector<Cleanup, 0> cleanups;
    FullExpression* expression = nullptr;
    llvm::SmallVector<Object, 0> extended;  ///< By the declaration at hand.
    Activation* caller = nullptr;
  };

  // variables.cpp
  void findAddressed(const clang::FunctionDecl& function);
  void declare(const clang::VarDecl& variable);
  void define(const clang::VarDecl& variable);
  [[nodiscard]] bool isResult(const clang::VarDecl& variable) const;
  void bind(const clang::VarDecl& variable, ir::Value value);
  Place variablePlace(const clang::ValueDecl& declaration, clang::SourceRange range);
  ir::Value boundValue(const clang::ValueDecl& declaration);
  ir::Value sharedAddress(const clang::VarDecl& variable);
  ir::Value nameView(const clang::ValueDecl& declaration, ir::Value pointer);
  ir::Value label(const clang::VarDecl& reference, ir::Value address);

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
  Place materialize(const clang::Expr& prvalue, bool extended);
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
  [[nodiscard]] bool isWide(clang::QualType type) const;
  ir::Value wideBinary(const clang::BinaryOperator& operation);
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
  void copyElements(ir::Value address, const clang::ArrayInitLoopExpr& elements);
  void initializeMember(ir::Value object, const clang::FieldDecl& field, const clang::Expr& initializer);
  void initializeList(ir::Value address, clang::QualType type, llvm::ArrayRef<clang::Expr*> items,
                      const clang::FieldDecl* unionMember, const clang::Expr* filler);
  void eachOffset(ir::Value bytes, clang::QualType element, llvm::function_ref<void(ir::Value)> body);
  void initializeArray(ir::Value address, ir::Value bytes, clang::QualType element,
                       llvm::ArrayRef<clang::Expr*> items, const clang::Expr* filler);
  void construct(ir::Value address, ir::Value bytes, const clang::CXXConstructExpr& construction);
  void runInitializers(const clang::CXXConstructorDecl& constructor);
  void zero(ir::Value address, clang::QualType type, clang::SourceRange range);
  ir::Value allocate(const clang::CXXNewExpr& allocation);
  ir::Value storageFor(const clang::CXXNewExpr& allocation, ir::Value bytes);
  void release(const clang::CXXDeleteExpr& deletion);

  // cleanups.cpp
  [[nodiscard]] bool needsDestruction(clang::QualType type) const;
  void destroy(ir::Value address, clang::QualType type, clang::SourceRange range);
  void destroy(const Object& object, clang::SourceRange range);
  void destroyParts(ir::Value object, const clang::CXXRecordDecl& record, clang::SourceRange range);
  void destroyAtEndOfScope(const Object& object);
  void inScope(clang::SourceLocation end, llvm::function_ref<void()> body);
  [[nodiscard]] Target targetAfter(ir::Scope scope) const;
  void jump(const Target& target);
  void fullExpression(llvm::function_ref<void()> body);
  void noteTemporary(ir::Value address, const clang::Expr& source, bool extended);

  // calls.cpp
  ir::Value call(const clang::CallExpr& expression, ir::Value destination = ir::kNoValue);
  Call::Argument argument(const clang::Expr& expression);
  ir::Value objectOf(const clang::CallExpr& expression);
  void assumeUnchecked(const clang::CallExpr& assertion);
  ir::Value invokeBody(const Call& call);
  [[nodiscard]] bool shouldInline(const clang::FunctionDecl& callee);
  ir::Value inlineCall(const Call& call);
  Call::Argument parameter(const clang::ParmVarDecl& declaration);

  // indirect_calls.cpp
  ir::Value classAddress(const clang::CXXRecordDecl& record);
  void markClass(ir::Value object, const clang::CXXRecordDecl& part, const clang::CXXRecordDecl& whole,
                 clang::SourceRange range);
  ir::Value callVirtual(const Call& call);
  ir::Value callPointer(const Call& call, ir::Value pointer, clang::QualType type);
  ir::Value callOneOf(Call call, llvm::ArrayRef<Candidate> candidates, ir::UnknownKind choice,
                      ir::Value pointer);

  // unknown_calls.cpp
  [[nodiscard]] const ir::Variable* variableAt(ir::Value address) const;
  llvm::SmallVector<ir::Value> operandsOf(const Call& call);
  void overwrite(ir::Value address, clang::QualType type, const Call& call, ir::UnknownKind kind,
                 llvm::StringRef name, llvm::ArrayRef<ir::Value> operands);
  void clobber(ir::Value address, std::int64_t bytes, const Call& call);
  void clobberPointees(ir::Value object, clang::QualType type, const Call& call);
  ir::Value callUnknownOnDevice(const Call& call, const std::string& name);
  ir::Value callUnknownOnHost(const Call& call, const std::string& name);

  // statements.cpp
  void statement(const clang::Stmt* source, bool inBraces = false);
  void substatement(const clang::Stmt* source);
  ir::Value test(const clang::Expr& expression);
  void dispatch(const clang::Stmt& source);
  void compound(const clang::CompoundStmt& block,
                llvm::function_ref<void(const clang::Expr&)> last = nullptr);
  void sequence(const clang::CompoundStmt& block, std::size_t first, clang::SourceLocation done,
                llvm::function_ref<void(const clang::Expr&)> last);
  [[nodiscard]] bool opensCleanup(const clang::Stmt* source) const;
  void anyLoop(const clang::Stmt& source);
  void attempt(const clang::CXXTryStmt& source);
  void branch(const clang::IfStmt& source);
  void loop(const clang::Stmt& source, const clang::Stmt* declaration, const clang::Expr* guard,
            llvm::function_ref<void()> body, const clang::Expr* step);
  void switchOn(const clang::SwitchStmt& source);
  void returnFrom(const clang::ReturnStmt& source);
  void yield(const clang::Expr& result, const clang::ReturnStmt& source);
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
  bool losesJump_ = false;  ///< Of host code, which has no Opaque to say so.
  llvm::DenseMap<const clang::Decl*, ir::Value> objects_;
  llvm::DenseMap<ir::Value, const clang::FunctionDecl*> functionsByAddress_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, ir::Value> opaqueValues_;
  ir::Value copiedElement_ = ir::kNoValue;  ///< Its index, while an array is copied.
  llvm::DenseMap<std::pair<const clang::Decl*, std::uint32_t>, std::uint32_t> views_;  ///< By name and frame.
  std::vector<unsigned> claimedErrors_;
  const clang::Stmt* statement_ = nullptr;
  const clang::Stmt* lastStatement_ = nullptr;  ///< Of the root.
};

/// The grid, the block, the size or the stream between a launch's chevrons; null if it has no such operand.
const clang::Expr* configurationOperand(const clang::CUDAKernelCallExpr& launch, unsigned position);

/// Looks through nodes that only wrap their operand.
const clang::Expr& unwrap(const clang::Expr& expression);

}  // namespace smemlint::lower
