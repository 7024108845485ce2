#include "smemlint/rules/postprocess.h"

#include "common.h"

namespace smemlint::rules {
namespace {

bool isMisuse(const Hazard& hazard, Fault::Kind fault) {
  return hazard.kind == Kind::BarrierMisuse && hazard.fault.kind == fault;
}

/// Whether a barrier between an mbarrier's initialisation and its use could also fix the race.
bool publishingCures(const KernelFacts& kernel, const Hazard& unpublished, const Hazard& race) {
  const auto at = [&](const Event& event) { return kernel.statementOf(event); };
  return !race.pending &&
         std::max(at(unpublished.second), at(race.first)) < std::min(at(unpublished.first), at(race.second));
}

bool explains(const KernelFacts& kernel, const Hazard& cause, const Hazard& symptom) {
  // A missing wait causes both a race and a thread that runs an mbarrier phase ahead.
  if (cause.kind == Kind::Race) return isMisuse(symptom, Fault::Kind::RunsAhead);
  if (!isMisuse(cause, Fault::Kind::Unpublished)) return false;
  return symptom.kind == Kind::Race
             ? publishingCures(kernel, cause, symptom)
             : symptom.kind == Kind::PeerNotStarted && cause.first.owner != cause.first.block;
}

using Side = repair::InsertBarrier::Point::Side;

std::string advise(const Location& from, const repair::InsertBarrier& repair) {
  constexpr std::size_t kMaxPlaces = 4;
  std::vector<std::string> places;
  bool splitsBranch = false;
  auto points = repair.points;
  std::ranges::stable_sort(points, {}, [](const auto& point) {
    return std::tuple(point.statement, point.side != Side::Before, point.side == Side::After);
  });
  for (const auto& point : points) {
    Location where = point.statement;
    if (point.side == Side::After) where.line = where.endLine;
    const std::string line = lineName(where, from);
    places.push_back(point.side == Side::Within ? "between the read and the write of " + line
                                                : (point.side == Side::Before ? "before " : "after ") + line);
    splitsBranch |= point.branch.valid();
  }
  if (places.size() > kMaxPlaces) {
    places.resize(kMaxPlaces - 1);
    places.emplace_back("likewise in the steps that follow");
  }
  return fmt::format("add {} {}{}", repair.warp ? "__syncwarp()" : "__syncthreads()", facts::listed(places),
                     splitsBranch ? ", splitting the branch so that all threads reach it" : "");
}

}  // namespace

std::string adviceFor(const Finding& finding, const Repair& repair, const Fix& fix) {
  if (const auto* barriers = std::get_if<repair::InsertBarrier>(&repair))
    return advise(finding.where, *barriers);
  return std::holds_alternative<repair::ConvergeBarrier>(repair)
             ? fix.description + ", so that all threads of the block reach the barrier"
             : "";
}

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
