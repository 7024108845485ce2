#include "smemlint/ptx/warps.h"
#include "lowering.h"

/// The instructions that pass values between the lanes of a warp.
namespace smemlint::ptx {

void gatherWarp(ir::Builder& build, ir::ConvergeKind gathering, ir::SiteId site, Value mask) {
  build.emit({.op = Op::Converge,
              .mode = ir::mode(Op::Converge),
              .index = ir::mode(gathering),
              .site = site,
              .args = {mask != ir::kNoValue ? mask : build.u32(-1)}});
}

void emitNamedBarrier(ir::Builder& build, const NamedBarrier& barrier, ir::SiteId site) {
  const bool counted = barrier.count != ir::kNoValue;
  if (barrier.aligned) gatherWarp(build, ir::ConvergeKind::Barrier, site);
  ir::Instr instr{
      .op = Op::NamedBarrier,
      .mode = ir::mode(counted ? ir::NamedBarrierKind::Counted : ir::NamedBarrierKind::WholeBlock),
      .site = site,
      .args = {barrier.id, counted ? barrier.count : build.builtin(ir::Builtin::BlockSize),
               build.boolean(barrier.waits)}};
  if (barrier.vote != ir::kNoValue) instr.args.push_back(barrier.vote);
  build.emit(std::move(instr));
}

bool PtxLowering::activeMask() {
  instr_->take("b32");
  output(build_.warpVote(ir::Vote::None, build_.u32(-1), build_.boolean(true)));
  return true;
}

bool PtxLowering::reduction() {
  const auto op = instr_->choose<Op>({{"add", Op::Add},
                                      {"min", Op::Min},
                                      {"max", Op::Max},
                                      {"and", Op::And},
                                      {"or", Op::Or},
                                      {"xor", Op::Xor}});
  const std::optional<Type> type = takeType();
  if (!op || !type || !instr_->take("sync")) return false;
  // Ignore `.NaN`: simulation never picks a NaN as input, and proofs allow any result.
  instr_->take("NaN");
  const Value mask = input(2, Type::U32);
  const Value own = input(1, *type);
  output(build_.exchange({.op = Op::WarpReduce,
                          .type = *type,
                          .mode = ir::mode(*op),
                          .site = here(),
                          .args = {mask, instr_->take("abs") ? math(ir::MathFunction::Abs, own) : own}},
                         ir::mode(*op)));
  return true;
}

bool PtxLowering::election() {
  if (!instr_->take("sync")) return false;
  caveat(ir::LedgerKind::Premise, "elect.sync is taken to choose the lowest lane of its mask");
  const Value mask = input(1, Type::U32);
  gatherWarp(build_, ir::ConvergeKind::Election, here(), mask);
  const Value leader = build_.binaryImm(Op::Sub, math(ir::MathFunction::FirstSet, mask), 1);
  const Value chosen = build_.constantOf(mask) == UINT32_MAX ? build_.u32(0) : leader;
  output(chosen, build_.binary(Op::Eq, build_.lane(), chosen));
  return true;
}

bool PtxLowering::match() {
  const std::optional<Type> type = takeType();
  if (!type || !instr_->take("sync")) return false;
  const bool all = instr_->takeOneOf({"all", "any"}) == "all";
  const Value mask = input(2, Type::U32);
  const Value alike = build_.exchange(
      {.op = Op::Match, .type = Type::U32, .site = here(), .args = {mask, input(1, *type)}}, all ? 1 : 0);
  const Value agree = all ? build_.areAllLanes(alike, mask) : build_.boolean(true);
  output(build_.select(agree, alike, build_.u32(0)), agree);
  return true;
}

bool PtxLowering::vote() {
  const bool waits = instr_->take("sync");
  const Value mask = waits ? input(2, Type::U32) : build_.u32(-1);
  const StringRef form = instr_->takeOneOf({"all", "any", "uni", "ballot"});
  instr_->takeOneOf({"pred", "b32"});
  const ir::Vote kind = form == "all" ? ir::Vote::All : form == "any" ? ir::Vote::Any : ir::Vote::None;
  const Value votes = build_.warpVote(kind, mask, input(1, Type::Bool), waits ? here() : 0);
  output(form == "uni" ? build_.binary(Op::Or, build_.negate(votes), build_.areAllLanes(votes, mask))
                       : votes);
  return true;
}

/// The third operand holds a limit on the source lane, and in bits 8 to 12 the mask of its segment. A lane
/// whose source lies past the limit keeps its own value.
bool PtxLowering::shuffle() {
  using enum ir::ShuffleKind;
  const ir::ShuffleKind kind =
      instr_->choose<ir::ShuffleKind>({{"up", Up}, {"down", Down}, {"bfly", Xor}, {"idx", Index}})
          .value_or(Index);
  instr_->take("b32");
  const auto field = [&](std::size_t position, std::int64_t shift) {
    return build_.binaryImm(Op::And, build_.binaryImm(Op::Shr, input(position, Type::I32), shift), 31);
  };
  const Value own = input(1, Type::U32);
  const Value distance = field(2, 0);
  const Value segment = field(3, 8);
  const Value within = build_.binaryImm(Op::Xor, segment, 31);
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
  const bool waits = instr_->take("sync");
  const Value moved = build_.exchange({.op = Op::Shuffle,
                                       .type = Type::U32,
                                       .mode = ir::mode(kind),
                                       .site = waits ? here() : 0,
                                       .args = {waits ? input(4, Type::U32) : build_.u32(-1), own, distance,
                                                build_.binaryImm(Op::Add, within, 1)}},
                                      ir::mode(kind));
  // The IR's Shuffle already clamps at the segment's edge, so only a different lane limit needs a select.
  const auto clamp = build_.constantOf(build_.binary(Op::And, field(3, 0), within));
  const bool usual = clamp && clamp == (kind == Up ? 0 : build_.constantOf(within));
  output(usual ? moved : build_.select(inRange, moved, own), inRange);
  return true;
}

}  // namespace smemlint::ptx
