#include "check.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "kernel_names.h"
#include "smemlint/driver/execute.h"
#include "smemlint/driver/git.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/stale.h"

namespace smemlint::cli {

Check::Check(const Options& options, const Environment& environment)
    : options_(options),
      environment_(environment),
      settings_(options, environment.rules, environment.directory),
      written_(baselineToWrite()),
      policy_(makePolicy()),
      plan_(makePlan()),
      fixing_(plan_.jobs, analyze(), policy_, options, environment) {}

/// It is read first, so that no other kind of file is overwritten.
std::optional<triage::Baseline> Check::baselineToWrite() const {
  if (options_.writeBaseline.empty()) return std::nullopt;
  const std::string path = absolutePath(options_.writeBaseline, environment_.directory);
  return llvm::sys::fs::exists(path) ? triage::Baseline::load(path) : triage::Baseline(path);
}

triage::Policy Check::makePolicy() {
  triage::Policy policy = settings_.policy();
  if (written_) policy.baselineFor = [this](const std::string&) { return &*written_; };
  return policy;
}

driver::Plan Check::makePlan() {
  driver::Plan plan = driver::planJobs(
      {.paths = options_.paths,
       .directory = environment_.directory,
       .database = options_.database,
       .changed = options_.changed.empty()
                      ? std::nullopt
                      : std::optional(driver::changedFiles(environment_.directory, options_.changed)),
       .unsaved = options_.unsaved,
       .shard = options_.shard,
       .settingsFor = [&](const std::string& file) { return settings_.forFile(file); }});
  // A bad baseline is to cost no analysis.
  for (const driver::Job& job : plan.jobs) policy_.baselineFor(job.parse().file);
  return plan;
}

triage::Results Check::analyze() const {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const bool showsProgress = plan_.jobs.size() > 1 && environment_.err.has_colors() && !options_.quiet;
  driver::WorkerOptions workers = options_.workers;
  if (showsProgress) {
    workers.onStart = [&](std::size_t index, std::size_t total, const std::string& file) {
      // Short, because a line that wraps cannot be cleared.
      environment_.err << fmt::format("{}[{}/{}] {:.48}", kClearLine, index + 1, total,
                                      printable(llvm::sys::path::filename(file)));
    };
  }
  triage::Results results = driver::execute(plan_.jobs, environment_.analyze, workers);
  if (showsProgress) environment_.err << kClearLine;
  return results;
}

/// Files that this run did not see in full keep their entries.
void Check::writeBaseline() {
  const auto isCovered = [&](const std::string& file) {
    return llvm::any_of(plan_.covered, [&](const std::string& root) { return liesUnder(file, root); });
  };
  std::set<std::string> seen;
  for (const auto& [file, result] : results()) {
    if (result.failure.empty() && isCovered(file)) seen.insert(file);
    llvm::copy_if(result.includedFiles, std::inserter(seen, seen.end()), isCovered);
  }
  written_->forget(seen);
  triage::accept(results(), policy_, *written_, sources_);
  written_->save();
}

triage::Report Check::report() {
  sources_ = fixing_.currentSources();
  if (written_) writeBaseline();
  triage::Report report = triage::triage(results(), policy_, sources_);
  std::vector<std::string_view> rules;
  for (const rules::Rule* rule : environment_.rules) rules.push_back(rule->id);
  report.notices = plan_.notices;
  llvm::append_range(report.notices,
                     triage::findStaleSuppressions(results(), plan_.covered, rules, policy_, sources_));
  llvm::append_range(report.notices, findUnknownKernels(results(), settings_));
  return report;
}

}  // namespace smemlint::cli
