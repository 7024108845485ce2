#pragma once

#include <llvm/Support/raw_ostream.h>

#include <span>
#include <string>

#include "smemlint/model/rule.h"
#include "smemlint/support/sources.h"
#include "smemlint/triage/report.h"

namespace smemlint::report {

struct Context {
  Sources& sources;
  std::string directory;  ///< Paths under it are written relative to it.
  std::span<const Rule* const> rules;
};

/// The findings for people to read, in colour if the stream has colours enabled.
void writeText(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// The map of each kernel that has one.
void writeUsage(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// What goes with every format: compile errors, missing headers, skipped kernels, notices, failed files and
/// the totals.
void writeSummary(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// Of the summary, only what bears on the exit status.
void writeFailures(const triage::Report& report, const Context& context, llvm::raw_ostream& out);
/// What was not examined, whether or not it fails the run.
void writeGaps(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// The last line of the summary.
std::string totals(const triage::Report& report);

/// One page that needs no other file.
void writeHtml(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

void writeJson(const triage::Report& report, const Context& context, llvm::raw_ostream& out);
void writeSarif(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// Workflow commands, which GitHub Actions shows as annotations.
void writeGithub(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

/// GitLab's Code Quality report.
void writeGitlab(const triage::Report& report, const Context& context, llvm::raw_ostream& out);

}  // namespace smemlint::report
