#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "smemlint/facts/doubts.h"
#include "smemlint/facts/hazard_kind.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/barrier_fault.h"
#include "smemlint/ir/dim3.h"
#include "smemlint/ir/unit.h"

/// The analysis results for one kernel, as input for the rules.
namespace smemlint::facts {

inline constexpr std::uint32_t kNoView = UINT32_MAX;

/// One thread's action at one instruction; for an access, also the first byte involved.
struct Event {
  using Action = ir::Action;
  /// The table that `object` indexes.
  enum class Memory : std::uint8_t { Shared, Parameter, Variable, Unnamed };

  ir::SiteId site = 0;
  Action action = Action::Control;
  std::uint32_t thread = 0;
  std::uint32_t block = 0;  ///< The thread's cluster rank, or an index into LaunchDescription::blocks.
  Memory memory = Memory::Shared;
  std::uint32_t object = 0;
  std::uint32_t owner = 0;  ///< The block that owns the memory.
  std::int64_t offset = 0;
  /// The named array or pointer (Program::views) used to access dynamic shared memory.
  std::uint32_t view = kNoView;
  std::int64_t viewOffset = 0;
  std::uint32_t name = kNoView;  ///< The entry of Program::views that names the element in messages.
  std::int64_t nameOffset = 0;
};

struct LaunchDescription {
  Dim3 block;
  bool blockAssumed = false;
  bool blockMatters = false;   ///< The block is assumed, and the hazard may need it.
  bool severalBlocks = false;  ///< The run had a whole cluster, or a part of the grid.
  std::vector<Dim3> blocks;    ///< The blocks that ran, in a partial run of a grid.
  Dim3 blockIndex{0, 0, 0};
  Location launch;       ///< The launch statement; invalid if none was found.
  Location launchCall;   ///< The innermost non-library call that leads to the launch.
  Location caller;       ///< The call in another file that gives the launcher its arguments.
  std::string launcher;  ///< The function that holds the launch.
  Location size;         ///< The launch's third argument, if it has one.
  std::string sizeText;
  std::optional<std::uint64_t> dynamicBytes;
  std::vector<std::string> values;  ///< The assumed inputs that matter, as in `n = 1000`.
};

class Witness;

struct Hazard {
  using Kind = HazardKind;

  /// The synchronisation missing between two global accesses.
  enum class MissingSync : std::uint8_t {
    Order,
    Release,  ///< A signal passes between the threads, with no fence before it.
    Acquire,  ///< A signal passes with a fence before it, but none after.
    Scope,    ///< Both are atomic, but not for each other's thread.
  };

  Kind kind = Kind::Race;
  Event first;
  Event second;
  ir::SiteId cause = 0;  ///< The divergent branch, the read that needed the overwritten value, or the abort.
  std::uint64_t extent = 0;
  bool withinWarp = false;  ///< Race: every pair of threads lay in one warp. Divergence: no warp was split.
  bool pending = false;     ///< Race: `first` is an asynchronous operation that had not been waited for.
  bool update = false;      ///< Race: two threads each read an element and then write it.
  bool byData = false;      ///< Occurs only if the input buffers' elements are not all equal.
  MissingSync lack = MissingSync::Order;
  std::uint32_t mask = 0;
  std::uint32_t lanes = 0;
  ir::BarrierFault fault;
  Doubts doubts;
  LaunchDescription launchInfo;
  std::shared_ptr<const Witness> witness;

