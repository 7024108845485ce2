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

}  // namespace

KernelResult summarize(const facts::KernelFacts& kernel) {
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
  result.verdict = kernel.usesShared || !kernel.externalCalls.empty() ? Verdict::Checked : Verdict::Proved;
  result.reason = kernel.usesShared ? describeRuns(kernel) : "it uses no shared memory and has no barrier";
  if (!kernel.externalCalls.empty()) {
    const facts::Gap& call = kernel.externalCalls.front();
    result.reason += fmt::format("; {}: {}, and is taken to leave shared memory alone",
                                 place(kernel, call.site), call.reason);
  }
  return result;
}

}  // namespace smemlint::analysis
