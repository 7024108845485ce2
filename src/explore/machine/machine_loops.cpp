#include <cmath>

#include "machine.h"
#include "smemlint/ir/evaluate.h"

/// A long loop is run at its start and at its end, and its counters are carried across the middle.
namespace smemlint::explore {
namespace {

/// A loop is long once it has taken this share of the run's budget.
constexpr std::uint64_t kLongLoopShare = 64;
/// One that cannot be shortened ends the run at this share, if it has repeated many times.
constexpr std::uint64_t kEndlessLoopShare = 12;
constexpr std::uint32_t kManyIterations = 80;
constexpr std::size_t kSnapshots = 3;
constexpr std::int64_t kFinalIterations = 2;
/// A multiple of the usual numbers of buffers in a ring.
constexpr std::int64_t kRingPeriod = 60;

}  // namespace

void Machine::repeat(Pc loop) {
  pc_ = loop;
  LoopState& state = loops_[loop];
  run_.coverage[loop].iterations = std::max(run_.coverage[loop].iterations, ++state.iteration);
  const std::uint64_t work = run_.work - state.workAtStart;
  if (work < options_.budget / kLongLoopShare / options_.haste) return;
  if (state.iteration > kManyIterations && work > options_.budget / kEndlessLoopShare) return stop(true);
  const Plan::Loop& info = plan_.loop(loop);
  // Its partner in a handshake would not skip along.
  if (info.handshakes || !waiting_.empty()) return;

  if (state.snapshots.empty()) ++watchedLoops_;
  state.snapshots.push_back(snapshot(info));
  if (state.snapshots.size() < kSnapshots) return;
  if (skipIterations(loop, state.snapshots)) state.workAtStart = run_.work;
  state.snapshots.clear();
  --watchedLoops_;
}

Machine::Snapshot Machine::snapshot(const Plan::Loop& loop) const {
  Snapshot result;
  for (const Plan::Carried& carried : loop.carried) {
    std::vector<std::int64_t>& values = result.carried.emplace_back();
    for (const Thread thread : threads_) values.push_back(operand(carried.value)[thread]);
  }
  for (const Pc exit : loop.exits) result.distances.push_back(exitDistances_.lookup(exit));
  return result;
}

bool Machine::skipIterations(Pc loop, const std::vector<Snapshot>& snapshots) {
  const Plan::Loop& info = plan_.loop(loop);
  const Snapshot& first = snapshots[0];
  const Snapshot& second = snapshots[1];
  const Snapshot& third = snapshots[2];
  double remaining = INFINITY;
  for (const auto [position, exit] : llvm::enumerate(info.exits)) {
    const double progress = second.distances[position] - third.distances[position];
    if (progress > 0 && (run_.coverage[exit].taint & kThreadData) == 0)
      remaining = std::min(remaining, third.distances[position] / progress - 1);
  }
  if (remaining > 1e15 || info.carried.empty() || first.carried[0].size() != threads_.size()) return false;

  std::int64_t period = 2;
  std::vector<std::size_t> counters;
  for (const auto [position, carried] : llvm::enumerate(info.carried)) {
    const bool isData =
        isFloat(plan_.values[carried.value].type) || (columns_[carried.value].taint & kThreadData) != 0;
    if (first.carried[position] == third.carried[position] || (isData && !carried.additive)) continue;
    if (carried.additive)
      counters.push_back(position);
    else
      period = kRingPeriod;
  }
  const std::int64_t skipped = (static_cast<std::int64_t>(remaining) - kFinalIterations) / period * period;
  if (skipped <= 0 || counters.empty()) return false;

  for (const std::size_t position : counters) {
    const ir::Value counter = info.carried[position].value;
    const ir::Type type = plan_.values[counter].type;
    const std::int64_t times = ir::convert(type, ir::Type::I64, skipped / 2);
    for (const auto [lane, thread] : llvm::enumerate(threads_)) {
      const std::int64_t now = third.carried[position][lane];
      const std::int64_t twoSteps = ir::evaluateBinary(ir::Op::Sub, type, now, first.carried[position][lane]);
      scratch_[thread] =
          ir::evaluateBinary(ir::Op::Add, type, now, ir::evaluateBinary(ir::Op::Mul, type, twoSteps, times));
    }
    const Column before = columns_[counter];
    assignScratch(counter, before.taint);
    columns_[counter].view = before.view;
  }
  for (Pc pc = loop; pc < plan_.structure.end(loop); ++pc) {
    if (writes(plan_.code[pc])) maybeInitialized_.insert(plan_.objects[pc].begin(), plan_.objects[pc].end());
  }
  forgetHistory();
  return true;
}

}  // namespace smemlint::explore
