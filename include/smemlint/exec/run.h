#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <optional>

#include "smemlint/exec/plan.h"
#include "smemlint/exec/taint.h"
#include "smemlint/exec/thread_layout.h"
#include "smemlint/exec/views.h"
#include "smemlint/ir/dim3.h"

namespace smemlint::exec {

/// What host code has copied to the device; a byte is empty if unknown.
using Bytes = std::vector<std::optional<TaintedValue>>;
using Constants = std::map<std::string, std::shared_ptr<const Bytes>>;

/// A launch as host code made it, or as it is assumed.
struct Launch {
  std::array<TaintedValue, 3> grid{{{1}, {1}, {1}}};
  std::array<TaintedValue, 3> block{{{1}, {1}, {1}}};
  std::array<TaintedValue, 3> cluster{{{1}, {1}, {1}}};
  std::optional<TaintedValue> dynamicBytes;
  std::vector<TaintedValue> arguments;  ///< Empty if the arguments are unknown.
  std::vector<ir::Type> argumentTypes;
  Constants constants;
  /// The contents from each argument's address on, by index into `arguments`.
  std::map<std::uint32_t, std::shared_ptr<const Bytes>> buffers;
  std::vector<Dim3> blocks;  ///< The blocks to run together; empty for one block or cluster.

  static Dim3 extents(const std::array<TaintedValue, 3>& words) {
    return {static_cast<std::uint32_t>(words[0].bits), static_cast<std::uint32_t>(words[1].bits),
            static_cast<std::uint32_t>(words[2].bits)};
  }

  [[nodiscard]] Dim3 shape() const { return extents(block); }
  [[nodiscard]] Taint shapeTaint() const { return block[0].taint | block[1].taint | block[2].taint; }
  [[nodiscard]] Dim3 clusterShape() const { return extents(cluster); }
  [[nodiscard]] Taint clusterTaint() const { return cluster[0].taint | cluster[1].taint | cluster[2].taint; }

  [[nodiscard]] Dim3 gridShape() const { return extents(grid); }
  [[nodiscard]] Taint gridTaint() const { return grid[0].taint | grid[1].taint | grid[2].taint; }

  [[nodiscard]] Taint taint() const {
    Taint all = shapeTaint() | clusterTaint() | gridTaint() | dynamicBytes.value_or(TaintedValue{}).taint;
    for (const TaintedValue& word : arguments) all |= word.taint;
    return all;
  }
};

/// A branch condition that had the wrong value.
struct FailedPrecondition {
  Pc where = ir::kNoPc;
  double distance = 0;  ///< How far the condition was from the wanted value; 0 on success.
  Taint taint = 0;
  Thread thread = 0;
  bool bounds = false;  ///< The failure is an out-of-bounds access.
  llvm::SmallVector<std::pair<std::int64_t, std::int64_t>, 2> comparisons;
};

/// A branch direction to reach, in the given loop iteration or later.
struct BranchGoal {
  Pc branch = ir::kNoPc;
  bool taken = true;
  std::uint32_t iteration = 0;

  auto operator<=>(const BranchGoal&) const = default;
};

/// What a run saw at one instruction.
struct InstrCoverage {
  std::uint32_t threads = 0;     ///< The most threads that ran it together.
  std::uint32_t iterations = 0;  ///< A loop's highest trip count.
  BranchGoal stay;               ///< The branch direction that would have continued a loop.
  std::array<bool, 2> ways{};    ///< Whether a branch went the false way, and the true way.
  std::array<Thread, 2> ends{};  ///< The first and last thread at a branch.
  std::uint64_t splitAt = 0;     ///< The step at which a branch last diverged.
  bool splitWarp = false;        ///< A branch diverged within a warp.
  bool wentOutOfBounds = false;  ///< Data put an access out of bounds.
  Taint taint = 0;               ///< The taint of the condition or address.
  std::uint64_t inputKey = 0;    ///< The first input that the instruction read, if any.
};

/// InstrCoverage by pc. Instructions that record none share one entry, to keep the table small.
class CoverageTable {
 public:
  CoverageTable() = default;
  explicit CoverageTable(const ExecutionPlan& plan)
      : slots_(plan.coverageSlots), entries_(plan.coverageSize) {}

  InstrCoverage& operator[](Pc pc) { return entries_[(*slots_)[pc]]; }
  const InstrCoverage& operator[](Pc pc) const { return entries_[(*slots_)[pc]]; }

 private:
  std::shared_ptr<const std::vector<std::uint32_t>> slots_;
  std::vector<InstrCoverage> entries_;
};

/// Where a run departed from what the GPU would do.
enum class CutoffReason : std::uint8_t {
  OutOfSteps,
  EndlessLoop,
  Standstill,
  UnknownJump,
  ShortenedLoop,
  AbandonedWait,   ///< Waiting threads were released from a wait that could not end.
  UnknownBarrier,  ///< An mbarrier was used with no initialisation in the run.
  UnknownExtent,   ///< The size of an asynchronous access was unknown.
  AbsentPeer,      ///< A thread accessed a block that the run lacks.
};

/// Why another thread schedule could give the run a different outcome.
enum class ScheduleDependence : std::uint8_t {
  Atomic,      ///< An atomic's result depends on which thread comes first.
  Exchange,    ///< A warp exchange ran while lanes of its mask were elsewhere.
  Test,        ///< The result of an mbarrier test is used.
  EarlyWait,   ///< An mbarrier wait may pass on an earlier phase.
  LateWait,    ///< An mbarrier wait may start after the next phase ends.
  StrayBytes,  ///< A copy's bytes may count for another mbarrier phase.
  Undefined,   ///< PTX leaves the behaviour undefined.
  Unfinished,  ///< The block may exit before an asynchronous operation ends.
  WeakOrder,   ///< The run assumed an order that PTX does not guarantee.
};

struct Run {
  CoverageTable coverage;
  /// Preconditions that failed, and accesses that assumed values put out of bounds.
  std::vector<FailedPrecondition> violations;
  std::set<Taint> guards;  ///< The taints of the preconditions, which relate their inputs.
  FailedPrecondition goal{.distance = 1e300};
  std::vector<Launch> launches;
  std::set<std::pair<CutoffReason, Pc>> cutoffs;
  std::optional<std::pair<ScheduleDependence, Pc>> chance;  ///< The first dependence found.
  DynamicBufferViews views;
  Dim3 blockIndex{0, 0, 0};
  Taint conditionTaint = 0;  ///< The taints of all branch conditions so far.
  Taint used = 0;            ///< The taints of all conditions and shared addresses.
  std::uint64_t work = 0;    ///< The steps taken, averaged over the blocks.
  bool finished = false;
  bool onTrack = true;              ///< No barrier fault or missing block has occurred.
  bool cutShort = false;            ///< The run stopped early, for a reason in `cutoffs`.
  bool dataBrokeAssertion = false;  ///< Sampled buffer contents failed an assertion.

  /// The taint of an instruction's path condition.
  [[nodiscard]] Taint controlTaint(const ExecutionPlan& plan, Pc pc) const {
    Taint taint = 0;
    for (const Pc branch : plan.controllers(pc)) taint |= coverage[branch].taint;
    return taint;
  }
};

}  // namespace smemlint::exec
