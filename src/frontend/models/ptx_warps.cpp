#include "ptx.h"

/// The instructions that pass values between the lanes of a warp.
namespace smemlint::frontend {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

bool PtxLowering::warpExchange(const Instruction& instruction) {
  const StringRef name = instruction.name();
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  if (name == "activemask") {
    output(instruction, build_.warpVote(ir::Vote::None, build_.u32(-1), build_.boolean(true)));
  } else if (name == "vote") {
    vote(instruction);
  } else if (name == "redux" && !isFloat(typeOf(instruction))) {
    const Op op = instruction.has("add")   ? Op::Add
                  : instruction.has("min") ? Op::Min
                  : instruction.has("max") ? Op::Max
                  : instruction.has("and") ? Op::And
                  : instruction.has("or")  ? Op::Or
                                           : Op::Xor;
    output(instruction, build_.exchange({.op = Op::WarpReduce,
                                         .type = typeOf(instruction),
                                         .mode = ir::mode(op),
                                         .site = lowering_.site(range_),
                                         .args = {word(2), input(instruction, 1, typeOf(instruction))}},
                                        ir::mode(op)));
  } else if (name == "elect" && !instruction.operands.empty()) {
    caveat(ir::LedgerKind::Premise, "elect.sync is taken to choose the lowest lane of its mask");
    const Value leader = build_.binary(Op::Sub, math(ir::MathFunction::FirstSet, word(1)), build_.u32(1));
    const Value chosen = build_.constantOf(word(1)) == UINT32_MAX ? build_.u32(0) : leader;
    output(instruction, chosen);
    assign(instruction.operands.front().terms.back(), build_.binary(Op::Eq, build_.lane(), chosen));
  } else if (name == "match" && !instruction.operands.empty()) {
    const bool all = instruction.has("all");
    const Value alike = build_.exchange({.op = Op::Match,
                                         .type = Type::U32,
                                         .site = lowering_.site(range_),
                                         .args = {word(2), input(instruction, 1, typeOf(instruction))}},
                                        all ? 1 : 0);
    const Value agree = all ? build_.areAllLanes(alike, word(2)) : build_.boolean(true);
    output(instruction, build_.select(agree, alike, build_.u32(0)));
    if (const auto& targets = instruction.operands.front().terms; targets.size() == 2)
      assign(targets.back(), agree);
  } else if (name == "shfl" && !instruction.operands.empty()) {
    shuffle(instruction);
  } else {
    return false;
  }
  return true;
}

void PtxLowering::vote(const Instruction& instruction) {
  const bool waits = instruction.has("sync");
  const Value mask = waits ? input(instruction, 2, Type::U32) : build_.u32(-1);
  const ir::Vote kind = instruction.has("all")   ? ir::Vote::All
                        : instruction.has("any") ? ir::Vote::Any
                                                 : ir::Vote::None;
  const Value votes =
      build_.warpVote(kind, mask, input(instruction, 1, Type::Bool), waits ? lowering_.site(range_) : 0);
  output(instruction, instruction.has("uni")
                          ? build_.binary(Op::Or, build_.negate(votes), build_.areAllLanes(votes, mask))
                          : votes);
}

/// The third operand holds a limit on the source lane, and in bits 8 to 12 the mask of its segment. A lane
/// whose source lies past the limit keeps its own value.
void PtxLowering::shuffle(const Instruction& instruction) {
  using enum ir::ShuffleKind;
  const ir::ShuffleKind kind = instruction.has("up")     ? Up
                               : instruction.has("down") ? Down
                               : instruction.has("bfly") ? Xor
                                                         : Index;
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
  const bool waits = instruction.has("sync");
  const Value moved =
      build_.exchange({.op = Op::Shuffle,
                       .type = Type::U32,
                       .mode = ir::mode(kind),
                       .site = waits ? lowering_.site(range_) : 0,
                       .args = {waits ? input(instruction, 4, Type::U32) : build_.u32(-1), own, distance,
                                build_.binary(Op::Add, within, build_.u32(1))}},
                      ir::mode(kind));
  // The usual limit is the end of the segment, which the instruction heeds by itself.
  const auto clamp = build_.constantOf(build_.binary(Op::And, field(3, 0), within));
  const bool usual = clamp && clamp == (kind == Up ? 0 : build_.constantOf(within));
  output(instruction, usual ? moved : build_.select(inRange, moved, own));
  if (const auto& targets = instruction.operands.front().terms; targets.size() == 2)
    assign(targets.back(), inRange);
}

}  // namespace smemlint::frontend
