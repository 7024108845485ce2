#include "outcome.h"

#include <fmt/format.h>

#include "smemlint/facts/wording.h"

namespace smemlint::show {
namespace {

using facts::Hazard;
using Kind = Hazard::Kind;

Reproducer printed(std::string tool, std::string_view text, std::string_view caveat = "") {
  return {.tool = std::move(tool),
          .outcome = fmt::format("It should print: {}{}{}", text, caveat.empty() ? "" : "\n", caveat)};
}

Reproducer traceless(std::string_view why) {
  return {.outcome = fmt::format("This kind of bug leaves no trace in compute-sanitizer: {}.", why)};
}

}  // namespace

Reproducer expectedOutcome(const facts::KernelFacts& kernel, const Hazard& hazard) {
  // The sanitizer names the innermost line.
  const auto line = [&](const facts::Event& event) {
    return facts::lineName(kernel.site(event.site).where, {});
  };
  switch (hazard.kind) {
    case Kind::Race: {
      const auto isPlain = [](const facts::Event& event) {
        return event.action == ir::Action::Read || event.action == ir::Action::Write;
      };
      return printed("racecheck",
                     fmt::format("\"Race reported between\" accesses at {} and {}.", line(hazard.first),
                                 line(hazard.second)),
                     !isPlain(hazard.first) || !isPlain(hazard.second)
                         ? "It misses many races with atomics and asynchronous operations."
                     : hazard.withinWarp
                         ? "It may miss a race within a warp, where the compiler keeps the lanes together."
                         : "");
    }
    case Kind::Divergence:
      return hazard.second.site == 0
                 ? traceless("a barrier does not wait for threads that have exited")
                 : printed("synccheck", fmt::format("\"Barrier error detected\" at {}.", line(hazard.first)),
                           "It stays silent if the compiler merges the two barriers into one.");
    case Kind::EarlyExit: return traceless("a barrier does not wait for threads that have exited");
    case Kind::OutOfBounds:
    case Kind::BeyondLaunch:
      return printed("memcheck", fmt::format("\"Invalid __shared__\" access at {}.", line(hazard.first)),
                     "It sees only accesses that leave all of the block's shared memory.");
    case Kind::Misaligned:
      return printed("memcheck", fmt::format("a misaligned \"__shared__\" access at {}.", line(hazard.first)),
                     "It stays silent if the compiler splits the access.");
    case Kind::OutsideMask:
      return printed("synccheck",
                     fmt::format("\"Barrier error detected. Invalid arguments\" at {}.", line(hazard.first)),
                     "It does not check the mask of every collective.");
    case Kind::Deadlock: return {.outcome = "The program should hang, with or without compute-sanitizer."};
    case Kind::Overwritten:
    case Kind::CrossRead: return traceless("every access is valid by itself");
    case Kind::GlobalRace:
    case Kind::GridRace: return traceless("it does not look for races on global memory");
    default: return traceless("the program runs, hangs or goes wrong as timing and stale values decide");
  }
}

}  // namespace smemlint::show
