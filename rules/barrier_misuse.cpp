#include "common.h"

namespace smemlint::rules {
namespace {

struct MisuseText {
  std::string action;
  std::string help;
  std::string other;  ///< What the second thread does.
};

MisuseText mixedRounds(const Hazard& hazard) {
  const Fault& fault = hazard.fault;
  const std::string other = secondThread(hazard);
  if (fault.wanted == 0 || fault.given == 0)
    return {
        fmt::format(
            "{} at barrier {}, where {} may be {} at the same time",
            fault.given != 0 ? fmt::format("counts {} threads", fault.given) : "waits for the whole block",
            fault.number, other,
            fault.wanted != 0 ? fmt::format("counting {}", fault.wanted) : "waiting for the whole block"),
        fault.number == 0
            ? "use a number from 1 to 15, since __syncthreads() is barrier 0 with no count"
            : "give all threads of a round the same count; none is not the same as that of the block",
        "comes to the same barrier"};
  return {fault.wanted != fault.given
              ? fmt::format("counts {} threads at barrier {}, where {} may be counting {} at the same time",
                            fault.given, fault.number, other, fault.wanted)
              : fmt::format("may join a round of barrier {} that already has its {} threads", fault.number,
                            fault.wanted),
          "give each group of threads a barrier of its own, and let a round end before the next begins",
          "comes to the same barrier"};
}

MisuseText explain(const KernelFacts& kernel, const Hazard& hazard) {
  const Fault& fault = hazard.fault;
  if (fault.kind == Fault::Kind::MixedRounds) return mixedRounds(hazard);
  if (fault.kind == Fault::Kind::MixedVotes)
    return {fmt::format("meets {} in a round of barrier {}, and only one of the two votes",
                        secondThread(hazard), fault.number),
            "use bar.red in all threads of the round, or in none", "comes to the same barrier"};
  if (fault.kind == Fault::Kind::NobodyWaits)
    return {fmt::format("ends a round of barrier {} in which all {} threads arrive and none waits",
                        fault.number, fault.wanted),
            "let the threads that need the others' work use bar.sync"};
  if (fault.kind == Fault::Kind::SecondArrival)
    return {"arrives at the cluster's barrier again before it has waited", "pair each arrival with a wait"};
  if (fault.kind == Fault::Kind::BadOperand)
    return {fmt::format("counts {} threads at barrier {}", fault.wanted, fault.number),
            "a block has barriers 0 to 15, and a count must be a multiple of 32"};
  const std::string barrier = elementName(kernel, hazard.first);
  const std::string publish =
      fmt::format("initialise it in one thread, and call {} before any other uses it",
                  hazard.first.owner != hazard.first.block ? "cluster.sync()" : "__syncthreads()");
  if (fault.kind == Fault::Kind::Uninitialized)
    return {fmt::format("uses the mbarrier {}, which nothing has initialised", barrier), publish};
  const std::string other = secondThread(hazard);
  if (fault.kind == Fault::Kind::LateExpectation)
    return {
        fmt::format("adds a copy to phase {} of {}, which may have had its last arrival and ended by then",
                    fault.number, barrier),
        "let the thread that expects the bytes arrive afterwards, as mbarrier.arrive.expect_tx does"};
  if (fault.kind == Fault::Kind::InUse)
    return {fmt::format("resets the mbarrier {}, which {} may still be using", barrier, other),
            "call __syncthreads() after its last use and before it is invalidated or initialised again",
            "uses it"};
  if (fault.kind == Fault::Kind::Overwritten)
    return {fmt::format("uses the mbarrier {}, which {} has overwritten", barrier, other),
            "give the barrier eight bytes of its own", "overwrites it"};
  if (fault.kind == Fault::Kind::WaitOnPeer)
    return {fmt::format("waits at the mbarrier {}, but can only wait at one of its own block", barrier),
            "give each block a barrier, and let the others arrive at it"};
  if (fault.kind == Fault::Kind::Unpublished)
    return {fmt::format("uses the mbarrier {}, which {} may not have initialised yet", barrier, other),
            publish, "initialises it"};
  const std::string when = absoluteTime(kernel, hazard, 0);
  return {
      fmt::format("arrives at {}{} although phase {} already has its {} arrival{}, and may not have ended",
                  barrier, when, fault.number, fault.wanted, fault.wanted == 1 ? "" : "s"),
      fault.kind == Fault::Kind::EarlyArrival
          ? "initialise it with the number of arrivals that each phase gets"
      : when.empty()
          ? "wait for the phase to end before this thread arrives again; if both arrivals belong to one "
            "phase, count both where the barrier is initialised"
          : "before this, wait for the other side to finish with the stage, so that this thread "
            "cannot run a phase ahead",
      "initialises it"};
}

void check(const KernelFacts& kernel, Findings& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Kind::BarrierMisuse)) {
    const MisuseText wording = explain(kernel, *hazard);
    Finding& finding = findings.emplace_back(findingAtAccess(
        kBarrierMisuse, kernel, *hazard, firstThread(*hazard) + ' ' + wording.action, wording.help));
    addOtherThread(finding, kernel, *hazard, secondThread(*hazard) + ' ' + wording.other);
  }
}

}  // namespace

const Rule kBarrierMisuse{
    .id = "barrier-misuse",
    .summary = "what an mbarrier or a named barrier does depends on timing",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
