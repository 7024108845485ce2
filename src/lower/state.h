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

/// What the parts of a lowering share.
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

/// The lowering of one function, as far as it has come.
struct LoweringState {
  Origins origins;
  Activation* active = nullptr;  ///< The innermost inlined call.
  std::string refusal;           ///< Which limit the program has passed, if any.
  bool losesJump = false;        ///< A jump was dropped, on a side that does not mark gaps.
  llvm::DenseMap<const clang::Decl*, ir::Value> objects{0};  ///< The addresses of those with static storage.
  llvm::DenseMap<ir::Value, const clang::FunctionDecl*> functionsByAddress{0};
  llvm::DenseMap<const clang::OpaqueValueExpr*, ir::Value> opaqueValues{0};
  ir::Value copiedElement = ir::kNoValue;  ///< Its index, while an array is copied.
  std::vector<unsigned> claimedErrors;     ///< The compile errors that an Opaque already stands for.
  const clang::Stmt* statement = nullptr;
  const clang::Stmt* lastStatement = nullptr;  ///< Of the root function.
};

}  // namespace smemlint::lower
