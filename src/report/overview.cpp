#include "overview.h"

#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

/// A skipped kernel's reason without the part that is its own: "CURE (line 3: error)" or "line 3: error".
std::string causeIn(llvm::StringRef reason) {
  if (const std::size_t detail = reason.find(" ("); reason.ends_with(")") && detail != llvm::StringRef::npos)
    return reason.take_front(detail).str();
  return (reason.starts_with("line ") ? reason.split(": ").second : reason).str();
}

std::string linesOf(const SourceKernel& kernel, const ReportContext& context) {
  std::vector<std::string> lines;
  for (const Location& line : kernel.unreached) {
    lines.push_back(line.file == kernel.worst->where.file
                        ? std::to_string(line.line)
                        : fmt::format("{}:{}", displayPath(line.file, context.directory), line.line));
  }
  return fmt::to_string(fmt::join(lines, ", "));
}

}  // namespace

bool SourceKernel::isTrivial() const {
  return worst->verdict() == Verdict::Proved && !worst->usesShared && !worst->usesMasks;
}

std::vector<SourceKernel> sourceKernelsOf(const Report& report) {
  std::map<std::pair<triage::Place, std::string_view>, SourceKernel> kernels;
  for (const KernelResult& instance : report.kernels) {
    const std::string_view name = triage::plainKernelName(instance.name);
    SourceKernel& kernel =
        kernels.try_emplace({triage::placeOf(instance.where), name}, std::string(name), &instance)
            .first->second;
    if (triage::rankOf(instance) > triage::rankOf(*kernel.worst)) kernel.worst = &instance;
    ++kernel.instantiations;
    for (const Location& where : instance.unreached()) kernel.unreached.insert({where.file, where.line});
  }
  return {llvm::make_second_range(kernels).begin(), llvm::make_second_range(kernels).end()};
}

std::vector<const Finding*> gravestFirst(const Report& report) {
  std::vector<const Finding*> findings;
  llvm::append_range(findings, llvm::make_pointer_range(report.findings));
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return findings;
}

std::vector<SkipCause> skipCausesOf(const std::vector<SourceKernel>& kernels) {
  std::map<std::string, std::vector<const SourceKernel*>> byCause;
  for (const SourceKernel& kernel : kernels) {
    if (kernel.worst->verdict() == Verdict::Skipped)
      byCause[causeIn(kernel.worst->reason)].push_back(&kernel);
  }
  std::vector<SkipCause> causes;
  for (auto& [reason, skipped] : byCause) causes.push_back({reason, std::move(skipped)});
  std::ranges::stable_sort(causes, std::greater(),
                           [](const SkipCause& cause) { return cause.kernels.size(); });
  return causes;
}

std::string unreachedTotals(const std::vector<SourceKernel>& kernels) {
  std::set<Location> lines;
  for (const SourceKernel& kernel : kernels) lines.insert(kernel.unreached.begin(), kernel.unreached.end());
  const std::size_t affected =
      llvm::count_if(kernels, [](const SourceKernel& kernel) { return !kernel.unreached.empty(); });
  return lines.empty() ? ""
                       : fmt::format("{} in {}", counted(lines.size(), "line"), counted(affected, "kernel"));
}

void writeStatistics(const Report& report, llvm::raw_ostream& out) {
  llvm::MapVector<std::pair<unsigned, llvm::StringRef>, std::size_t> counts;
  for (const Finding& finding : report.findings)
    ++counts[{static_cast<unsigned>(finding.severity), finding.rule}];
  auto rows = counts.takeVector();
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return std::pair(row.first.first, row.second); });
  for (const auto& [kind, count] : rows)
    out << fmt::format("{:>5}  {:<9}{}\n", count, nameOf(static_cast<Severity>(kind.first)),
                       kind.second.str());
}

void writeKernels(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  for (const SourceKernel& kernel : sourceKernelsOf(report)) {
    const KernelResult& worst = *kernel.worst;
    const std::string count = kernel.instantiations > 1
                                  ? fmt::format(" ({})", counted(kernel.instantiations, "instantiation"))
                                  : "";
    const std::string unreached =
        kernel.unreached.empty() ? "" : "; not reached: " + linesOf(kernel, context);
    out << printable(fmt::format("{}:{}: {}: {}{}: {}{}", displayPath(worst.where.file, context.directory),
                                 worst.where.line, nameOf(worst.verdict()), kernel.name, count,
                                 foldTemplateArguments(worst.reason), unreached))
        << '\n';
  }
}

}  // namespace smemlint::report
