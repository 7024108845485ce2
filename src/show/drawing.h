#pragma once

#include "smemlint/show/show.h"

/// The parts of a picture.
namespace smemlint::show {

using facts::Event;
using facts::Hazard;
using facts::KernelFacts;
using facts::Story;

void drawTimeLine(const KernelFacts& kernel, const Hazard& hazard, Picture& picture);
void drawCells(const KernelFacts& kernel, const Hazard& hazard, Picture& picture);
void drawWaits(const KernelFacts& kernel, const Hazard& hazard, Picture& picture);

/// `threads 0-31 and 64`
std::string partyName(const Hazard& hazard, const Story::Party& party);
/// `__syncthreads()`, `waits at full[0]`
std::string stepName(const KernelFacts& kernel, const Story::Step& step);

}  // namespace smemlint::show
