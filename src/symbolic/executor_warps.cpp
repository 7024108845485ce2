#include <bit>

#include "smemlint/symbolic/executor.h"

/// Symbolic execution of warp collectives. Their masks must depend only on the thread index.
namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;

constexpr std::uint32_t kAllLanes = UINT32_MAX;

std::uint32_t lanesOf(const ThreadMask& threads, unsigned first) {
  return static_cast<std::uint32_t>((threads >> first & ThreadMask(kAllLanes)).to_ulong());
}

/// The size of the smallest aligned lane group that contains a mask.
unsigned teamOf(std::uint32_t mask) {
  return std::bit_ceil(1U + (std::countr_zero(mask) ^ (kWarpSize - 1 - std::countl_zero(mask))));
}

std::uint32_t sourcesOf(ir::ShuffleKind kind, unsigned lane, Range distance, Range width) {
  if (!width.isPoint()) return kAllLanes;
  if (distance.width() >= kWarpSize) distance = Range::between(0, kWarpSize - 1);
  std::uint32_t sources = 0;
  for (std::uint64_t step = 0; step <= distance.width(); ++step)
    sources |= 1U << sourceLane(kind, lane, distance.low + static_cast<std::int64_t>(step), width.low);
  return sources;
}

}  // namespace

/// Requires the lanes in a collective's mask to reach it. Lanes that have exited are excused, except in
/// shuffles and matrix operations.
void SymbolicExecutor::converge(Pc pc) {
  if (probing_) return;
  const ir::Instr& instr = slice_.code[pc];
  const bool shuffles = instr.args.size() > 1;
  const Term guard = now_.state.guard;
  const bool needsAll = gathers(instr, ir::ConvergeKind::WholeWarp);
  const Term absent = terms_.without(shuffles || needsAll ? kTrue : terms_.negate(now_.returned), guard);
  const auto operand = [&](unsigned i) {
    return lanes_.column(i < instr.args.size() ? read(instr.args[i]) : kNoTerm);
  };
  const std::array operands{operand(0), operand(1), operand(2)};
  const auto& [masks, distances, widths] = operands;
  const ThreadMask& callers = lanes_.mayHold(guard);
  const ThreadMask& away = lanes_.mayHold(terms_.both(terms_.uniformPart(guard), absent));
  const auto demand = [&](Term missing, unsigned team) {
    found_.convergence.push_back({pc, guard, missing, found_.assumptions.size(), team});
  };

  budget_.spend(terms_.threads());
  unsigned team = 0;
  for (unsigned first = 0; first < terms_.threads(); first += kWarpSize) {
    const std::uint32_t existing = lanesOf(lanes_.mayHold(kTrue), first);
    const std::uint32_t present = lanesOf(callers, first);
    const std::uint32_t doubtful = lanesOf(away, first);
    for (std::uint32_t rest = present; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      const Range mask = masks[first + lane];
      const std::uint32_t named = static_cast<std::uint32_t>(mask.low) & existing;
      const std::uint32_t read = shuffles   ? sourcesOf(static_cast<ir::ShuffleKind>(instr.index), lane,
                                                        distances[first + lane], widths[first + lane])
                                 : needsAll ? kAllLanes
                                            : 0;
      bool fits = mask.isPoint() && ((read | 1U << lane) & ~named) == 0;
      for (std::uint32_t others = masks.isCommon() ? 0 : named & present; fits && others != 0;
           others &= others - 1)
        fits = masks[first + std::countr_zero(others)] == mask;
      // The mask is invalid, so require that no thread gets here.
      if (!fits) return demand(kTrue, kWarpSize);
      widestTeam_ = std::max(widestTeam_, teamOf(named));
      if ((named & doubtful) != 0) team = std::max(team, teamOf(named));
    }
  }
  if (team != 0) demand(absent, team);
}

/// The result of a warp collective. Shuffling a warp-uniform value returns it; a full-warp broadcast, vote or
/// reduction gives a warp-uniform result.
Term SymbolicExecutor::exchange(const ir::Instr& instr) {
  const Term value = read(instr.args[1]);
  if (instr.op == Op::Shuffle && terms_.isUniform(value)) return value;
  if (instr.op == Op::Shuffle && terms_[value].dependence == kOnRank) {
    const PerThreadValues::PerThreadRanges column = lanes_.column(value);
    bool agree = true;
    for (unsigned thread = 0; thread < terms_.threads(); ++thread)
      agree = agree && column[thread].isPoint() && column[thread] == column[thread - thread % kWarpSize];
    if (agree) return value;
  }
  const bool broadcasts = instr.op == Op::Shuffle && instr.as<ir::ShuffleKind>() == ir::ShuffleKind::Index &&
                          terms_.isUniform(read(instr.args[2])) &&
                          terms_.constantOf(read(instr.args[3])) == kWarpSize;
  const bool wholeWarp =
      hasConverged(instr) && terms_.constantOf(terms_.convert(Type::U32, read(instr.args[0]))) == kAllLanes;
  if (!wholeWarp || !(broadcasts || instr.op == Op::Ballot || instr.op == Op::WarpReduce))
    return terms_.dataSymbol(instr.type, kOnPrivate);
  // Model "unknown, but equal within a warp" as a load from a fresh table indexed by warp.
  const Term warp = terms_.apply(Op::Div, Type::U32, kRank, terms_.constant(Type::U32, kWarpSize));
  return terms_.apply(Op::Load, instr.type, terms_.convert(Type::Ptr, warp),
                      terms_.symbol(Type::I32, kOnUniform));
}

}  // namespace smemlint::symbolic
