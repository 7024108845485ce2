#include "drawing.h"

#include <fmt/format.h>

#include "smemlint/facts/wording.h"

namespace smemlint::show {

using ir::Op;

std::string partyName(const Hazard& hazard, const Story::Party& party) {
  if (party.threads.size() == 1) return threadName(hazard.launchInfo, party.step.event);
  return "threads " + facts::rangesOf(party.threads) +
         (hazard.launchInfo.severalBlocks ? fmt::format(" of block {}", party.step.event.block) : "");
}

std::string stepName(const KernelFacts& kernel, const Story::Step& step) {
  const auto at = [&](std::string_view deed) {
    return fmt::format(
        "{} {}", deed,
        step.event.memory == Event::Memory::Shared ? elementName(kernel, step.event) : "an mbarrier");
  };
  switch (step.op) {
    case Op::Barrier: return "__syncthreads()";
    case Op::WarpSync: return "__syncwarp()";
    case Op::Converge: return "a warp collective";
    case Op::WholeWarpgroup: return "wgmma";
    case Op::Yield: return "polls a flag";
    case Op::Exit: return step.event.site != 0 ? "returns" : "ends";
    case Op::MbarrierInit: return at("initialises");
    case Op::MbarrierInval: return at("invalidates");
    case Op::MbarrierWait: return at("waits at");
    case Op::MbarrierTest: return at("tests");
    case Op::MbarrierExpect: return at("expects bytes at");
    case Op::MbarrierCredit: return at("starts a copy for");
    case Op::AsyncArrive:
    case Op::MbarrierArrive: return at("arrives at");
    default: break;
  }
  return step.event.action == ir::Action::Control
             ? std::string(traitsOf(step.op).name)
             : fmt::format("{} {}", verb(step.event), elementName(kernel, step.event));
}

Picture draw(const KernelFacts& kernel, const Hazard& hazard) {
  Picture picture;
  drawTimeLine(kernel, hazard, picture);
  drawCells(kernel, hazard, picture);
  if (hazard.kind == Hazard::Kind::Deadlock) drawWaits(kernel, hazard, picture);
  return picture;
}

}  // namespace smemlint::show