  [[nodiscard]] Certainty certainty() const { return doubts.certainty(); }
  [[nodiscard]] bool isGuessed() const { return certainty() == Certainty::Guessed; }
  [[nodiscard]] bool has(HazardTrait trait) const { return (traitsOf(kind).flags & trait) != 0; }
  [[nodiscard]] bool isGlobal() const { return has(kOnGlobalMemory); }
  [[nodiscard]] bool hasSecondThread() const { return second.site != 0 || has(kAlwaysTwoThreads); }
  [[nodiscard]] bool lacksThreads() const { return has(kLacksThreads); }
  [[nodiscard]] bool isAboutMask() const { return has(kAboutMask); }
  [[nodiscard]] bool isOverrun() const { return kind == Kind::OutOfBounds || kind == Kind::BeyondLaunch; }
  [[nodiscard]] bool contradictsProof() const { return has(kContradictsProof); }
  /// Whether a proof rules this kind out. Unlike the others, an overrun may be due to a sample value.
  [[nodiscard]] bool isCoveredByProof() const { return contradictsProof() || isOverrun(); }
};

struct KnownLaunch {
  LaunchDescription launchInfo;
  bool sizeKnown = false;  ///< The dynamic size depends on no assumption.
};

struct AccessProfile;

struct KernelFacts {
  const ir::Kernel& kernel;
  Architecture target;
  Doubts codeDoubts;  ///< Why the analysed code may differ from the real build's.
  std::vector<Hazard> hazards;
  std::vector<KnownLaunch> launches;
  /// The dynamic shared memory limits that host code requests; nullopt if unknown.
  std::optional<std::set<std::uint64_t>> optIns;
  std::vector<LaunchDescription> triedLaunches;  ///< One launch per block shape tried.

  std::set<std::uint32_t> accessedObjects;
  std::set<std::uint32_t> readObjects;
  std::set<std::uint32_t> reachedObjects;  ///< Shared objects accessed in some run.
  /// Pairs of shared objects that are live at the same time, lower index first.
  std::set<std::pair<std::uint32_t, std::uint32_t>> liveTogether;
  std::set<std::uint32_t> splitStatements;      ///< Statements that only part of a block entered.
  std::set<std::uint32_t> splitWarpStatements;  ///< Statements that only part of a warp entered.
  std::set<std::uint32_t> syncingFrames;  ///< Inlined calls that both use shared memory and synchronise.
  bool shapesKnown = false;               ///< Every launch has a known block shape and was simulated.
  bool usesShared = false;                ///< Uses shared memory or a barrier.
  bool usesMasks = false;
  std::shared_ptr<const AccessProfile> profile;  ///< Null unless profiling was requested and the kernel ran.

  ir::Ledger ledger;
  unsigned runs = 0;
  bool cutShort = false;   ///< Some run ran out of steps or deadlocked.
  bool allReached = true;  ///< The runs covered every shared access and barrier.

  /// Why the shared variables' sizes may be wrong.
  [[nodiscard]] Doubts sizeDoubts() const {
    return kernel.templateArguments != ir::Kernel::TemplateArguments::Given ? Doubts(Doubt::GuessedSizes)
                                                                            : Doubts();
  }
  [[nodiscard]] bool needsProof() const { return usesShared || usesMasks; }
  [[nodiscard]] bool hasGaps() const { return ledger.has(ir::VerdictEffect::Skips); }
  [[nodiscard]] const ir::Program& program() const { return kernel.program; }
  [[nodiscard]] const ir::Site& site(ir::SiteId id) const { return kernel.program.sites[id]; }
  /// The innermost inlined call around a site that is user code and no thin wrapper of `asm` or, in a library
  /// kernel, in `syncingFrames`.
  [[nodiscard]] std::uint32_t frameOf(ir::SiteId id) const;
  /// The location at which to report a site: its call in frameOf(id).
  [[nodiscard]] const Location& place(ir::SiteId id) const;
  /// Like place(), but inside a wrapper of `asm` if that is the user's. Baselines know a race by these.
  [[nodiscard]] const Location& ownPlace(ir::SiteId id) const;
  [[nodiscard]] const Location& place(const Event& event) const { return place(event.site); }
  [[nodiscard]] std::uint32_t statementOf(const Event& event) const { return site(event.site).statement; }
};

}  // namespace smemlint::facts
