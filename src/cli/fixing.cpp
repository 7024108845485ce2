#include "fixing.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/driver/execute.h"
#include "smemlint/fix/fixer.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

/// Sets up the reanalysis of edited files. It runs even disabled default rules, to catch fixes that add bugs.
fix::EditedProject makeProject(std::span<const driver::Job> jobs, fix::Results results,
                               const Options& options, const ProcessEnvironment& environment) {
  const std::set<std::string> guards = defaultRules(environment.rules);
  const auto reanalyze = [jobs, guards, &options, &environment](const fix::Units& units, const Texts& texts) {
    const auto adjust = [&](AnalysisRequest& request) {
      for (const auto& [file, text] : texts) request.parse.overlays[file] = text;
      // When reanalysing edited files, only --fix and --diff need proofs and further fixes.
      request.proves = request.writesFixes = options.fix || options.diff;
      request.pictures &= options.fix;
      request.usage &= options.fix;
      request.reproducers = false;
      request.rules.insert(guards.begin(), guards.end());
    };
    return driver::repeat(jobs, units, adjust, environment.analyze, options.workers);
  };
  const auto isGuarded = [&](const AnalysisRequest& request) {
    return std::ranges::includes(request.rules, guards);
  };
  const bool comparable = llvm::all_of(jobs, [&](const driver::Job& job) {
    return !job.failure.empty() ||
           (isGuarded(job.builds.front()) && llvm::all_of(llvm::make_pointee_range(job.headers), isGuarded));
  });
  return {std::move(results), reanalyze, comparable, options.unsaved};
}

}  // namespace

FixRunner::FixRunner(std::span<const driver::Job> jobs, fix::Results results,
                     const triage::TriagePolicy& policy, const Options& options,
                     const ProcessEnvironment& environment)
    : policy_(policy),
      options_(options),
      environment_(environment),
      project_(makeProject(jobs, std::move(results), options, environment)) {}

bool FixRunner::avoidsExcludedFiles(const Fix& fix) const {
  // With standard input, no file is written.
  const bool onlyUnsaved = options_.fix && !options_.standardInput.empty();
  return llvm::none_of(fix.edits, [&](const Edit& edit) {
    const std::string& file = edit.range.file;
    return policy_.excludes(file) || (onlyUnsaved && !options_.unsaved.contains(file)) ||
           (options_.hook && !isReadByPaths(file));
  });
}

/// True if a path on the command line names or includes the file. --hook may edit no others.
bool FixRunner::isReadByPaths(const std::string& file) const {
  return llvm::any_of(options_.paths, [&](const std::string& path) {
    const std::string named = canonicalPath(absolutePath(path, environment_.directory));
    const auto result = project_.results().find(named);
    return liesUnder(file, named) || file == named ||
           (result != project_.results().end() && llvm::is_contained(result->second.includedFiles, file));
  });
}

const Edit* FixRunner::staleEdit(const Fix& fix) {
  const auto found =
      llvm::find_if(fix.edits, [&](const Edit& edit) { return !project_.isAsAnalysed(edit.range.file); });
  return found != fix.edits.end() ? &*found : nullptr;
}

SourceTexts FixRunner::currentSources() const {
  SourceTexts sources(options_.unsaved);
  for (const auto& [file, text] : project_.edited()) sources.add(file, text);
  return sources;
}

std::size_t FixRunner::applyInMemory() {
  const auto reported = [&] {
    SourceTexts sources = currentSources();
    return triage::triage(project_.results(), policy_, sources).findings;
  };
  return fix::applyFixes(project_, reported, [&](const Fix& fix) {
    if ((!fix.safe && !options_.unsafeFixes) || !avoidsExcludedFiles(fix)) return false;
    if (const Edit* stale = staleEdit(fix)) throw fix::changedMeanwhile(stale->range.file);
    return true;
  });
}

void FixRunner::apply() {
  const std::size_t made = applyInMemory();
  if (options_.standardInput.empty())
    project_.save();
  else
    environment_.out << project_.text(canonicalPath(options_.standardInput));
  if (made != 0 && !options_.quiet)
    environment_.err << fmt::format("made {} {} in {}\n", made, made == 1 ? "fix" : "fixes",
                                    counted(project_.edited().size(), "file"));
}

void FixRunner::printDiff() {
  applyInMemory();
  for (const auto& [file, text] : project_.edited())
    environment_.out << fix::unifiedDiff(displayPath(file, environment_.directory), project_.original(file),
                                         text);
  environment_.out.flush();
}

void FixRunner::verify(triage::Report& report) {
  fix::keepVerifiedFixes(project_, report.findings, [&](const Fix& fix) {
    return avoidsExcludedFiles(fix) && staleEdit(fix) == nullptr;
  });
}

}  // namespace smemlint::cli
