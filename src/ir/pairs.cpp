#include "smemlint/ir/pairs.h"

#include "smemlint/ir/points_to.h"

namespace smemlint::ir {

void mapToEvenBlocks(Program& program) {
  constexpr std::uint32_t kOddBlock = 1U << 24;
  // The operand whose bit 24 `instr` clears, or kNoValue.
  const auto masked = [&](const Instr& instr) {
    for (unsigned side = 0; instr.op == Op::And && side < 2; ++side) {
      const auto mask = program.constantOf(instr.args[side]);
      if (mask && ~static_cast<std::uint32_t>(*mask) == kOddBlock) return instr.args[1 - side];
    }
    return kNoValue;
  };
  if (llvm::none_of(program.code, masked)) return;

  const PointsTo pointsTo(program);
  Code changed;
  for (const Instr& instr : program.code) {
    const Value address = masked(instr);
    if (address == kNoValue || !pointsTo.anyShared(pointsTo.of(address))) {
      changed.push_back(instr);
      continue;
    }
    const Value owner = program.newRegister(Type::U32);
    const Value even = program.newRegister(Type::U32);
    changed.push_back({.op = Op::Owner, .type = Type::U32, .result = owner, .args = {address}});
    changed.push_back({.op = Op::And,
                       .type = Type::U32,
                       .result = even,
                       .args = {owner, program.constant(Type::U32, UINT32_MAX - 1)}});
    changed.push_back({.op = Op::Peer, .type = instr.type, .result = instr.result, .args = {address, even}});
  }
  program.code = std::move(changed);
}

}  // namespace smemlint::ir
