#include "publish.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <array>

#include "smemlint/project/inputs.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/reproducers.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::cli {
namespace {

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

std::error_code writeFile(const std::string& path, const Options& options, const triage::Report& report,
                          const report::Context& context) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) return error;
  file.enable_colors(false);
  write(options.format, options.usage, report, context, file);
  if (options.format == Format::Text) report::writeGaps(report, context, file);
  file.close();
  error = file.error();
  file.clear_error();
  return error;
}

/// Whichever configuration names it, and whether or not this run has read it.
bool isBaseline(const std::string& file) {
  try {
    triage::Baseline::load(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Whether the file is an input by its kind.
bool isAnyInput(const std::string& file) {
  return llvm::is_contained({".smemlint.yaml", "compile_commands.json"}, llvm::sys::path::filename(file)) ||
         (llvm::sys::fs::is_regular_file(file) && (project::isAnySource(file) || isBaseline(file)));
}

}  // namespace

void refuseToOverwriteInput(const driver::JobPlan& plan, const triage::Results& results,
                            const Options& options, const Environment& environment) {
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

void publishSummary(const triage::Report& report, const Options& options, Sources& sources,
                    const Environment& environment) {
  (options.quiet ? report::writeFailures : report::writeSummary)(
      report, {sources, environment.directory, environment.rules}, environment.err);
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
  const bool printsSource = options.fix && !options.standardInput.empty();
  write(options.output.empty() ? options.format : Format::Text, options.usage, report, context,
        printsSource ? environment.err : environment.out);
  environment.out.flush();
  publishSummary(report, options, sources, environment);
  if (!options.reproduce.empty())
    report::writeReproducers(report, context,
                             canonicalPath(absolutePath(options.reproduce, environment.directory)),
                             environment.err);
  if (error) throw InputError("cannot write {}: {}", options.output, error.message());
}

}  // namespace smemlint::cli
