#include "smemlint/cli/run.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <array>
#include "fixing.h"
#include "smemlint/cli/options.h"
#include "smemlint/cli/settings.h"
#include "smemlint/driver/execute.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/names.h"
#include "smemlint/report/reproducers.h"
#include "smemlint/report/rule_pages.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/triage.h"

namespace smemlint::cli {
namespace {

using triage::ExitStatus;
using Results = std::map<std::string, analysis::FileResult>;

void listRules(const Environment& environment) {
  for (const rules::Rule* rule : environment.rules) {
    environment.out << fmt::format("{:<24}{:<9}{}{}\n", rule->id, report::nameOf(rule->severity),
                                   rule->summary,
                                   rule->group == rules::Group::Performance ? " (performance: off by default)"
                                   : rule->group == rules::Group::OnRequest ? " (off by default)"
                                                                            : "");
  }
}

void explain(const std::string& id, const Environment& environment) {
  const std::string_view page = report::rulePage(ruleNamed(id, environment.rules).id);
  if (page.empty()) throw InputError("this build has no page for the rule '{}'", id);
  environment.out << page;
}

std::vector<driver::Job> plan(const Options& options, Settings& settings, const Environment& environment) {
  return driver::planJobs({.paths = options.paths,
                           .directory = environment.directory,
                           .database = options.database,
                           .shard = options.shard,
                           .settingsFor = [&](const std::string& file) { return settings.forFile(file); }});
}

Results analyze(std::span<const driver::Job> jobs, const Options& options, const Environment& environment) {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const bool showsProgress = jobs.size() > 1 && environment.err.has_colors();
  driver::WorkerOptions workers = options.workers;
  if (showsProgress) {
    workers.onStart = [&](std::size_t index, std::size_t total, const std::string& file) {
      // Short, because a line that wraps cannot be cleared.
      environment.err << fmt::format("{}[{}/{}] {:.48}", kClearLine, index + 1, total,
                                     printable(llvm::sys::path::filename(file)));
    };
  }
  Results results = driver::execute(jobs, environment.analyze, workers);
  if (showsProgress) environment.err << kClearLine;
  return results;
}

/// Records the findings in the baseline. Files that this run did not see keep their entries.
void accept(const Results& results, triage::Policy policy, triage::Baseline& baseline, Sources& sources) {
  std::set<std::string> seen;
  for (const auto& [file, result] : results) {
    if (result.failure.empty()) seen.insert(file);
    seen.insert(result.includedFiles.begin(), result.includedFiles.end());
  }
  baseline.forget(seen);
  policy.mergesRoots = false;
  baseline.cover(triage::triage(results, policy, sources).findings, sources);
  // On its own, as in a hook, a file may report a shared cause at another of its places.
  for (const auto& unit : results) baseline.cover(triage::triage({unit}, policy, sources).findings, sources);
  baseline.save();
}

void write(Format format, bool withUsage, const triage::Report& report, const report::Context& context,
           llvm::raw_ostream& out) {
  if (format == Format::Text && withUsage) report::writeUsage(report, context, out);
  switch (format) {
    case Format::Text: return report::writeText(report, context, out);
    case Format::Json: return report::writeJson(report, context, out);
    case Format::Sarif: return report::writeSarif(report, context, out);
    case Format::Github: return report::writeGithub(report, context, out);
    case Format::Gitlab: return report::writeGitlab(report, context, out);
    case Format::Html: return report::writeHtml(report, context, out);
  }
}

void refuseToOverwriteInput(const Results& results, const Options& options, const Environment& environment) {
  const std::string output = absolutePath(options.output, environment.directory);
  const auto isOutput = [&](const std::string& file) {
    const std::string path = absolutePath(file, environment.directory);
    return !file.empty() && (path == output || llvm::sys::fs::equivalent(path, output));
  };
  const bool isSource = llvm::any_of(results, [&](const auto& unit) {
    return isOutput(unit.first) || llvm::any_of(unit.second.includedFiles, isOutput);
  });
  if (isSource ||
      llvm::any_of(std::array{options.config, options.database, options.baseline, options.writeBaseline},
                   isOutput) ||
      llvm::is_contained({".smemlint.yaml", "compile_commands.json"}, llvm::sys::path::filename(output)))
    throw InputError("-o would overwrite the input '{}' with the report", options.output);
}

std::error_code writeFile(const std::string& path, const Options& options, const triage::Report& report,
                          const report::Context& context) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) return error;
  file.enable_colors(false);
  write(options.format, options.usage, report, context, file);
  file.close();
  error = file.error();
  file.clear_error();
  return error;
}

void publish(const triage::Report& report, const Options& options, Sources& sources,
             const Environment& environment) {
  const bool colorAllowed = llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  for (llvm::raw_ostream* stream : {&environment.out, &environment.err}) {
    stream->enable_colors(options.color.value_or(colorAllowed && stream->has_colors()));
  }
  const report::Context context{sources, environment.directory, environment.rules};
  // The file comes first, since a closed pipe ends the process.
  const std::error_code error =
      options.output.empty()
          ? std::error_code()
          : writeFile(absolutePath(options.output, environment.directory), options, report, context);
  write(options.output.empty() ? options.format : Format::Text, options.usage, report, context,
        environment.out);
  environment.out.flush();
  report::writeSummary(report, context, environment.err);
  if (!options.reproduce.empty())
    report::writeReproducers(report, context,
                             canonicalPath(absolutePath(options.reproduce, environment.directory)),
                             environment.err);
  if (error) throw InputError("cannot write {}: {}", options.output, error.message());
}

ExitStatus lint(const Options& options, const Environment& environment) {
  Settings settings(options, environment.rules, environment.directory);
  triage::Policy policy{.excludes = [&](const std::string& file) { return settings.excludes(file); },
                        .severityOf = [&](const Finding& finding) { return settings.severityOf(finding); }};
  // Baselines are read first, so that a bad one costs no analysis, and no other kind of file is overwritten.
  std::optional<triage::Baseline> written;
  if (!options.writeBaseline.empty()) {
    const std::string path = absolutePath(options.writeBaseline, environment.directory);
    written = llvm::sys::fs::exists(path) ? triage::Baseline::load(path) : triage::Baseline(path);
  } else if (!options.baseline.empty()) {
    policy.baseline = triage::Baseline::load(absolutePath(options.baseline, environment.directory));
  }

  const std::vector<driver::Job> jobs = plan(options, settings, environment);
  Fixing fixing(jobs, analyze(jobs, options, environment), policy, options, environment);
  const Results& results = fixing.results();
  if (!options.output.empty()) refuseToOverwriteInput(results, options, environment);
  for (const auto& [file, result] : results) environment.out << result.dump;
  Sources sources;
  if (written) {
    accept(results, policy, *written, sources);
    policy.baseline = written;
  }
  triage::Report report = triage::triage(results, policy, sources);
  if (options.diff) {
    fixing.printDiff();
    report::writeSummary(report, {sources, environment.directory, environment.rules}, environment.err);
    return triage::exitStatus(report, options.strict);
  }
  if (options.fix) {
    sources = {};
    report = fixing.apply(sources);
  }
  fixing.verify(report);
  publish(report, options, sources, environment);
  return triage::exitStatus(report, options.strict);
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
      return lint(options, environment);
    }
    return ExitStatus::Clean;
  } catch (const std::runtime_error& error) {
    environment.err << "smemlint: error: " << printable(error.what()) << '\n';
    return ExitStatus::Failure;
  }
}

}  // namespace smemlint::cli
