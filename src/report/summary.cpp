#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "overview.h"
#include "smemlint/report/names.h"
#include "smemlint/report/printer.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/support/toolkit.h"

namespace smemlint::report {
namespace {

/// One missing header can cause hundreds of errors; the first few show the cause.
constexpr std::size_t kShownCompileErrors = 5;
constexpr std::size_t kShownSettings = 12;
constexpr std::size_t kShownSteps = 5;
/// A report with no more findings and skipped kernels than this needs no reminder of them.
constexpr std::size_t kItemsAtAGlance = 3;

void writeInferredBuild(const Report& report, Printer& printer) {
  if (report.inferred.empty()) return;
  const auto shown = std::span(report.inferred).first(std::min(report.inferred.size(), kShownSettings));
  const std::size_t more = report.inferred.size() - shown.size();
  printer.headline({}, "note", Severity::Note,
                   fmt::format("worked out from the repository: {}{}; --init writes it down",
                               fmt::join(shown, ", "), more > 0 ? fmt::format(" and {} more", more) : ""));
}

void writeMissingHeaders(const Report& report, Printer& printer) {
  std::set<std::string_view> seen;
  for (const LocatedMessage& header : report.missingHeaders) {
    if (!seen.insert(header.message).second) continue;
    printer.headline(header.where, "missing header", Severity::Note,
                     fmt::format("going on without '{}'; -I or -p can say where it is", header.message));
  }
}

void writeCompileErrors(const Report& report, Printer& printer) {
  const std::size_t shown = std::min(report.compileErrors.size(), kShownCompileErrors);
  for (const LocatedMessage& error : std::span(report.compileErrors).first(shown)) {
    printer.headline(error.where, "compile error", Severity::Warning, error.message);
    printer.excerpt(error.where);
  }
  if (shown < report.compileErrors.size()) {
    printer.headline({}, "note", Severity::Note,
                     counted(report.compileErrors.size() - shown, "more compile error") +
                         "; --format=json lists them all");
  }
}

void writeSkippedKernels(const Report& report, Printer& printer) {
  for (const SkippedKernel& skip : skipsOf(report))
    printer.headline(skip.where, "skipped", skip.failsRun ? Severity::Error : Severity::Warning,
                     skip.message);
  if (report.failingSkips.empty()) return;
  printer.headline({}, "note", Severity::Note,
                   "a skipped kernel fails the run; remove the cause, or accept it with --write-baseline");
}

/// Counts kernels by verdict, listing those with no shared memory or barrier separately.
std::string verdictTotals(const std::vector<SourceKernel>& kernels) {
  std::vector<std::string> parts;
  for (const Verdict verdict : {Verdict::Flagged, Verdict::Proved, Verdict::Checked, Verdict::Skipped}) {
    const auto count = std::ranges::count_if(kernels, [&](const SourceKernel& kernel) {
      return kernel.worst->verdict() == verdict && !kernel.isTrivial();
    });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, nameOf(verdict)));
  }
  if (const auto count = std::ranges::count_if(kernels, &SourceKernel::isTrivial); count > 0)
    parts.push_back(fmt::format("{} with no shared memory or barrier", count));
  return fmt::format("{}{}", parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

std::string kernelTotals(const Report& report) {
  std::vector<SourceKernel> kernels;
  std::vector<SourceKernel> functions;
  for (SourceKernel& kernel : sourceKernelsOf(report))
    (kernel.worst->deviceFunction ? functions : kernels).push_back(std::move(kernel));
  std::string text = fmt::format("{} in {}{}", counted(kernels.size(), "kernel"),
                                 counted(report.files, "file"), verdictTotals(kernels));
  if (!functions.empty())
    text += fmt::format("; {}{}", counted(functions.size(), "uncalled device function"),
                        verdictTotals(functions));
  return text;
}

std::string findingTotals(const Report& report) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    const auto count = std::ranges::count(report.findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(counted(count, nameOf(severity)));
  }
  if (parts.empty()) parts.emplace_back("no findings");
  const auto fixable = [&](bool safe) {
    return std::ranges::count_if(report.findings, [&](const Finding& finding) {
      return !finding.fixes.empty() && finding.fixes.front().safe == safe;
    });
  };
  if (fixable(true) > 0) parts.push_back(fmt::format("{} fixable with --fix", fixable(true)));
  if (fixable(false) > 0)
    parts.push_back(fmt::format("{} fixable with --fix --unsafe-fixes", fixable(false)));
  if (report.suppressed > 0) parts.push_back(fmt::format("{} suppressed", report.suppressed));
  if (report.baselined > 0) parts.push_back(fmt::format("{} in the baseline", report.baselined));
  if (report.preceding > 0) parts.push_back(fmt::format("{} older than the change", report.preceding));
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// Missing CUDA headers are reported once, not per file.
bool lacksCudaHeaders(const Report& report) {
  return std::ranges::count(report.errors, kNoCudaHeaders, &triage::FileError::message) > 0;
}

void writeErrors(const Report& report, Printer& printer) {
  for (const triage::FileError& error : report.errors) {
    if (error.message != kNoCudaHeaders)
      printer.headline({.file = error.file}, "error", Severity::Error, error.message);
  }
  if (lacksCudaHeaders(report)) printer.headline({}, "error", Severity::Error, kNoCudaHeaders);
}

/// Ends a long report with what to do: its errors again, its gaps with their cures, and what was not reached.
void writeNextSteps(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  const auto line = [&](std::string_view label, const std::string& text) {
    out << fmt::format("  {}: {}\n", label, printable(foldTemplateArguments(text)));
  };
  const auto placeOf = [&](const Location& where) {
    return fmt::format("{}:{}", displayPath(where.file, context.directory), where.line);
  };
  const bool isLong = report.findings.size() + skipsOf(report).size() > kItemsAtAGlance;
  const std::size_t errors =
      isLong ? std::ranges::count(report.findings, Severity::Error, &Finding::severity) : 0;
  const std::vector<const Finding*> findings = gravestFirst(report);
  for (const Finding* error : llvm::ArrayRef(findings).take_front(std::min(errors, kShownSteps)))
    line("fix first", fmt::format("{} [{}]", placeOf(error->where), error->rule));
  if (errors > kShownSteps) line("fix first", counted(errors - kShownSteps, "more error") + " above");
  const std::vector<SourceKernel> kernels = sourceKernelsOf(report);
  const std::vector<SkipCause> causes = isLong ? skipCausesOf(kernels) : std::vector<SkipCause>();
  for (const auto& [reason, skipped] : llvm::ArrayRef(causes).take_front(kShownSteps))
    line("not examined", fmt::format("{}, as at {}: {}", counted(skipped.size(), "kernel"),
                                     placeOf(skipped.front()->worst->where), reason));
  if (const std::string unreached = unreachedTotals(kernels); !unreached.empty())
    line("not reached", unreached + " with a shared access or a barrier; --kernels lists them");
}

}  // namespace

std::string totals(const Report& report) {
  std::set<std::string_view> failed;
  for (const triage::FileError& error : report.errors) failed.insert(error.file);
  return fmt::format("{}; {}{}", kernelTotals(report), findingTotals(report),
                     failed.empty() ? "" : fmt::format("; {} failed", counted(failed.size(), "file")));
}

void writeSummary(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  Printer printer(context, out);
  writeInferredBuild(report, printer);
  writeMissingHeaders(report, printer);
  writeCompileErrors(report, printer);
  writeSkippedKernels(report, printer);
  for (const std::string& file : report.filesWithNoDeviceCode)
    printer.headline({.file = file}, "note", Severity::Note,
                     "it has no device code, so there is nothing to check");
  for (const LocatedMessage& notice : report.notices)
    printer.headline(notice.where, "notice", Severity::Note, notice.message);
  writeErrors(report, printer);
  if (!lacksCudaHeaders(report) || !report.kernels.empty()) out << totals(report) << '\n';
  writeNextSteps(report, context, out);
}

void writeGaps(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  Printer printer(context, out);
  writeCompileErrors(report, printer);
  writeSkippedKernels(report, printer);
  writeErrors(report, printer);
}

void writeFailures(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  if (report.statusOfGaps != triage::ExitStatus::Clean) return writeGaps(report, context, out);
  Printer printer(context, out);
  writeErrors(report, printer);
}

std::vector<SkippedKernel> skipsOf(const Report& report) {
  struct SkipGroup {
    std::set<std::string_view> names;
    bool failsRun = false;
  };
  std::map<std::pair<Location, std::string_view>, SkipGroup> groups;
  for (const KernelResult& kernel : report.kernels) {
    if (kernel.verdict() == Verdict::Skipped) groups[{kernel.where, kernel.reason}].names.insert(kernel.name);
  }
  // Add the skips that fail the run: the loop above misses a kernel that has a finding in another file.
  for (const KernelResult& kernel : report.failingSkips) {
    SkipGroup& group = groups[{kernel.where, kernel.reason}];
    group.names.insert(kernel.name);
    group.failsRun = true;
  }
  std::vector<SkippedKernel> skips;
  for (const auto& [key, group] : groups) {
    const std::string name(*group.names.begin());
    const std::size_t more = group.names.size() - 1;
    const std::string others = more > 0 ? " and " + counted(more, "more instantiation") : "";
    skips.push_back({key.first, name, fmt::format("'{}'{}: {}", name, others, key.second), group.failsRun});
  }
  return skips;
}

}  // namespace smemlint::report
