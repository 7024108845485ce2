#include "verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "smemlint/facts/static_layout.h"
#include "smemlint/facts/wording.h"

namespace smemlint::analysis {
namespace {

constexpr std::size_t kMaxListed = 4;

std::string listed(const std::vector<std::string>& items) {
  const std::size_t shown = std::min(items.size(), kMaxListed);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, ", "),
                     shown < items.size() ? fmt::format(" and {} more", items.size() - shown) : "");
}

std::string place(const facts::KernelFacts& kernel, ir::SiteId site) {
  return facts::lineName(kernel.site(site).where, kernel.kernel.where);
}

std::string describeRuns(const facts::KernelFacts& kernel) {
  std::vector<std::string> shapes;
  for (const facts::Setting& setting : kernel.settings)
    shapes.push_back(facts::blockName(setting.block) + (setting.blockAssumed ? " (assumed)" : ""));
  std::string reason = fmt::format("ran {} scenario{} with blocks of {}", kernel.runs,
                                   kernel.runs == 1 ? "" : "s", listed(shapes));
  if (kernel.kernel.templateArguments != ir::Kernel::Arguments::Given)
    reason += "; nothing instantiates it, so its template arguments are guessed";
  if (kernel.cutShort) reason += "; a scenario was cut short";

  std::set<std::pair<std::string, std::uint32_t>> seen;
  std::vector<std::string> lines;
  for (const ir::SiteId site : kernel.unreached) {
    if (seen.insert({kernel.site(site).where.file, kernel.site(site).where.line}).second)
      lines.push_back(place(kernel, site));
  }
  if (!lines.empty()) reason += "; none reached " + listed(lines);
  return reason;
}

/// Names every launch, however many: they are the conditions of the proof.
std::string describeProof(const facts::KernelFacts& kernel, const facts::Proof& proof) {
  std::vector<std::string> launches;
  for (const facts::LaunchCase& launch : proof.launches) {
    const auto setting = std::ranges::find(kernel.settings, launch.block, &facts::Setting::block);
    std::string& text = launches.emplace_back(facts::blockName(launch.block));
    if (setting != kernel.settings.end() && setting->blockAssumed) text += " (assumed)";
    for (const auto& [index, value] : launch.arguments)
      text += fmt::format(" and {} = {}", kernel.program().params[index].name, value);
  }
  std::string reason = fmt::format("for blocks of {}, if assertions hold and indices stay in bounds",
                                   fmt::join(launches, ", or "));
  if (proof.passesReturned) reason += "; threads that have returned count as arrived at a barrier";
  if (kernel.kernel.templateArguments != ir::Kernel::Arguments::Given)
    reason += "; nothing instantiates it, so its template arguments are guessed";
  return reason;
}

std::string describeObstacle(const facts::KernelFacts& kernel, const facts::Proof& proof) {
  std::vector<std::string> places;
  for (const ir::SiteId site : proof.sites) {
    if (site != 0 && !llvm::is_contained(places, place(kernel, site))) places.push_back(place(kernel, site));
  }
  return fmt::format("; no proof{}{}: {}", places.empty() ? "" : " at ", fmt::join(places, " and "),
                     proof.obstacle);
}

}  // namespace

bool deservesProof(const facts::KernelFacts& kernel) {
  using enum facts::Hazard::Kind;
  return kernel.usesShared && kernel.runs != 0 && kernel.kernel.refusal.empty() && kernel.gaps.empty() &&
         llvm::none_of(kernel.hazards, [](const facts::Hazard& hazard) {
           return hazard.kind == Race || hazard.kind == Divergence;
         });
}

KernelResult summarize(const facts::KernelFacts& kernel, const facts::Proof& proof) {
  KernelResult result{.name = kernel.kernel.name,
                      .where = kernel.kernel.where,
                      .usesShared = kernel.usesShared,
                      .staticSharedBytes = layOutStatic(kernel).bytes,
                      .verdict = Verdict::Skipped,
                      .reason = kernel.kernel.refusal};
  if (!result.reason.empty()) return result;
  if (!kernel.gaps.empty()) {
    result.reason =
        fmt::format("{}: {}", place(kernel, kernel.gaps.front().site), kernel.gaps.front().reason);
    return result;
  }
  if (kernel.usesShared && kernel.runs == 0) {
    result.reason = "no valid launch could be found or assumed; name a block shape with --block-dim";
    return result;
  }
  const bool trivial = !kernel.usesShared && kernel.externalCalls.empty();
  result.verdict = proof.holds || trivial ? Verdict::Proved : Verdict::Checked;
  result.reason = proof.holds         ? describeProof(kernel, proof)
                  : kernel.usesShared ? describeRuns(kernel)
                                      : "it uses no shared memory and has no barrier";
  if (!proof.obstacle.empty()) result.reason += describeObstacle(kernel, proof);
  // Each is a condition of a proof, so all are named.
  std::set<std::string> named;
  for (const facts::Gap& call : kernel.externalCalls) {
    if (named.insert(call.reason).second)
      result.reason +=
          fmt::format("; {}: {}, and is taken to leave shared memory alone{}", place(kernel, call.site),
                      call.reason, proof.holds ? " and to hold no barrier" : "");
  }
  return result;
}

}  // namespace smemlint::analysis
