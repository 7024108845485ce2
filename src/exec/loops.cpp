#include "loops.h"

#include <llvm/ADT/Sequence.h>

#include <cmath>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::exec {
namespace {

/// A loop with many iterations that uses the budget divided by this counts as endless.
constexpr std::uint64_t kEndlessLoopShare = 12;
constexpr std::size_t kSnapshots = 3;
constexpr std::int64_t kFinalIterations = 2;
/// A multiple of the usual numbers of buffers in a ring.
constexpr std::int64_t kRingPeriod = 60;

}  // namespace

void LoopShortener::enter() {
  const Pc loop = state_.pc();
  LoopProgress& progress = progress_[loop];
  watched_ -= progress.snapshots.empty() ? 0 : 1;
  progress = {.workAtStart = state_.run.work};
  state_.iterations[loop] = 0;
  state_.trace(&Observer::onIteration, loop, llvm::ArrayRef(state_.running()), true);
}

void LoopShortener::noteBranch(const Instr& branch) {
  const Pc pc = state_.pc();
  const Pc loop = state_.plan.structure.loopAround(pc);
  if (watched_ == 0 || loop == ir::kNoPc || state_.plan.structure.reach(pc) > loop) return;
  const auto toFlip = [&](Thread thread) {
    return measure(state_, branch.args[0], state_.registers[branch.args[0]][thread] == 0, thread).distance;
  };
  exitDistances_[pc] = std::min(toFlip(state_.running().front()), toFlip(state_.running().back()));
}

void LoopShortener::repeat(Pc loop) {
  Run& run = state_.run;
  state_.scheduler.pc = loop;
  state_.trace(&Observer::onIteration, loop, llvm::ArrayRef(state_.running()), false);
  LoopProgress& progress = progress_[loop];
  const std::uint32_t iteration = ++state_.iterations[loop];
  run.coverage[loop].iterations = std::max(run.coverage[loop].iterations, iteration);
  const std::uint64_t work = run.work - progress.workAtStart;
  if (work < state_.options.longLoop || state_.options.forProof) return;
  const ExecutionPlan::Loop& shape = state_.plan.loop(loop);
  // Never shorten a loop that synchronises with only some warps: they would not skip the same iterations.
  if (shape.handshakes) return;
  if (!progress.shortened && iteration > limits::kEndlessIterations &&
      work > state_.options.budget / kEndlessLoopShare)
    return state_.cutShort(CutoffReason::EndlessLoop, loop);
  if (iteration < progress.nextTry || state_.scheduler.othersWithin(loop, state_.plan.structure.end(loop)))
    return;
  if (progress.snapshots.empty()) ++watched_;
  progress.snapshots.push_back(snapshot(shape));
  if (progress.snapshots.size() < kSnapshots) return;
  if (skipIterations(loop, progress.snapshots)) {
    progress.workAtStart = run.work;
    progress.shortened = state_.plan.followsGlobal();
  } else {
    progress.nextTry = iteration + iteration / 4;
  }
  progress.snapshots.clear();
  --watched_;
}

LoopShortener::IterationSnapshot LoopShortener::snapshot(const ExecutionPlan::Loop& loop) const {
  IterationSnapshot result;
  for (const ExecutionPlan::LoopCarriedValue& carried : loop.carried) {
    std::vector<std::int64_t>& values = result.carried.emplace_back();
    for (const Thread thread : state_.running()) values.push_back(state_.registers[carried.value][thread]);
  }
  for (const Pc exit : loop.exits) result.distances.push_back(exitDistances_.lookup(exit));
  return result;
}

double LoopShortener::remainingIterations(const ExecutionPlan::Loop& loop,
                                          llvm::ArrayRef<IterationSnapshot> snapshots) const {
  double remaining = INFINITY;
  for (const auto [exit, before, now] :
       llvm::zip(loop.exits, snapshots[1].distances, snapshots[2].distances)) {
    if (before > now && (state_.run.coverage[exit].taint & kThreadData) == 0)
      remaining = std::min(remaining, now / (before - now) - 1);
  }
  return remaining;
}

