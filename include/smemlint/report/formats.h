#pragma once

#include <llvm/Support/raw_ostream.h>

#include <span>

#include "smemlint/model/rule.h"
#include "smemlint/support/sources.h"
#include "smemlint/triage/report.h"

namespace smemlint::report {

using triage::Report;

struct ReportContext {
  SourceTexts& sources;
  std::string directory;  ///< Paths are printed relative to this folder.
  std::span<const Rule* const> rules;
};

/// Prints the findings, errors first, in colour if the stream allows.
void writeText(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Prints how many findings each rule has of each severity.
void writeStatistics(const Report& report, llvm::raw_ostream& out);
/// Prints one row for each kernel of the source.
void writeKernels(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Prints each kernel's shared memory layout.
void writeUsage(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Prints compile errors, missing headers, skipped kernels, notices, failed files, totals and what to do
/// next.
void writeSummary(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Prints the parts of the summary that affect the exit status.
void writeFailures(const Report& report, const ReportContext& context, llvm::raw_ostream& out);
/// Prints compile errors, skipped kernels and failed files.
void writeGaps(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

std::string totals(const Report& report);

void writeHtml(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

void writeJson(const Report& report, const ReportContext& context, llvm::raw_ostream& out);
void writeSarif(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Writes GitHub Actions annotations.
void writeGithub(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// Writes a Code Quality report.
void writeGitlab(const Report& report, const ReportContext& context, llvm::raw_ostream& out);

/// A skipped kernel, or those instantiations of a template that are skipped for one reason.
struct SkippedKernel {
  Location where;
  std::string name;     ///< The first instantiation's name.
  std::string message;  ///< The name and the reason.
  bool failsRun = false;
};

std::vector<SkippedKernel> skipsOf(const Report& report);

/// Writes a reproducer into `folder` (absolute) for each error and warning, or logs why not. Throws an
/// InputError if it cannot write, or would overwrite a user's file.
void writeReproducers(const Report& report, const ReportContext& context, const std::string& folder,
                      llvm::raw_ostream& log);

}  // namespace smemlint::report
