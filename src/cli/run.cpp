#include "smemlint/cli/run.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>

#include "check.h"
#include "publish.h"
#include "smemlint/lsp/server.h"
#include "smemlint/report/names.h"
#include "smemlint/report/plain_page.h"
#include "smemlint/report/rule_pages.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

using triage::ExitStatus;

void listRules(const Environment& environment) {
  for (const Rule* rule : environment.rules) {
    environment.out << fmt::format("{:<24}{:<9}{}{}\n", rule->id, report::nameOf(rule->severity),
                                   rule->summary,
                                   rule->group == RuleGroup::Performance ? " (performance: off by default)"
                                   : rule->group == RuleGroup::OnRequest ? " (off by default)"
                                                                         : "");
  }
}

void explain(const std::string& id, const Environment& environment) {
  const std::string_view page = report::rulePage(ruleNamed(id, environment.rules).id);
  if (page.empty()) throw InputError("this build has no page for the rule '{}'", id);
  environment.out << report::plainPage(page);
}

ExitStatus lint(Options options, const Environment& environment) {
  if (!options.standardInput.empty()) {
    const auto text = llvm::MemoryBuffer::getSTDIN();
    if (!text) throw InputError("cannot read standard input: {}", text.getError().message());
    options.unsaved[canonicalPath(options.standardInput)] = (*text)->getBuffer();
  }
  Check check(options, environment);
  if (!options.output.empty()) refuseToOverwriteInput(check.plan(), check.results(), options, environment);
  for (const auto& [file, result] : check.results()) environment.out << result.dump;
  if (options.fix) check.fixing().apply();
  triage::Report report = check.report();
  if (options.diff) {
    check.fixing().printDiff();
    // They are not verified, so the totals are not to count them.
    for (Finding& finding : report.findings) finding.fixes.clear();
    publishSummary(report, options, check.sources(), environment);
  } else {
    check.fixing().verify(report);
    publish(report, options, check.sources(), environment);
  }
  return triage::exitStatus(report);
}

ExitStatus serve(const Options& options, const Environment& environment) {
  const auto checkOne = [&](const std::string& file, const Texts& unsaved) {
    Options own = options;
    own.paths = {file};
    own.unsaved = unsaved;
    own.usage = own.quiet = true;
    Check check(own, environment);
    lsp::Checked checked{check.report()};
    check.fixing().verify(checked.report);
    for (const auto& [unit, result] : check.results()) {
      checked.reads.insert(unit);
      checked.reads.insert(result.includedFiles.begin(), result.includedFiles.end());
    }
    return checked;
  };
  // The protocol asks for status 1 of a server that is left without a shutdown.
  return lsp::serve(stdin, environment.out, {checkOne, environment.directory, options.workers.parallel})
             ? ExitStatus::Clean
             : ExitStatus::Findings;
}

}  // namespace

ExitStatus run(std::span<const std::string> arguments, const Environment& environment) {
  try {
    const Options options = parseOptions(arguments, environment.directory);
    if (!options.reply.empty()) {
      environment.out << options.reply;
    } else if (options.listRules) {
      listRules(environment);
    } else if (!options.explain.empty()) {
      explain(options.explain, environment);
    } else {
      return options.lsp ? serve(options, environment) : lint(options, environment);
    }
    return ExitStatus::Clean;
  } catch (const std::runtime_error& error) {
    environment.err << "smemlint: error: " << printable(error.what()) << '\n';
    return ExitStatus::Failure;
  }
}

}  // namespace smemlint::cli
