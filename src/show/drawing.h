#pragma once

#include <fmt/format.h>

#include "smemlint/facts/wording.h"
#include "smemlint/show/show.h"

namespace smemlint::show {

using facts::Event;
using facts::Hazard;
using facts::HazardTrace;
using facts::KernelFacts;
using Kind = Hazard::Kind;

void drawTimeLine(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture);
void drawCells(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture);

/// `threads 0-31 and 64`
std::string groupName(const Hazard& hazard, const HazardTrace::StoppedGroup& group);
/// `__syncthreads()`, `waits at full[0]`
std::string stepName(const KernelFacts& kernel, const HazardTrace::Step& step);

}  // namespace smemlint::show
