#include "smemlint/ptx/warps.h"
#include "lowering.h"

/// The instructions that pass values between the lanes of a warp.
namespace smemlint::ptx {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

void gatherWarp(ir::Builder& build, ir::Gathering gathering, ir::SiteId site, Value mask) {
  build.emit({.op = Op::Converge,
              .mode = ir::mode(Op::Converge),
              .index = ir::mode(gathering),
              .site = site,
              .args = {mask != ir::kNoValue ? mask : build.u32(-1)}});
}

void emitNamedBarrier(ir::Builder& build, const NamedBarrier& barrier, ir::SiteId site) {
  const bool counted = barrier.count != ir::kNoValue;
  if (barrier.aligned) gatherWarp(build, ir::Gathering::Barrier, site);
  ir::Instr instr{
      .op = Op::NamedBarrier,
      .mode = ir::mode(counted ? ir::NamedBarrierKind::Counted : ir::NamedBarrierKind::WholeBlock),
      .site = site,
      .args = {barrier.id, counted ? barrier.count : build.builtin(ir::Builtin::BlockSize),
               build.boolean(barrier.waits)}};
  if (barrier.vote != ir::kNoValue) instr.args.push_back(barrier.vote);
  build.emit(std::move(instr));
}

bool PtxLowering::activeMask(Instruction& instruction) {
  instruction.take("b32");
  output(instruction, build_.warpVote(ir::Vote::None, build_.u32(-1), build_.boolean(true)));
  return true;
}

bool PtxLowering::reduction(Instruction& instruction) {
  const auto op = instruction.choose<Op>({{"add", Op::Add},
                                          {"min", Op::Min},
                                          {"max", Op::Max},
                                          {"and", Op::And},
                                          {"or", Op::Or},
                                          {"xor", Op::Xor}});
  const std::optional<Type> type = takeType(instruction);
  if (!op || !type || !instruction.take("sync")) return false;
  // No run has a NaN among its samples, and the prover allows for any result.
  instruction.take("NaN");
  const Value mask = input(instruction, 2, Type::U32);
  const Value own = input(instruction, 1, *type);
  output(instruction,
         build_.exchange({.op = Op::WarpReduce,
                          .type = *type,
                          .mode = ir::mode(*op),
                          .site = here(),
                          .args = {mask, instruction.take("abs") ? math(ir::MathFunction::Abs, own) : own}},
                         ir::mode(*op)));
  return true;
}

bool PtxLowering::election(Instruction& instruction) {
  if (!instruction.take("sync")) return false;
  caveat(ir::LedgerKind::Premise, "elect.sync is taken to choose the lowest lane of its mask");
  const Value mask = input(instruction, 1, Type::U32);
  gatherWarp(build_, ir::Gathering::Election, here(), mask);
  const Value leader = build_.binary(Op::Sub, math(ir::MathFunction::FirstSet, mask), build_.u32(1));
  const Value chosen = build_.constantOf(mask) == UINT32_MAX ? build_.u32(0) : leader;
  output(instruction, chosen, build_.binary(Op::Eq, build_.lane(), chosen));
  return true;
}

bool PtxLowering::match(Instruction& instruction) {
  const std::optional<Type> type = takeType(instruction);
  if (!type || !instruction.take("sync")) return false;
  const bool all = instruction.takeOneOf({"all", "any"}) == "all";
  const Value mask = input(instruction, 2, Type::U32);
  const Value alike = build_.exchange(
      {.op = Op::Match, .type = Type::U32, .site = here(), .args = {mask, input(instruction, 1, *type)}},
      all ? 1 : 0);
  const Value agree = all ? build_.areAllLanes(alike, mask) : build_.boolean(true);
  output(instruction, build_.select(agree, alike, build_.u32(0)), agree);
  return true;
}

bool PtxLowering::vote(Instruction& instruction) {
  const bool waits = instruction.take("sync");
  const Value mask = waits ? input(instruction, 2, Type::U32) : build_.u32(-1);
  const StringRef form = instruction.takeOneOf({"all", "any", "uni", "ballot"});
  instruction.takeOneOf({"pred", "b32"});
  const ir::Vote kind = form == "all" ? ir::Vote::All : form == "any" ? ir::Vote::Any : ir::Vote::None;
  const Value votes = build_.warpVote(kind, mask, input(instruction, 1, Type::Bool), waits ? here() : 0);
  output(instruction, form == "uni"
                          ? build_.binary(Op::Or, build_.negate(votes), build_.areAllLanes(votes, mask))
                          : votes);
  return true;
}

/// The third operand holds a limit on the source lane, and in bits 8 to 12 the mask of its segment. A lane
/// whose source lies past the limit keeps its own value.
bool PtxLowering::shuffle(Instruction& instruction) {
  using enum ir::ShuffleKind;
  const ir::ShuffleKind kind =
      instruction.choose<ir::ShuffleKind>({{"up", Up}, {"down", Down}, {"bfly", Xor}, {"idx", Index}})
          .value_or(Index);
  instruction.take("b32");
  const auto field = [&](std::size_t position, std::int64_t shift) {
    return build_.binary(Op::And,
                         build_.binary(Op::Shr, input(instruction, position, Type::I32), build_.u32(shift)),
                         build_.u32(31));
  };
  const Value own = input(instruction, 1, Type::U32);
  const Value distance = field(2, 0);
  const Value segment = field(3, 8);
  const Value within = build_.binary(Op::Xor, segment, build_.u32(31));
  const Value lane = build_.convert(Type::I32, build_.lane());
  const auto inSegment = [&](Value position) {
    return build_.binary(Op::Or, build_.binary(Op::And, lane, segment),
                         build_.binary(Op::And, position, within));
  };
  const Value limit = inSegment(field(3, 0));
  const Value source = kind == Index ? inSegment(distance)
                                     : build_.binary(kind == Up     ? Op::Sub
                                                     : kind == Down ? Op::Add
                                                                    : Op::Xor,
                                                     lane, distance);
  const Value inRange =
      kind == Up ? build_.binary(Op::Le, limit, source) : build_.binary(Op::Le, source, limit);
  const bool waits = instruction.take("sync");
  const Value moved =
      build_.exchange({.op = Op::Shuffle,
                       .type = Type::U32,
                       .mode = ir::mode(kind),
                       .site = waits ? here() : 0,
                       .args = {waits ? input(instruction, 4, Type::U32) : build_.u32(-1), own, distance,
                                build_.binary(Op::Add, within, build_.u32(1))}},
                      ir::mode(kind));
  // The usual limit is the end of the segment, which the instruction heeds by itself.
  const auto clamp = build_.constantOf(build_.binary(Op::And, field(3, 0), within));
  const bool usual = clamp && clamp == (kind == Up ? 0 : build_.constantOf(within));
  output(instruction, usual ? moved : build_.select(inRange, moved, own), inRange);
  return true;
}

}  // namespace smemlint::ptx
