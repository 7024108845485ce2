#include "smemlint/facts/timing.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "smemlint/facts/wording.h"

namespace smemlint::facts {
namespace {

using Iteration = HazardTrace::Iteration;

/// The hazard's trace; null for a likely spurious hazard, which is not worth another simulated run.
const HazardTrace* traceOf(const Hazard& hazard) {
  return hazard.witness && !hazard.isGuessed() ? &hazard.witness->hazardTrace() : nullptr;
}

/// An event's loop iterations, without loops inside library calls.
std::vector<Iteration> userLoops(const KernelFacts& kernel, const Hazard& hazard, unsigned part) {
  const HazardTrace* hazardTrace = traceOf(hazard);
  if (hazardTrace == nullptr) return {};
  const std::uint32_t frame = kernel.frameOf((part == 0 ? hazard.first : hazard.second).site);
  std::vector<Iteration> iterations = hazardTrace->parts.at(part).iterations;
  std::erase_if(iterations, [&](const Iteration& lap) {
    return lap.loop == 0 || kernel.site(lap.loop).library || kernel.site(lap.loop).frame > frame;
  });
  return iterations;
}

/// The two events' iterations in the outermost loop where they differ.
std::optional<std::pair<Iteration, Iteration>> differingIterations(const KernelFacts& kernel,
                                                                   const Hazard& hazard) {
  for (const auto& [first, second] : llvm::zip(userLoops(kernel, hazard, 0), userLoops(kernel, hazard, 1))) {
    if (first.loop != second.loop) break;
    if (first.count != second.count) return std::pair(first, second);
  }
  return std::nullopt;
}

std::string loopName(const KernelFacts& kernel, ir::SiteId loop, const Event& from) {
  return "the loop at " + lineName(kernel.site(loop).where, kernel.place(from));
}

}  // namespace

ir::SiteId loopBetween(const KernelFacts& kernel, const Hazard& hazard) {
  const auto iterations = differingIterations(kernel, hazard);
  return iterations ? iterations->first.loop : 0;
}

std::string relativeTime(const KernelFacts& kernel, const Hazard& hazard) {
  const auto iterations = differingIterations(kernel, hazard);
  if (!iterations) {
    // Name the earlier call, so that two calls of one function do not read as one.
    const ir::InlinedFrame& first = kernel.program().frames[kernel.frameOf(hazard.first.site)];
    const ir::InlinedFrame& second = kernel.program().frames[kernel.frameOf(hazard.second.site)];
    return withoutTemplateArguments(first.function) == withoutTemplateArguments(second.function) &&
                   first.call != second.call
               ? " in the earlier call at " + lineName(first.call, kernel.place(hazard.second))
               : "";
  }
  const std::int64_t distance = std::int64_t{iterations->second.count} - iterations->first.count;
  const bool nested = userLoops(kernel, hazard, 0).size() > 1 || userLoops(kernel, hazard, 1).size() > 1;
  const std::string loop = loopName(kernel, iterations->first.loop, hazard.second);
  if (std::abs(distance) == 1)
    return fmt::format(" in the {} iteration{}", distance > 0 ? "previous" : "next",
                       nested ? " of " + loop : "");
  return fmt::format(", {} iterations {}{}", std::abs(distance), distance > 0 ? "earlier" : "later",
                     nested ? " in " + loop : "");
}

std::string absoluteTime(const KernelFacts& kernel, const Hazard& hazard, unsigned part) {
  const std::vector<Iteration> iterations = userLoops(kernel, hazard, part);
  const ir::SiteId between = loopBetween(kernel, hazard);
  const auto lap = llvm::find_if(
      iterations, [&](const Iteration& own) { return between != 0 ? own.loop == between : own.count != 0; });
  if (lap == iterations.end() || !lap->exact) return {};
  return fmt::format(" in the {}{} iteration of {}", lap->count + 1,
                     llvm::getOrdinalSuffix(lap->count + 1).str(),
                     loopName(kernel, lap->loop, part == 0 ? hazard.first : hazard.second));
}

std::string stageName(const Hazard& hazard) {
  const HazardTrace* hazardTrace = traceOf(hazard);
  return hazardTrace != nullptr && hazardTrace->stage ? fmt::format(" in stage {}", *hazardTrace->stage) : "";
}

}  // namespace smemlint::facts
