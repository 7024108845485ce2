#include "check.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/driver/execute.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/stale.h"

namespace smemlint::cli {
namespace {

/// Drops the names that occur in any source under `folder`, checked or not.
void dropNamesWrittenUnder(const std::string& folder, std::map<std::string, Location>& names) {
  if (names.empty()) return;
  for (const project::Input& input : project::FolderSearch().find(folder, {.wants = project::isAnySource})) {
    const std::string text = currentText(input.file, {}).value_or("");
    std::erase_if(names, [&](const auto& name) { return hasWord(text, name.first); });
    if (names.empty()) return;
  }
}

/// Reports configured kernel names that the project lacks.
std::vector<LocatedMessage> findUnknownKernels(const triage::Results& results, SettingsResolver& settings) {
  std::map<std::string, const Config*> configs;
  std::set<std::string_view> seen;
  for (const auto& [file, result] : results) {
    const Config& config = settings.configFor(file);
    configs.emplace(config.directory, &config);
    for (const KernelResult& kernel : result.kernels) seen.insert(triage::plainKernelName(kernel.name));
  }
  const std::vector<std::string_view> candidates(seen.begin(), seen.end());
  std::vector<LocatedMessage> notices;
  for (const auto& [folder, config] : configs) {
    std::map<std::string, Location> unknown;
    for (const auto& [key, kernel] : config->kernels) {
      if (const std::string_view name = triage::plainKernelName(key); !seen.contains(name))
        unknown.emplace(name, kernel.where);
    }
    dropNamesWrittenUnder(folder, unknown);
    for (const auto& [name, where] : unknown)
      notices.push_back(
          {where, fmt::format("there is no kernel '{}'{}", name,
                              name.find("::") != std::string::npos ? "; write its name without the namespace"
                                                                   : suggestion(name, candidates))});
  }
  return notices;
}

void describeInference(const driver::JobPlan& plan, triage::Report& report) {
  std::set<std::string> settings;
  for (const driver::Job& job : plan.jobs) {
    for (const project::InferredBuild& build : job.inferred) {
      for (std::string& setting : build.summary()) settings.insert(std::move(setting));
      for (const std::string& arch : build.settings.archs) settings.insert("-arch=" + arch);
      llvm::append_range(report.notices, build.headers.ties);
    }
  }
  report.inferred.assign(settings.begin(), settings.end());
}

}  // namespace

CheckCommand::CheckCommand(const Options& options, const ProcessEnvironment& environment)
    : options_(options),
      environment_(environment),
      settings_(options, environment.rules, environment.directory),
      written_(baselineToWrite()),
      policy_(makePolicy()),
      plan_(makePlan()),
      fixer_(plan_.jobs, analyze(), policy_, options, environment) {}

/// Loads an existing --write-baseline file, so that a file of another kind is never overwritten.
std::optional<triage::Baseline> CheckCommand::baselineToWrite() const {
  if (options_.writeBaseline.empty()) return std::nullopt;
  const std::string path = absolutePath(options_.writeBaseline, environment_.directory);
  return llvm::sys::fs::exists(path) ? triage::Baseline::load(path) : triage::Baseline(path);
}

triage::TriagePolicy CheckCommand::makePolicy() {
  triage::TriagePolicy policy = settings_.policy();
  policy.prior = &prior_;
  if (written_) policy.baselineFor = [this](const std::string&) { return &*written_; };
  return policy;
}

driver::JobPlan CheckCommand::makePlan() {
  using enum driver::PlanOptions::Scope;
  driver::JobPlan plan =
      driver::planJobs({.paths = options_.paths,
                        .directory = environment_.directory,
                        .database = options_.database,
                        .scope = !options_.changed.empty() ? Changes
                                 : options_.hook           ? Commit
                                                           : Paths,
                        .revision = options_.changed,
                        .excludesMore = !options_.exclude.empty(),
                        .unsaved = options_.unsaved,
                        .shard = options_.shard,
                        .settingsFor = [this](const std::string& file) { return settings_.forFile(file); },
                        .systemFolders = environment_.systemFolders});
  // Load the baselines now, so that a bad one fails before the analysis.
  for (const driver::Job& job : plan.jobs) policy_.baselineFor(job.parse().file);
  return plan;
}

triage::Results CheckCommand::analyze() {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const bool showsProgress = plan_.jobs.size() > 1 && environment_.err.has_colors() && !options_.quiet;
  driver::WorkerOptions workers = options_.workers;
  if (showsProgress) {
    workers.onStart = [&](std::size_t index, std::size_t total, const std::string& file) {
      // Truncate the progress line, because a line that wraps cannot be cleared.
      environment_.err << fmt::format("{}[{}/{}] {:.48}", kClearLine, index + 1, total,
                                      printable(llvm::sys::path::filename(file)));
    };
  }
  triage::Results results = driver::execute(plan_.jobs, environment_.analyze, workers);
  prior_.earlier = driver::compareDependents(plan_, results, environment_.analyze, workers);
  for (const auto& [file, change] : plan_.changes) prior_.changed.insert(file);
  if (showsProgress) environment_.err << kClearLine;
  return results;
}

void CheckCommand::writeBaseline() {
  triage::forgetExamined(*written_, results(), plan_.covers, policy_, sources_);
  triage::accept(results(), policy_, *written_, sources_, options_.baselineNotes);
  written_->save();
}

triage::Report CheckCommand::report() {
  sources_ = fixer_.currentSources();
  if (written_) writeBaseline();
  triage::Report report = triage::triage(results(), policy_, sources_);
  std::vector<std::string_view> rules;
  for (const Rule* rule : environment_.rules) rules.push_back(rule->id);
  report.notices.insert(report.notices.begin(), plan_.notices.begin(), plan_.notices.end());
  describeInference(plan_, report);
  for (const auto& [file, result] : results()) llvm::append_range(report.notices, result.notices);
  llvm::append_range(report.notices,
                     triage::findStaleSuppressions(results(), plan_.covers, rules, policy_, sources_));
  llvm::append_range(report.notices, findUnknownKernels(results(), settings_));
  // Every file that includes a header repeats its notices.
  std::set<std::pair<Location, std::string>> seen;
  std::erase_if(report.notices, [&](const LocatedMessage& notice) {
    return !seen.emplace(notice.where, notice.message).second;
  });
  return report;
}

}  // namespace smemlint::cli
