#include "interpreter.h"

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

/// Bits that are far from 0 as an integer and as a float of any size, since a shuffle may move either.
std::int64_t garbageBits(ir::Type type, const RunOptions::PoisonedRead& garbage) {
  return ir::wrap(type, garbage.value > 0 ? 0x5757575757575757U : 0xd7d7d7d7d7d7d7d7U);
}

void shuffle(State& state, const Instr& instr, const LaneSets& present) {
  Registers& registers = state.registers;
  const Operand masks = registers.operand(instr, 0);
  const Operand values = registers.operand(instr, 1);
  const Operand distances = registers.operand(instr, 2);
  const Operand widths = registers.operand(instr, 3);
  const auto& garbage = state.options.garbage;
  for (const Thread thread : state.running()) {
    const unsigned lane = thread % kWarpSize;
    const unsigned source = sourceLane(instr.as<ir::ShuffleKind>(), lane, distances[thread], widths[thread]);
    const bool takesPart = ((present[thread / kWarpSize] & masks[thread]) >> source & 1) != 0;
    registers.scratch[thread] = takesPart                                ? values[thread - lane + source]
                                : garbage && garbage->site == instr.site ? garbageBits(instr.type, *garbage)
                                                                         : values[thread];
  }
}

/// One lane's result of a ballot, a match or a reduction.
std::int64_t combine(const Instr& instr, ThreadSpan warp, Thread thread, Operand masks, Operand values) {
  const bool reduces = instr.op == Op::WarpReduce;
  std::optional<std::int64_t> total;
  for (const Thread other : warp) {
    if ((masks[thread] >> (other % kWarpSize) & 1) == 0) continue;
    const bool counts = instr.op == Op::Match ? values[other] == values[thread] : values[other] != 0;
    const std::int64_t part = reduces ? values[other] : std::int64_t{counts} << (other % kWarpSize);
    total = total ? ir::evaluateBinary(reduces ? instr.as<Op>() : Op::Or, instr.type, *total, part) : part;
  }
  return total.value_or(0);
}

void combineWarps(State& state, const Instr& instr) {
  Registers& registers = state.registers;
  const Operand masks = registers.operand(instr, 0);
  const Operand values = registers.operand(instr, 1);
  for (ThreadSpan rest(state.running()); !rest.empty();) {
    const auto warp = takeWarp(rest);
    for (const auto [position, thread] : llvm::enumerate(warp)) {
      const bool asBefore =
          position != 0 && instr.op != Op::Match && masks[thread] == masks[warp[position - 1]];
      registers.scratch[thread] =
          asBefore ? registers.scratch[warp[position - 1]] : combine(instr, warp, thread, masks, values);
    }
  }
}

}  // namespace

void exchange(State& state, const Instr& instr) {
  const Scheduler& scheduler = state.scheduler;
  state.run.work += 2 * scheduler.running.size();
  const LaneSets present = scheduler.lanesOf(scheduler.running);
  const Operand masks = state.operand(instr, 0);
  const bool lacksLanes = llvm::any_of(scheduler.running, [&](Thread thread) {
    return (masks[thread] & scheduler.liveLanes()[thread / kWarpSize] & ~present[thread / kWarpSize]) != 0;
  });
  if (lacksLanes && state.options.forProof) state.noteDependence(ScheduleDependence::Exchange, scheduler.pc);
  instr.op == Op::Shuffle ? shuffle(state, instr, present) : combineWarps(state, instr);
  // Taint the result as unreliable if some lanes of the mask are at another call.
  const Taint elsewhere = lacksLanes && hasConverged(instr) ? kGuess : 0;
  state.registers.assignScratch(
      instr.result, state.taintOf(instr) | elsewhere | (instr.op != Op::Shuffle ? state.controlTaint() : 0));
}

}  // namespace smemlint::exec
