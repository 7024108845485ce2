#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  std::set<Location> reads;
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::Unfenced)) {
    const Location& store = kernel.site(hazard->first.site).where;
    const Location& read = kernel.site(hazard->second.site).where;
    if (!reads.insert(read).second) continue;
    Finding& finding = findings.emplace_back(findingFor(
        kMissingProxyFence, kernel, *hazard, read,
        fmt::format("{}, which {} writes at {}, with no fence.proxy.async between", describe(kernel, *hazard, hazard->second),
                    threadName(hazard->setting, hazard->first), facts::lineName(store, read))));
    finding.help = "let each writer run fence.proxy.async after its stores and before the barrier";
    finding.flow = {{store, describe(kernel, *hazard, hazard->first)}, {read, describe(kernel, *hazard, hazard->second)}};
    finding.related = {finding.flow.front()};
    addCalls(finding, kernel, hazard->first.site);
    addCalls(finding, kernel, hazard->second.site);
    addLaunch(finding, hazard->setting);
  }
}

}  // namespace

const Rule kMissingProxyFence{
    .id = "missing-proxy-fence",
    .summary = "a bulk store or a tensor core reads what threads have stored, with no proxy fence between",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
