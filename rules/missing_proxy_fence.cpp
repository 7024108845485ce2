#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  std::set<Location> reads;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Unfenced)) {
    const Location& store = kernel.place(hazard->first);
    const Location& read = kernel.place(hazard->second);
    if (!reads.insert(read).second) continue;
    Finding& finding = findings.emplace_back(findingFor(
        kMissingProxyFence, kernel, *hazard, hazard->second.site,
        fmt::format("{}, which {} writes at {}, with no fence.proxy.async between",
                    describe(kernel, *hazard, hazard->second), firstThread(*hazard), lineName(store, read))));
    finding.help = "let each writer run fence.proxy.async after its stores and before the barrier";
    // One fence serves all the stores of a function.
    const ir::InlinedFrame& writer = kernel.program().frames[kernel.frameOf(hazard->first.site)];
    setRoot(finding, kernel.kernel.where, facts::withoutTemplateArguments(writer.function));
    addAccesses(finding, kernel, *hazard);
    addLaunch(finding, hazard->launchInfo);
  }
}

}  // namespace

const Rule kMissingProxyFence{
    .id = "missing-proxy-fence",
    .summary = "a bulk copy or a tensor core uses what threads have stored, with no proxy fence between",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
