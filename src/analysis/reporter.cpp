#include "reporter.h"

#include "smemlint/model/rule.h"
#include "smemlint/rewrite/repairs.h"
#include "smemlint/rules/advice.h"
#include "smemlint/rules/symptoms.h"
#include "smemlint/rules/table.h"
#include "smemlint/show/show.h"

namespace smemlint::analysis {

void Reporter::writeFixes(Finding& finding, const lower::KernelSyntax& syntax) const {
  const std::vector<Repair> repairs = std::exchange(finding.repairs, {});
  // A note may be a guess, which is no ground for changing code. And an edit cannot be carried back into a
  // string that was pieced together.
  if (!request_.writesFixes || finding.severity == Severity::Note || !request_.parse.origins.empty()) return;
  for (const Repair& repair : repairs) {
    for (Fix& fix : rewrite::writeRepair(repair, syntax)) {
      fix.advice = rules::adviceFor(finding, repair, fix);
      finding.fixes.push_back(std::move(fix));
    }
  }
}

std::vector<Finding> Reporter::report(const facts::KernelFacts& facts, const lower::KernelSyntax& syntax) {
  std::vector<Finding> findings;
  for (const Rule* rule : rules::allRules()) {
    if (request_.rules.contains(std::string(rule->id))) rule->check(facts, findings);
  }
  rules::linkSymptoms(facts, findings);
  for (Finding& finding : findings) {
    if (request_.unknownMacro) finding.related.push_back(*request_.unknownMacro);
    const facts::Hazard* hazard = std::exchange(finding.hazard, nullptr);
    if (hazard != nullptr && request_.pictures) finding.picture = show::draw(facts, *hazard);
    if (hazard != nullptr && request_.reproducers && finding.severity != Severity::Note)
      finding.reproducer = reproduce(facts, *hazard, syntax);
  }
  return findings;
}

Reproducer Reporter::reproduce(const facts::KernelFacts& facts, const facts::Hazard& hazard,
                               const lower::KernelSyntax& syntax) {
  if (request_.parse.embedded) return {.refusal = "an #include cannot name a kernel in a string"};
  if (!undefinedSymbols_) undefinedSymbols_ = undefinedSymbols(syntax);
  Reproducer reproducer = show::reproduce(facts, hazard, signatureOf(syntax), *undefinedSymbols_);
  reproducer.source = request_.parse.file;
  reproducer.flags = request_.parse.flags;
  reproducer.architecture = request_.parse.arch;
  return reproducer;
}

}  // namespace smemlint::analysis
