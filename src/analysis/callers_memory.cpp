#include "callers_memory.h"

#include "smemlint/ir/points_to.h"

namespace smemlint::analysis {

using ir::Op;

std::optional<ir::Program> withSharedParameters(ir::Program function) {
  constexpr std::uint64_t kBytes = 1 << 20;
  for (ir::Instr& instr : function.code) {
    if (instr.op == Op::Load && instr.type == ir::Type::Ptr) return std::nullopt;
    if (instr.op != Op::Param || instr.type != ir::Type::Ptr) continue;
    if (function.shared.size() == ir::kMaxSharedObjects) return std::nullopt;
    const ir::Value array =
        function.constant(ir::Type::Ptr, addressOf(ir::Space::Shared, function.shared.size()));
    function.shared.push_back({.name = function.params[instr.index].name, .size = kBytes});
    instr = {.op = Op::Copy, .type = ir::Type::Ptr, .result = instr.result, .args = {array}};
  }
  const ir::PointsTo pointsTo(function);
  for (const ir::Instr& instr : function.code) {
    const bool usesWindow =
        isAccess(instr.op) && pointsTo.of(instr.args[0]).test(ir::PointsTo::kSharedWindow);
    if (usesWindow && !pointsTo.touchesShared(instr)) return std::nullopt;
  }
  return function;
}

}  // namespace smemlint::analysis
