#include "smemlint/facts/facts.h"

namespace smemlint::facts {

std::uint32_t KernelFacts::frameOf(ir::SiteId id) const {
  const std::vector<ir::InlinedFrame>& frames = program().frames;
  std::optional<std::uint32_t> syncing;
  for (std::uint32_t frame = site(id).frame; frame < frames.size(); frame = frames[frame].parent) {
    if (!frames[frame].library && !frames[frame].wrapsAssembly) return frame;
    if (!syncing && syncingFrames.contains(frame)) syncing = frame;
    if (frame == 0) break;
  }
  return syncing.value_or(site(id).frame);
}

const Location& KernelFacts::place(ir::SiteId id) const { return program().placeIn(frameOf(id), id); }

const Location& KernelFacts::ownPlace(ir::SiteId id) const {
  return program().frames[site(id).frame].library ? place(id) : site(id).where;
}

}  // namespace smemlint::facts
