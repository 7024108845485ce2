#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include "origins.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/builder.h"
#include "smemlint/ir/limits.h"
#include "smemlint/ir/unit.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/model/parse_options.h"
#include "types.h"

namespace smemlint::lower {

using ir::kNoValue;
using ir::LedgerKind;
using ir::Op;
using ir::Type;
using ir::UnknownKind;
using ir::Value;

/// How device and host lowering differ. Device code is lowered exactly or flagged as unknown; host code
/// matters only for its launches.
struct HostDeviceTraits {
  bool hasThreads = false;  ///< The code runs in many threads, with shared memory and inline PTX.
  bool marksGaps = false;   ///< Unsupported code emits an Opaque instruction (unknown effects).
  /// Library calls and indirect calls are inlined too.
  bool inlinesEverything = false;
  bool followsLaunches = false;  ///< Kernel launches and their set-up calls are lowered to IR.
  bool hasExceptions = false;
  /// Results of unknown code count as program inputs, for which the analysis may pick any value.
  bool unknownsAreInputs = false;
};

inline constexpr HostDeviceTraits kDeviceSide{
    .hasThreads = true, .marksGaps = true, .inlinesEverything = true};
inline constexpr HostDeviceTraits kHostSide{
    .followsLaunches = true, .hasExceptions = true, .unknownsAreInputs = true};

/// State shared by all programs lowered from one file.
struct FileContext {
  FileContext(const ParsedFile& parsed, const ParseOptions& options)
      : ast(parsed.context),
        sources(ast, options.origins),
        ownership(ast),
        types(ast, ownership),
        graph(parsed, sources),
        target(Architecture::named(options.target())),
        limits(options.limits) {}

  std::uint32_t kernelId(const FunctionDecl& kernel) {
    std::uint32_t& id = kernelIds[kernel.getCanonicalDecl()];
    if (id == 0) id = ++lastKernelId;
    return id;
  }

  ASTContext& ast;
  SourceMap sources;
  LibraryDetector ownership;
  TypeLowering types;
  CallGraph graph;
  Architecture target;
  LoweringLimits limits;
  llvm::DenseMap<const FunctionDecl*, std::uint32_t> kernelIds;
  std::uint32_t lastKernelId = 0;
  /// A function of another file whose calls are lowered as launches, to show their arguments.
  const FunctionDecl* watched = nullptr;
  /// The variables, of the functions in `scanned`, that may be assigned or have their address taken.
  llvm::DenseSet<const ValueDecl*> addressed;
  llvm::DenseSet<const FunctionDecl*> scanned;
};

/// A call whose operands have been evaluated.
struct Call {
  struct Argument {
    Value value = kNoValue;  ///< The address, for a reference or an aggregate.
    QualType type;           ///< A reference type if passed by reference.
    const Expr* source = nullptr;
  };

  const FunctionDecl* callee = nullptr;
  SourceRange range;
  Value self = kNoValue;
  SmallVector<Argument, 4> args;
  QualType resultType;
  Value destination = kNoValue;  ///< Where an aggregate result goes.
};

/// Where an lvalue lives.
struct LvalueLocation {
  Value address = kNoValue;
  const FieldDecl* bitField = nullptr;
  Value justStored = kNoValue;  ///< The value just written; saves a load in `a = b = c`.
};

/// A local variable's value if it is only ever read, else its address.
struct VariableBinding {
  Value value = kNoValue;
  bool isAddress = false;
};

/// An object whose destructor is yet to run.
struct LiveObject {
  Value address = kNoValue;
  QualType type;
  Value alive = kNoValue;  ///< A run-time flag, if the object may not exist.
};

struct JumpTarget {
  std::optional<ir::Scope> scope;  ///< The scope that the jump leaves; none to exit the kernel.
  std::size_t depth = 0;           ///< The number of cleanups pending at the target.
  ir::SiteId site = 0;

  bool operator==(const JumpTarget&) const = default;
};

/// A pending destructor call. The rest of the object's scope is an IR block; jumps out of the scope leave the
/// block, run the destructor, then continue to their targets.
struct Cleanup {
  LiveObject object;
  ir::Scope block = 0;
  Value route = kNoValue;  ///< The 1-based index in `passing` of the jump taken, or 0.
  SmallVector<JumpTarget, 2> passing;
};

struct FullExpression {
  std::size_t start = 0;  ///< The index of the expression's first instruction.
  std::size_t branchDepth = 0;
  SmallVector<std::pair<LiveObject, SourceRange>, 0> temporaries;
  SmallVector<LiveObject, 0> extended;  ///< The temporaries that live as long as a variable.
};

struct CallTarget {
  const FunctionDecl* function;
  Value matches;
  Value self;
};

struct InlinedCall {
  const FunctionDecl* function = nullptr;
  const Call* call = nullptr;
  llvm::SmallDenseMap<const ValueDecl*, VariableBinding, 8> variables{0};
  llvm::DenseMap<const ValueDecl*, FieldDecl*> captures{0};
  llvm::SmallDenseMap<const LabelDecl*, JumpTarget, 2> labels{0};
  Value closure = kNoValue;
  Value self = kNoValue;
  Value result = kNoValue;
  ir::Scope body = 0;
  SmallVector<JumpTarget, 2> breaks;
  SmallVector<JumpTarget, 2> continues;
  SmallVector<Cleanup, 0> cleanups;
  FullExpression* expression = nullptr;
  SmallVector<LiveObject, 0> extended;  ///< Temporaries whose lifetime the current declaration extends.
  InlinedCall* caller = nullptr;
};

struct LoweringState {
  LocationTracker origins;
  InlinedCall* active = nullptr;                  ///< The innermost inlined call.
  std::string refusal;                            ///< Which limit the program has exceeded, if any.
  bool losesJump = false;                         ///< A host jump could not be lowered and was dropped.
  llvm::DenseMap<const Decl*, Value> objects{0};  ///< The addresses of static objects.
  llvm::DenseMap<Value, const FunctionDecl*> functionsByAddress{0};
  llvm::DenseMap<const OpaqueValueExpr*, Value> opaqueValues{0};
  Value copiedElement = kNoValue;       ///< The current index, while an array is copied.
  std::vector<unsigned> claimedErrors;  ///< Compile errors already lowered as unknown effects.
  const Stmt* statement = nullptr;
  const Stmt* lastStatement = nullptr;  ///< The root function's last statement.
};

}  // namespace smemlint::lower
