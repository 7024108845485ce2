#include "smemlint/cli/run.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <array>

#include "check.h"
#include "init.h"
#include "smemlint/lsp/server.h"
#include "smemlint/project/inputs.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/names.h"
#include "smemlint/report/rule_pages.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

using triage::ExitStatus;

void writeAsText(const Options& options, const triage::Report& report, const report::ReportContext& context,
                 llvm::raw_ostream& out) {
  if (options.usage) report::writeUsage(report, context, out);
  if (options.kernels) report::writeKernels(report, context, out);
  if (options.statistics) report::writeStatistics(report, out);
  if (!options.kernels && !options.statistics) report::writeText(report, context, out);
}

void write(Format format, const Options& options, const triage::Report& report,
           const report::ReportContext& context, llvm::raw_ostream& out) {
  switch (format) {
    case Format::Text: return writeAsText(options, report, context, out);
    case Format::Json: return report::writeJson(report, context, out);
    case Format::Sarif: return report::writeSarif(report, context, out);
    case Format::Github: return report::writeGithub(report, context, out);
    case Format::Gitlab: return report::writeGitlab(report, context, out);
    case Format::Html: return report::writeHtml(report, context, out);
  }
}

std::error_code writeFile(const std::string& path, const Options& options, const triage::Report& report,
                          const report::ReportContext& context) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) return error;
  file.enable_colors(false);
  write(options.format, options, report, context, file);
  if (options.format == Format::Text) report::writeGaps(report, context, file);
  file.close();
  error = file.error();
  file.clear_error();
  return error;
}

bool isBaseline(const std::string& file) {
  try {
    triage::Baseline::load(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// True for any source, configuration, compilation database or baseline.
bool isAnyInput(const std::string& file) {
  return llvm::is_contained({".smemlint.yaml", "compile_commands.json"}, llvm::sys::path::filename(file)) ||
         (llvm::sys::fs::is_regular_file(file) && (project::isAnySource(file) || isBaseline(file)));
}

/// Throws an InputError if -o names a file that any run would read.
void refuseToOverwriteInput(const driver::JobPlan& plan, const triage::Results& results,
                            const Options& options, const ProcessEnvironment& environment) {
  const std::string output = absolutePath(options.output, environment.directory);
  const auto isOutput = [&](const std::string& file) {
    const std::string path = absolutePath(file, environment.directory);
    return !file.empty() && (path == output || llvm::sys::fs::equivalent(path, output));
  };
  const bool isSource = llvm::any_of(results, [&](const auto& unit) {
    return isOutput(unit.first) || llvm::any_of(unit.second.includedFiles, isOutput);
  });
  if (isSource || llvm::any_of(plan.inputs, isOutput) ||
      llvm::any_of(std::array{options.config, options.baseline, options.writeBaseline}, isOutput) ||
      isAnyInput(output) || isAnyInput(canonicalPath(output)))
    throw InputError("-o would overwrite the input '{}' with the report", options.output);
}

void publishSummary(const triage::Report& report, const Options& options, SourceTexts& sources,
                    const ProcessEnvironment& environment) {
  (options.quiet ? report::writeFailures : report::writeSummary)(
      report, {sources, environment.directory, environment.rules}, environment.err);
}

void publish(const triage::Report& report, const Options& options, SourceTexts& sources,
             const ProcessEnvironment& environment) {
  const bool colorAllowed = llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  for (llvm::raw_ostream* stream : {&environment.out, &environment.err})
    stream->enable_colors(options.color.value_or(colorAllowed && stream->has_colors()));
  const report::ReportContext context{sources, environment.directory, environment.rules};
  // Write the -o file first, since a closed pipe kills the process.
  const std::error_code error =
      options.output.empty()
          ? std::error_code()
          : writeFile(absolutePath(options.output, environment.directory), options, report, context);
  const bool printsSource = options.fix && !options.standardInput.empty();
  write(options.output.empty() ? options.format : Format::Text, options, report, context,
        printsSource ? environment.err : environment.out);
  environment.out.flush();
  publishSummary(report, options, sources, environment);
  if (!options.reproduce.empty())
    report::writeReproducers(report, context,
                             canonicalPath(absolutePath(options.reproduce, environment.directory)),
                             environment.err);
  if (error) throw InputError("cannot write {}: {}", options.output, error.message());
}

void listRules(const ProcessEnvironment& environment) {
  for (const Rule* rule : environment.rules) {
    environment.out << fmt::format("{:<24}{:<9}{}{}\n", rule->id, report::nameOf(rule->severity),
                                   rule->summary,
                                   rule->group == RuleGroup::Performance ? " (performance: off by default)"
                                   : rule->group == RuleGroup::OnRequest ? " (off by default)"
                                                                         : "");
  }
}

void explain(const std::string& id, const ProcessEnvironment& environment) {
  const std::string_view page = report::rulePage(ruleNamed(id, environment.rules).id);
  if (page.empty()) throw InputError("this build has no page for the rule '{}'", id);
  environment.out << report::plainPage(page);
}

ExitStatus lint(Options options, const ProcessEnvironment& environment) {
  if (!options.standardInput.empty()) {
    const auto text = llvm::MemoryBuffer::getSTDIN();
    if (!text) throw InputError("cannot read standard input: {}", text.getError().message());
    options.unsaved[canonicalPath(options.standardInput)] = (*text)->getBuffer();
  }
  CheckCommand check(options, environment);
  if (!options.output.empty()) refuseToOverwriteInput(check.plan(), check.results(), options, environment);
  for (const auto& [file, result] : check.results()) environment.out << result.dump;
  if (options.fix) check.fixing().apply();
  triage::Report report = check.report();
  if (options.diff) {
    check.fixing().printDiff();
    // Keep the unverified fixes out of the totals.
    for (Finding& finding : report.findings) finding.fixes.clear();
    publishSummary(report, options, check.sources(), environment);
  } else {
    check.fixing().verify(report);
    publish(report, options, check.sources(), environment);
  }
  return triage::exitStatus(report);
}

ExitStatus serve(const Options& options, const ProcessEnvironment& environment) {
  const auto checkOne = [&](const std::string& file, const Texts& unsaved) {
    Options own = options;
    own.paths = {file};
    own.unsaved = unsaved;
    own.usage = own.quiet = true;
    CheckCommand check(own, environment);
    lsp::CheckResult checked{check.report()};
    check.fixing().verify(checked.report);
    for (const auto& [unit, result] : check.results()) {
      checked.reads.insert(unit);
      checked.reads.insert(result.includedFiles.begin(), result.includedFiles.end());
    }
    return checked;
  };
  // LSP requires status 1 after an exit without shutdown.
  return lsp::serve(stdin, environment.out, {checkOne, environment.directory, options.workers.parallel})
             ? ExitStatus::Clean
             : ExitStatus::Findings;
}

}  // namespace

ExitStatus run(std::span<const std::string> arguments, const ProcessEnvironment& environment) {
  try {
    const Options options = parseOptions(arguments, environment.directory);
    if (!options.reply.empty()) {
      environment.out << options.reply;
    } else if (options.listRules) {
      listRules(environment);
    } else if (options.init) {
      writeConfiguration(options, environment);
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
