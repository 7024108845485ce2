#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "smemlint/exec/plan.h"
#include "smemlint/exec/taint.h"
#include "smemlint/exec/thread_layout.h"
#include "smemlint/exec/views.h"
#include "smemlint/ir/dim3.h"

/// What goes into a run and what comes out.
namespace smemlint::exec {

/// The bytes that the host has copied into constant memory, by symbol.
using Bytes = std::vector<std::optional<Word>>;
using Constants = std::map<std::string, std::shared_ptr<const Bytes>>;

/// A launch as host code made it, or as it is assumed.
struct Launch {
  std::array<Word, 3> grid{{{1}, {1}, {1}}};
  std::array<Word, 3> block{{{1}, {1}, {1}}};
  std::array<Word, 3> cluster{{{1}, {1}, {1}}};
  std::optional<Word> dynamicBytes;
  std::vector<Word> arguments;  ///< Empty if unknown.
  std::vector<ir::Type> argumentTypes;
  Constants constants;
  std::vector<Dim3> blocks;  ///< Those that are to run side by side, if not just one or one cluster.

  static Dim3 extents(const std::array<Word, 3>& words) {
    return {static_cast<std::uint32_t>(words[0].bits), static_cast<std::uint32_t>(words[1].bits),
            static_cast<std::uint32_t>(words[2].bits)};
  }

  [[nodiscard]] Dim3 shape() const { return extents(block); }
  [[nodiscard]] Taint shapeTaint() const { return block[0].taint | block[1].taint | block[2].taint; }
  [[nodiscard]] Dim3 clusterShape() const { return extents(cluster); }
  [[nodiscard]] Taint clusterTaint() const { return cluster[0].taint | cluster[1].taint | cluster[2].taint; }

  [[nodiscard]] Dim3 gridShape() const { return extents(grid); }
  [[nodiscard]] Taint gridTaint() const { return grid[0].taint | grid[1].taint | grid[2].taint; }

  /// Of all its operands.
  [[nodiscard]] Taint taint() const {
    Taint all = shapeTaint() | clusterTaint() | gridTaint() | dynamicBytes.value_or(Word{}).taint;
    for (const Word& word : arguments) all |= word.taint;
    return all;
  }
};

/// A condition that did not come out as wanted.
struct FailedPrecondition {
  Pc where = ir::kNoPc;
  double distance = 0;  ///< How far its operands are from doing so; 0 if it did.
  Taint taint = 0;
  Thread thread = 0;
  bool bounds = false;  ///< Not a condition but an access out of bounds.
  llvm::SmallVector<std::pair<std::int64_t, std::int64_t>, 2> comparisons;
};

/// A way out of a branch, to be taken in the given iteration of its loop or later.
struct Goal {
  Pc branch = ir::kNoPc;
  bool taken = true;
  std::uint32_t iteration = 0;

  auto operator<=>(const Goal&) const = default;
};

/// How control passed an instruction.
struct Coverage {
  std::uint32_t threads = 0;     ///< The most at once.
  std::uint32_t iterations = 0;  ///< Of a loop: the most in one go.
  Goal stay;                     ///< Of a loop: what would have kept it going when it last ended.
  std::array<bool, 2> ways{};    ///< Of a branch: whether it was found false, and true.
  std::array<Thread, 2> ends{};  ///< Of a branch: the first and the last thread that met it.
  std::uint64_t splitAt = 0;     ///< Of a branch: when it last sent threads both ways.
  bool splitWarp = false;        ///< Of a branch: whether it ever parted the lanes of a warp.
  bool wentOutOfBounds = false;  ///< Of an access: whether data ever put it out of bounds.
  Taint taint = 0;               ///< Of a condition or an address.
};

/// By instruction. A search makes thousands of short runs, so there is room only for those that can have any.
class CoverageTable {
 public:
  CoverageTable() = default;
  explicit CoverageTable(const ExecutionPlan& plan)
      : slots_(plan.coverageSlots), entries_(plan.coverageSize) {}

  Coverage& operator[](Pc pc) { return entries_[(*slots_)[pc]]; }
  const Coverage& operator[](Pc pc) const { return entries_[(*slots_)[pc]]; }

 private:
  std::shared_ptr<const std::vector<std::uint32_t>> slots_;
  std::vector<Coverage> entries_;
};

/// Where a run departed from what the GPU would do.
enum class Cutoff : std::uint8_t {
  OutOfSteps,
  EndlessLoop,
  Standstill,
  UnknownJump,
  ShortenedLoop,
  AbandonedWait,   ///< Threads were let go although those that they waited for never came.
  UnknownBarrier,  ///< An mbarrier that the run did not see initialised was passed.
  UnknownExtent,   ///< Of an asynchronous operation, only the first bytes were followed, or none.
  AbsentPeer,      ///< It used the memory of a block that the run does not have.
};

/// Where a run went one of several ways that timing chooses among. It then says nothing of the others.
enum class ScheduleDependence : std::uint8_t {
  Atomic,      ///< Its result depends on which thread comes first.
  Exchange,    ///< Lanes of the warp were elsewhere, and might not have been.
  Test,        ///< Of an mbarrier.
  EarlyWait,   ///< It may pass at the end of an earlier phase.
  LateWait,    ///< It may come after the end of the next phase.
  StrayBytes,  ///< They may count for another phase.
  Undefined,   ///< PTX does not say what this use does.
  Unfinished,  ///< The block may exit before the operation ends.
  WeakOrder,   ///< The run took as ordered what PTX leaves open.
};

struct Run {
  CoverageTable coverage;
  /// Preconditions that failed, and accesses that assumed values put out of bounds.
  std::vector<FailedPrecondition> violations;
  FailedPrecondition goal{.distance = 1e300};
  std::vector<Launch> launches;
  std::set<std::pair<Cutoff, Pc>> cutoffs;
  std::optional<std::pair<ScheduleDependence, Pc>> chance;  ///< The first.
  Views views;
  Dim3 blockIndex{0, 0, 0};
  Taint conditionTaint = 0;         ///< Of all conditions.
  Taint used = 0;                   ///< Of all conditions and shared addresses.
  std::uint64_t work = 0;           ///< For a cluster, that of an average block.
  bool finished = false;            ///< Every thread has left the kernel.
  bool onTrack = true;              ///< No barrier has had a fault, or missed a thread that the run lacks.
  bool cutShort = false;            ///< A cutoff ended it.
  bool dataBrokeAssertion = false;  ///< The made-up buffer contents are not ones that the kernel accepts.

  /// Of the branches that decide whether an instruction runs.
  [[nodiscard]] Taint controlTaint(const ExecutionPlan& plan, Pc pc) const {
    Taint taint = 0;
    for (const Pc branch : plan.controllers(pc)) taint |= coverage[branch].taint;
    return taint;
  }
};

}  // namespace smemlint::exec