bool LoopShortener::skipIterations(Pc loop, llvm::ArrayRef<IterationSnapshot> snapshots) {
  const ExecutionPlan& plan = state_.plan;
  const ExecutionPlan::Loop& shape = plan.loop(loop);
  const IterationSnapshot& first = snapshots.front();
  const double remaining = remainingIterations(shape, snapshots);
  if (remaining > 1e15 || shape.carried.empty() || first.carried[0].size() != state_.running().size())
    return false;

  std::int64_t period = 2;
  std::vector<std::size_t> counters;
  for (const auto [position, carried] : llvm::enumerate(shape.carried)) {
    const bool isData =
        isFloat(plan.values[carried.value].type) || (state_.taintOf(carried.value) & kThreadData) != 0;
    if (first.carried[position] == snapshots.back().carried[position] || (isData && !carried.additive))
      continue;
    if (carried.additive)
      counters.push_back(position);
    else
      period = kRingPeriod;
  }
  const std::int64_t skipped = (static_cast<std::int64_t>(remaining) - kFinalIterations) / period * period;
  if (skipped <= 0 || counters.empty()) return false;

  for (const std::size_t position : counters)
    advance(shape.carried[position].value, first.carried[position], skipped);
  state_.noteCutoff(CutoffReason::ShortenedLoop, loop);
  modelSkipped(loop);
  return true;
}

/// Whether the branches within a loop let the same threads get to an instruction in every iteration.
bool LoopShortener::hasSteadyGuard(Pc loop, Pc pc) const {
  const ExecutionPlan& plan = state_.plan;
  return llvm::all_of(plan.controllers(pc), [&](Pc branch) {
    return branch < loop || llvm::is_contained(plan.loop(loop).exits, branch) ||
           plan.isInvariant(loop, plan.code[branch].args[0]);
  });
}

/// Models a store in skipped iterations. A varying address may have written any element, and values that the
/// loop reads back are tainted as unknown.
void LoopShortener::modelStore(Pc loop, Pc store) {
  const ExecutionPlan& plan = state_.plan;
  if (plan.objects[store].empty() && !plan.variables.contains(store)) return;
  if (!plan.objects[store].empty() &&
      (!plan.isInvariant(loop, plan.code[store].args[0]) || !hasSteadyGuard(loop, store))) {
    for (const std::uint32_t object : plan.objects[store]) state_.emit(&Observer::onUnseenWrite, object);
  }
  const auto readsItBack = [&](Pc load) {
    return isAccess(plan.code[load].op) && plan.code[load].result != ir::kNoValue &&
           plan.objects[load] == plan.objects[store] &&
           plan.variables.lookup(load) == plan.variables.lookup(store);
  };
  if (carriesValue(plan.code[store]) && (state_.taintOf(plan.code[store].args[1]) & kThreadData) == 0 &&
      llvm::any_of(llvm::seq(loop, plan.structure.end(loop)), readsItBack))
    world_.taintTargets(store, kGuess);
}

/// Applies the writes and synchronisation that the skipped iterations may have had. A loop without
/// synchronisation adds no order.
void LoopShortener::modelSkipped(Pc loop) {
  const ExecutionPlan& plan = state_.plan;
  bool ordersBlock = false;
  bool ordersWarps = false;
  bool awaitsCopies = false;
  for (Pc pc = loop; pc < plan.structure.end(loop); ++pc) {
    const Instr& instr = plan.code[pc];
    if (!writes(instr) && !isSync(instr.op) && instr.op != Op::Opaque && instr.op != Op::Atomic) continue;
    if (state_.run.coverage[pc].threads == 0 && hasSteadyGuard(loop, pc)) continue;
    if (writes(instr)) modelStore(loop, pc);
    switch (instr.op) {
      case Op::Converge: break;
      // Model only a full-mask __syncwarp; partial ones still run in the last iterations.
      case Op::WarpSync:
        ordersWarps |= static_cast<std::uint32_t>(plan.values[instr.args[0]].bits) == UINT32_MAX;
        break;
      case Op::AsyncCommit:
      case Op::AsyncWait: awaitsCopies = true; break;
      case Op::Atomic: ordersBlock |= plan.usesFlags; break;
      default: ordersBlock |= isSync(instr.op) || instr.op == Op::Opaque;
    }
  }
  if (ordersBlock) return state_.forgetHistory();
  if (awaitsCopies) state_.completeOperations();
  for (ThreadSpan rest = state_.running(); ordersWarps && !rest.empty();)
    state_.order.synchronize(takeWarp(rest));
}

void LoopShortener::advance(ir::Value counter, llvm::ArrayRef<std::int64_t> twoBefore,
                            std::int64_t iterations) {
  Registers& registers = state_.registers;
  const ir::Type type = state_.plan.values[counter].type;
  const std::int64_t times = ir::convert(type, ir::Type::I64, iterations / 2);
  for (const auto [thread, before] : llvm::zip(state_.running(), twoBefore)) {
    const std::int64_t now = registers[counter][thread];
    const std::int64_t twoSteps = ir::evaluateBinary(Op::Sub, type, now, before);
    registers.scratch[thread] =
        ir::evaluateBinary(Op::Add, type, now, ir::evaluateBinary(Op::Mul, type, twoSteps, times));
  }
  registers.assignScratch(counter, registers.taintOf(counter), registers.viewOf(counter));
}

}  // namespace smemlint::exec
