#include "exchanges.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// Bits that are far from 0 as an integer and as a float of any size, since a shuffle may move either.
std::int64_t garbageBits(ir::Type type, const BlockOptions::Garbage& garbage) {
  return ir::wrap(type, garbage.value > 0 ? 0x5757575757575757U : 0xd7d7d7d7d7d7d7d7U);
}

void shuffle(State& state, const ir::Instr& instr, const LaneSets& present) {
  Registers& registers = state.registers;
  const Operand masks = registers.operand(instr, 0);
  const Operand values = registers.operand(instr, 1);
  const Operand distances = registers.operand(instr, 2);
  const Operand widths = registers.operand(instr, 3);
  const auto& garbage = state.options.garbage;
  for (const Thread thread : state.scheduler.running) {
    const unsigned lane = thread % kWarpSize;
    const unsigned source = sourceLane(instr.as<ir::ShuffleKind>(), lane, distances[thread], widths[thread]);
    const bool takesPart = ((present[thread / kWarpSize] & masks[thread]) >> source & 1) != 0;
    registers.scratch[thread] = takesPart                                ? values[thread - lane + source]
                                : garbage && garbage->site == instr.site ? garbageBits(instr.type, *garbage)
                                                                         : values[thread];
  }
}

/// What a ballot, a match or a reduction gives one of the lanes that run it.
std::int64_t combine(const ir::Instr& instr, llvm::ArrayRef<Thread> warp, Thread thread, Operand masks,
                     Operand values) {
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

void combineWarps(State& state, const ir::Instr& instr) {
  Registers& registers = state.registers;
  const Operand masks = registers.operand(instr, 0);
  const Operand values = registers.operand(instr, 1);
  for (llvm::ArrayRef<Thread> rest(state.scheduler.running); !rest.empty();) {
    const auto warp =
        rest.take_while([&](Thread thread) { return thread / kWarpSize == rest[0] / kWarpSize; });
    rest = rest.drop_front(warp.size());
    for (const auto [position, thread] : llvm::enumerate(warp)) {
      const bool asBefore =
          position != 0 && instr.op != Op::Match && masks[thread] == masks[warp[position - 1]];
      registers.scratch[thread] =
          asBefore ? registers.scratch[warp[position - 1]] : combine(instr, warp, thread, masks, values);
    }
  }
}

}  // namespace

void exchange(State& state, const ir::Instr& instr) {
  const Scheduler& scheduler = state.scheduler;
  state.run.work += 2 * scheduler.running.size();
  const LaneSets present = scheduler.lanesOf(scheduler.running);
  const Operand masks = state.registers.operand(instr, 0);
  const bool lacksLanes = llvm::any_of(scheduler.running, [&](Thread thread) {
    return (masks[thread] & scheduler.liveLanes()[thread / kWarpSize] & ~present[thread / kWarpSize]) != 0;
  });
  if (lacksLanes && state.options.forProof)
    state.noteScheduleDependence(ScheduleDependence::Exchange, scheduler.pc);
  instr.op == Op::Shuffle ? shuffle(state, instr, present) : combineWarps(state, instr);
  // Lanes that have met at different calls exchange values which this group does not have.
  const Taint elsewhere = lacksLanes && hasConverged(instr) ? kGuess : 0;
  state.registers.assignScratch(instr.result, state.registers.taintOf(instr) | elsewhere |
                                                  (instr.op != Op::Shuffle ? state.controlTaint() : 0));
}

}  // namespace smemlint::exec
