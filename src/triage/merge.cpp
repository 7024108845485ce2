#include "smemlint/triage/merge.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

namespace smemlint::triage {
namespace {

void absorb(Finding& leader, const Finding& other) {
  const auto isThere = [&](const LocatedMessage& remark) { return remark.where.startsOnLineOf(other.where); };
  if (other.rule != leader.rule)
    leader.related.push_back({other.where, "for the same reason, " + other.message});
  else if (!leader.where.startsOnLineOf(other.where) && std::ranges::none_of(leader.related, isThere))
    leader.related.push_back({other.where, "the same cause shows here"});
}

}  // namespace

int rankOf(const KernelResult& kernel) {
  switch (kernel.verdict()) {
    case Verdict::Proved: return kernel.usesShared || kernel.usesMasks ? 1 : 0;
    case Verdict::Checked: return 2;
    case Verdict::Skipped: return 3;
    case Verdict::Flagged: break;
  }
  return 4;
}

std::string_view familyOf(const Finding& finding) {
  return finding.rule == "warp-race" ? "shared-race" : std::string_view(finding.rule);
}

std::string_view plainKernelName(std::string_view kernel) {
  const std::string_view name = kernel.substr(0, kernel.find('<'));
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

std::vector<FindingGroup> groupByCause(const std::vector<Finding>& findings) {
  std::vector<std::size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
    const Finding& a = findings[left];
    const Finding& b = findings[right];
    if (a.severity != b.severity) return a.severity > b.severity;
    return std::pair(placeOf(a.where), a.rule) < std::pair(placeOf(b.where), b.rule);
  });

  std::map<std::pair<Place, std::string_view>, FindingGroup> causes;
  std::map<std::tuple<std::string_view, Place, Place>, FindingGroup*> causeOfPair;
  for (const std::size_t index : order) {
    const Finding& finding = findings[index];
    const Place place = placeOf(finding.where);
    const Place other = finding.partner.valid() ? placeOf(finding.partner) : place;
    const auto mirror = causeOfPair.find({finding.rule, other, place});
    FindingGroup& cause = mirror != causeOfPair.end() ? *mirror->second : causes[{place, familyOf(finding)}];
    cause.push_back(index);
    causeOfPair.try_emplace({finding.rule, place, other}, &cause);
  }

  std::vector<FindingGroup> result;
  result.reserve(causes.size());
  for (auto& [key, cause] : causes) result.push_back(std::move(cause));
  return result;
}

Finding mergeCause(const std::vector<Finding>& findings, const FindingGroup& cause, std::size_t member) {
  std::set<std::pair<Location, Location>> races;
  for (const std::size_t index : cause)
    races.insert(findings[index].races.begin(), findings[index].races.end());
  Finding finding = findings[member];
  finding.races.assign(races.begin(), races.end());
  return finding;
}

void mergeByRoot(std::vector<Finding>& findings) {
  const auto rootOf = [](const Finding& finding) {
    return std::tuple(finding.root->rule, placeOf(finding.root->anchor), finding.root->detail);
  };
  const auto rank = [](const Finding& finding) {
    return std::pair(finding.severity, finding.rule == finding.root->rule);
  };
  std::map<std::tuple<std::string, Place, std::string>, Finding*> leaders;
  for (Finding& finding : findings) {
    if (!finding.root) continue;
    Finding*& leader = leaders[rootOf(finding)];
    if (leader == nullptr || rank(finding) > rank(*leader)) leader = &finding;
  }
  std::vector<bool> merged;
  for (const Finding& finding : findings) {
    Finding* leader = finding.root ? leaders.at(rootOf(finding)) : nullptr;
    merged.push_back(leader != nullptr && leader != &finding);
    if (merged.back()) absorb(*leader, finding);
  }
  std::vector<Finding> kept;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (!merged[index]) kept.push_back(std::move(findings[index]));
  }
  findings = std::move(kept);
}

}  // namespace smemlint::triage
