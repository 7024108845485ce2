#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "smemlint/facts/hazard_kind.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/ir/barrier_fault.h"
#include "smemlint/ir/dim3.h"
#include "smemlint/ir/unit.h"

/// What the engines found out about one kernel, as plain data for the rules.
namespace smemlint::facts {

enum class Certainty : std::uint8_t {
  Guessed,  ///< Goes away under other ordinary values, or rests on code that was not understood.
  Assumed,  ///< Rests on an ordinary assumption, or on buffers holding varied data.
  Certain,  ///< Follows from the source alone.
};

/// A reason not to be certain of a hazard.
struct Doubt {
  std::string_view name;
  Certainty limit;
  std::string_view reason;
  std::string_view remedy;  ///< What would settle it.
};

inline Certainty certaintyUnder(const Doubt* doubt) {
  return doubt != nullptr ? doubt->limit : Certainty::Certain;
}

inline constexpr std::uint32_t kNoView = UINT32_MAX;

/// One thread at one place, and for an access the first byte that matters.
struct Event {
  using Action = ir::Action;
  /// What `object` is the index of.
  enum class Memory : std::uint8_t { Shared, Parameter, Variable, Unnamed };

  ir::SiteId site = 0;
  Action action = Action::Control;
  std::uint32_t thread = 0;
  std::uint32_t block =
      0;  ///< Of the thread: its rank in the cluster, or an index into LaunchDescription::blocks.
  Memory memory = Memory::Shared;
  std::uint32_t object = 0;
  std::uint32_t owner = 0;  ///< The block whose memory it is.
  std::int64_t offset = 0;
  std::uint32_t view = kNoView;  ///< The name through which the dynamic buffer was reached.
  std::int64_t viewOffset = 0;
  std::uint32_t name = kNoView;  ///< The view by which the user knows the element.
  std::int64_t nameOffset = 0;
};

/// The run in which something was seen.
struct LaunchDescription {
  Dim3 block;
  bool blockAssumed = false;
  bool severalBlocks = false;  ///< The run had a whole cluster, or a part of the grid.
  std::vector<Dim3> blocks;    ///< That part.
  Dim3 blockIndex{0, 0, 0};
  Location launch;       ///< Invalid if none is in sight.
  Location launchCall;   ///< The innermost place on the way there that is not in a library.
  std::string launcher;  ///< The function that holds the launch.
  Location size;         ///< The launch's third argument, if it has one.
  std::string sizeText;
  std::optional<std::uint64_t> dynamicBytes;
  std::vector<std::string> values;  ///< The assumed inputs that matter, as in `n = 1000`.
};

class Witness;

struct Hazard {
  using Kind = HazardKind;

  /// What two accesses to global memory lack.
  enum class Lack : std::uint8_t {
    Order,
    Release,  ///< A signal passes between the threads, with no fence before it.
    Acquire,  ///< It has one before it, but none after.
    Scope,    ///< Both are atomic, but not for each other's thread.
  };

  Kind kind = Kind::Race;
  Event first;
  Event second;
  ir::SiteId cause = 0;  ///< The branch that separated the threads, or the read that needed a lost value.
  std::uint64_t extent = 0;
  bool withinWarp = false;  ///< Race: every pair of threads lay in one warp. Divergence: no warp was split.
  bool pending = false;     ///< Race: `first` is an asynchronous operation that had not been waited for.
  bool update = false;      ///< Race: two threads each read an element and then write it.
  bool byData = false;      ///< Needs buffers whose elements differ.
  Lack lack = Lack::Order;
  std::uint32_t mask = 0;
  std::uint32_t lanes = 0;
  ir::BarrierFault fault;
  const Doubt* doubt = nullptr;
  LaunchDescription launchInfo;
  std::shared_ptr<const Witness> witness;

  [[nodiscard]] Certainty certainty() const { return certaintyUnder(doubt); }
  [[nodiscard]] bool has(HazardTrait trait) const { return (traitsOf(kind).flags & trait) != 0; }
  [[nodiscard]] bool isGlobal() const { return has(kOnGlobalMemory); }
  [[nodiscard]] bool hasSecondThread() const { return second.site != 0 || has(kAlwaysTwoThreads); }
  [[nodiscard]] bool lacksTeam() const { return has(kLacksTeam); }
  [[nodiscard]] bool isAboutMask() const { return has(kAboutMask); }
  [[nodiscard]] bool contradictsProof() const { return has(kContradictsProof); }
};

struct LaunchFact {
  LaunchDescription launchInfo;
  bool sizeKnown = false;  ///< The dynamic bytes rest on no assumed value.
};

struct Profile;

struct KernelFacts {
  const ir::Kernel& kernel;
  Architecture target;
  const Doubt* sizeDoubt = nullptr;  ///< About the sizes of its shared variables.

  const Doubt* codeDoubt = nullptr;  ///< About whether this is the code that runs.
  std::vector<Hazard> hazards;
  std::vector<LaunchFact> launches;
  /// The limits on dynamic shared memory that host code asks for. Nothing if it may ask for any.
  std::optional<std::set<std::uint64_t>> optIns;
  std::vector<LaunchDescription> triedLaunches;  ///< One for each block shape that was tried.

  std::set<std::uint32_t> accessedObjects;  ///< By some instruction.
  std::set<std::uint32_t> readObjects;
  std::set<std::uint32_t> reachedObjects;                          ///< In some run.
  std::set<std::pair<std::uint32_t, std::uint32_t>> liveTogether;  ///< The lower index comes first.
  std::set<std::uint32_t> splitStatements;      ///< Entered by only a part of the block in some run.
  std::set<std::uint32_t> splitWarpStatements;  ///< Likewise, by only a part of a warp.
  std::set<std::uint32_t> coordinators;  ///< The frames whose call both uses shared memory and synchronises.
  bool shapesKnown = false;              ///< Every launch was run, and states its shape.
  bool usesShared = false;               ///< Or a barrier.
  bool usesMasks = false;
  std::shared_ptr<const Profile> profile;  ///< Null unless it was asked for and the kernel was run.

  ir::Ledger ledger;
  unsigned runs = 0;
  bool cutShort = false;   ///< Some run used up its steps or came to a standstill.
  bool allReached = true;  ///< Every shared access and barrier, each in some run.

  [[nodiscard]] bool needsProof() const { return usesShared || usesMasks; }
  [[nodiscard]] bool hasGaps() const { return ledger.has(ir::Effect::Skips); }
  [[nodiscard]] const ir::Program& program() const { return kernel.program; }
  [[nodiscard]] const ir::Site& site(ir::SiteId id) const { return kernel.program.sites[id]; }
  /// The innermost frame of the user's that leads to a site. In a library's kernel there may be none; then it
  /// is the innermost coordinator.
  [[nodiscard]] std::uint32_t frameOf(ir::SiteId id) const;
  /// Where to show a site: at its place in that frame.
  [[nodiscard]] const Location& place(ir::SiteId id) const;
};

}  // namespace smemlint::facts
