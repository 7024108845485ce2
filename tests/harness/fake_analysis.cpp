#include "harness/fake_analysis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/Path.h>

#include <array>
#include <csignal>

#include "smemlint/cli/run.h"
#include "smemlint/support/files.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

constexpr Rule kRace{.id = "race", .summary = "two threads clash", .severity = Severity::Error};
constexpr Rule kBarrier{.id = "barrier", .summary = "threads part", .severity = Severity::Warning};
constexpr Rule kSlow{
    .id = "slow", .summary = "banks clash", .severity = Severity::Note, .group = RuleGroup::Performance};
constexpr std::array kRules{&kRace, &kBarrier, &kSlow};

std::string describe(const AnalysisRequest& request, const std::string& kernel) {
  const auto own = request.launches.find(kernel);
  const Dim3 shape =
      own != request.launches.end() ? own->second.block.value_or(Dim3{}) : request.blockDim.value_or(Dim3{});
  return fmt::format("{} [{}] {}x{}", request.parse.arch, fmt::join(request.parse.flags, " "), shape.x,
                     shape.y);
}

void scan(const std::string& file, const AnalysisRequest& request, FileResult& result) {
  std::uint32_t number = 0;
  for (const std::string& text : splitLines(readTextFile(file))) {
    const llvm::StringRef line = text;
    ++number;
    const Location where{file, number, 1, number, 2};
    if (line.starts_with("#include") && !line.contains("UNUSED")) {
      const std::string header =
          absolutePath(line.split('"').second.split('"').first, llvm::sys::path::parent_path(file));
      result.includedFiles.push_back(header);
      scan(header, request, result);
    }
    if (line.contains("KERNEL") || line.contains("SKIPPED")) {
      const std::string name = line.split(' ').second.str();
      result.kernels.push_back({.name = name,
                                .where = where,
                                .ledger = std::vector<ir::LedgerEntry>(line.contains("KERNEL") ? 0 : 1,
                                                                       {ir::LedgerKind::UnreadCode}),
                                .reason = describe(request, name)});
    }
    for (const Rule* rule : kRules) {
      const std::string id(rule->id);
      if (!line.contains(llvm::StringRef(id).upper()) || !request.rules.contains(id)) continue;
      const auto kernel = result.kernels.empty() ? KernelResult{} : result.kernels.back();
      result.findings.push_back(
          {id, rule->severity, where, std::string(rule->summary), "mend it", kernel.name, kernel.where});
    }
    if (line.contains("BROKEN")) result.compileErrors.push_back({where, "expected ';'"});
    result.errorsBearOnKernels |= line.contains("BROKEN");
    if (line.contains("CRASH")) std::raise(SIGKILL);
  }
}

}  // namespace

std::span<const Rule* const> fakeRules() { return kRules; }

FileResult fakeAnalysis(const AnalysisRequest& request) {
  FileResult result;
  scan(request.parse.file, request, result);
  return result;
}

Outcome runWithFakeAnalysis(const Workspace& workspace, const Strings& arguments) {
  Outcome outcome;
  llvm::raw_string_ostream out(outcome.out);
  llvm::raw_string_ostream err(outcome.err);
  outcome.status =
      static_cast<int>(cli::run(arguments, {fakeAnalysis, {}, kRules, workspace.root(), out, err}));
  return outcome;
}

}  // namespace smemlint::test
