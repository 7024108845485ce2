#include "smemlint/rules/symptoms.h"

#include "common.h"

namespace smemlint::rules {
namespace {

using Fault = ir::BarrierFault::Kind;

bool isMisuse(const Hazard& hazard, Fault fault) {
  return hazard.kind == Hazard::Kind::BarrierMisuse && hazard.fault.kind == fault;
}

/// Whether one barrier could stand both after the initialisation of an mbarrier and between the accesses.
bool publishingCures(const KernelFacts& kernel, const Hazard& unpublished, const Hazard& race) {
  const auto at = [&](const Event& event) { return kernel.site(event.site).statement; };
  return !race.pending &&
         std::max(at(unpublished.second), at(race.first)) < std::min(at(unpublished.first), at(race.second));
}

bool explains(const KernelFacts& kernel, const Hazard& cause, const Hazard& symptom) {
  // The wait that would order the accesses is also what keeps a thread from running a phase ahead.
  if (cause.kind == Hazard::Kind::Race) return isMisuse(symptom, Fault::RunsAhead);
  if (!isMisuse(cause, Fault::Unpublished)) return false;
  return symptom.kind == Hazard::Kind::Race
             ? publishingCures(kernel, cause, symptom)
             : symptom.kind == Hazard::Kind::PeerNotStarted && cause.first.owner != cause.first.block;
}

}  // namespace

void linkSymptoms(const KernelFacts& kernel, std::span<Finding> findings) {
  for (Finding& symptom : findings) {
    const auto cause = llvm::find_if(findings, [&](const Finding& other) {
      return symptom.hazard != nullptr && other.hazard != nullptr && other.severity >= symptom.severity &&
             explains(kernel, *other.hazard, *symptom.hazard);
    });
    if (cause == findings.end()) continue;
    if (!cause->root) cause->root = {cause->rule, cause->where};
    symptom.root = cause->root;
  }
}

}  // namespace smemlint::rules
