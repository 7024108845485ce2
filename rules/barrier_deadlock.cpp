#include "common.h"

namespace smemlint::rules {
namespace {

/// Describes the stuck wait, and how to fix it.
std::pair<std::string, std::string> explain(const KernelFacts& kernel, const Hazard& hazard) {
  const Fault& fault = hazard.fault;
  if (fault.kind == Fault::Kind::MissingThreads)
    return {fmt::format("at barrier {}, which needs {} threads but gets {}", fault.number, fault.wanted,
                        fault.given),
            "give the count of the threads that use this barrier, and let each arrive before it waits at "
            "another"};
  if (fault.kind == Fault::Kind::MissingPeers)
    return {fmt::format("at the cluster's barrier, which needs {} threads but gets {}", fault.wanted,
                        fault.given),
            "let every thread of every block arrive, each before it waits"};
  if (fault.kind == Fault::Kind::MissingBlock)
    return {fmt::format("at the grid's barrier, since {} leaves the kernel {}",
                        threadName(hazard.launchInfo, {.block = static_cast<std::uint32_t>(fault.number)}),
                        fault.given == 0 ? "without coming to it" : "with fewer arrivals at it"),
            "let every block call it equally often: guard the work of a spare block, and not the barrier"};
  if (fault.kind == Fault::Kind::UnsetFlag)
    return {"in this loop, since no thread is left to change what it reads",
            "let another thread set the flag before that thread waits for anything"};
  const std::string phase =
      fmt::format("for phase {} of {}", fault.number, elementName(kernel, hazard.first));
  if (fault.kind == Fault::Kind::MissingBytes)
    return {
        fmt::format("{}, which expects {} bytes, but the copies bring {}", phase, fault.wanted, fault.given),
        "expect exactly the bytes that the copies of this phase bring"};
  return {fmt::format("{}, which needs {} arrival{} but gets {}", phase, fault.wanted,
                      fault.wanted == 1 ? "" : "s", fault.given),
          fault.given != 0 ? "initialise it with the number of arrivals that each phase gets"
                           : "let the other side arrive at it once in each phase; if it does, wait with the "
                             "parity 0 at the barrier's first use, then 1, and so on"};
}

void check(const KernelFacts& kernel, Findings& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Deadlock)) {
    auto [lack, help] = explain(kernel, *hazard);
    Finding& finding = findings.emplace_back(findingAtAccess(
        kBarrierDeadlock, kernel, *hazard,
        fmt::format("{}{} waits forever {}", firstThread(*hazard), absoluteTime(kernel, *hazard, 0), lack),
        std::move(help)));
    addOtherThread(finding, kernel, *hazard, fmt::format("meanwhile {} waits here", secondThread(*hazard)));
  }
}

}  // namespace

const Rule kBarrierDeadlock{
    .id = "barrier-deadlock",
    .summary = "a wait at a barrier or for a flag never ends",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
