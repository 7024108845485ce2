#include "smemlint/facts/every_launch.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::facts {

using ir::Dependence;
using ir::Op;

EveryLaunch::EveryLaunch(const KernelFacts& kernel)
    : kernel_(kernel),
      pointsTo_(kernel.program()),
      dependence_(kernel.program(), pointsTo_,
                  llvm::all_of(kernel.settings,
                               [](const Setting& setting) { return setting.block.x % kWarpSize == 0; })),
      shapesKnown_(kernel.shapesKnown) {}

std::set<std::uint32_t> EveryLaunch::splitStatements(bool warp) const {
  std::set<std::uint32_t> split = warp ? kernel_.splitWarpStatements : kernel_.splitStatements;
  const ir::Code& code = kernel_.program().code;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    const unsigned sources = instr.op == Op::If ? dependence_.of(instr.args[0]) : 0;
    // The runs tell all about a test of the thread's index against constants.
    const bool open = (sources & Dependence::kLaunch) != 0 || (!warp && !shapesKnown_);
    const bool asserts = sources != 0 && code[pc + 1].op == Op::Abort;
    if (open && !asserts && (sources & (warp ? Dependence::kLane : Dependence::kThread)) != 0)
      markSplit(kernel_.program(), code, dependence_.structure(), pc, split);
  }
  return split;
}

bool EveryLaunch::staysWithinWarps(const Hazard& race) const {
  const auto isOneWarp = [](const Setting& setting) { return setting.block.volume() <= kWarpSize; };
  const auto launchMoves = [&](const ir::Instr& instr) {
    return isAccess(instr.op) && (instr.site == race.first.site || instr.site == race.second.site) &&
           (dependence_.of(instr.args[0]) & Dependence::kLaunch) != 0;
  };
  return shapesKnown_ &&
         (llvm::all_of(kernel_.settings, isOneWarp) || llvm::none_of(kernel_.program().code, launchMoves));
}

bool EveryLaunch::accumulates(const Location& store) const {
  const auto isLocal = [&](std::uint32_t variable) {
    return kernel_.program().variables[variable].kind == ir::Variable::Kind::Local;
  };
  const bool hasRows = llvm::any_of(
      kernel_.settings, [](const Setting& setting) { return setting.block.volume() != setting.block.x; });
  const unsigned needed = Dependence::kLane | (hasRows ? Dependence::kRow : 0);
  for (const auto [pc, instr] : llvm::enumerate(kernel_.program().code)) {
    if (instr.op != Op::Store || kernel_.site(instr.site).where != store) continue;
    const unsigned choice = dependence_.of(instr.args[0]) | dependence_.ofControl(pc);
    const unsigned operand = dependence_.of(instr.args[1]);
    // The lanes that have reduced a value among them may all hold the total.
    const unsigned sources =
        choice | ((operand & Dependence::kShuffle) != 0 ? operand & ~Dependence::kLane : operand);
    if ((sources & needed) != needed ||
        llvm::any_of(pointsTo_.variables(pointsTo_.of(instr.args[0])), isLocal))
      return false;
  }
  return true;
}

bool EveryLaunch::storesConstant(ir::SiteId site) const {
  return llvm::all_of(kernel_.program().code, [&](const ir::Instr& instr) {
    return instr.site != site || instr.op != Op::Store || kernel_.program().constantOf(instr.args[1]);
  });
}

}  // namespace smemlint::facts
