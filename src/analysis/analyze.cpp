#include "smemlint/analysis/analyze.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "callers_memory.h"
#include "past_divergence.h"
#include "skip_cause.h"
#include "smemlint/cache/kernel_store.h"
#include "smemlint/cache/stored_result.h"
#include "smemlint/lower/signature.h"
#include "smemlint/rewrite/repairs.h"
#include "smemlint/rules/postprocess.h"
#include "smemlint/rules/table.h"
#include "smemlint/show/show.h"
#include "usage_map.h"

namespace smemlint::analysis {
namespace {

using facts::KernelFacts;
using Report = llvm::function_ref<std::vector<Finding>(const KernelFacts&)>;

constexpr std::uint64_t kMinDynamicAlignment = 16;

/// Turns the facts about one file's kernels into findings, with fixes, pictures and reproducers.
class FindingBuilder {
 public:
  explicit FindingBuilder(const AnalysisRequest& request) : request_(request) {}

  std::vector<Finding> report(const KernelFacts& facts, const lower::KernelSyntax& syntax) {
    std::vector<Finding> findings;
    for (const Rule* rule : rules::allRules()) {
      if (request_.rules.contains(std::string(rule->id))) rule->check(facts, findings);
    }
    rules::linkSymptoms(facts, findings);
    for (Finding& finding : findings) {
      if (request_.unknownMacro) finding.related.push_back(*request_.unknownMacro);
      const facts::Hazard* hazard = std::exchange(finding.hazard, nullptr);
      if (hazard != nullptr && request_.pictures) finding.picture = show::draw(facts, *hazard);
      if (hazard != nullptr && request_.reproducers && finding.severity != Severity::Note)
        finding.reproducer = reproduce(facts, *hazard, syntax);
    }
    return findings;
  }

  void writeFixes(Finding& finding, const lower::KernelSyntax& syntax) const {
    const std::vector<Repair> repairs = std::exchange(finding.repairs, {});
    // No fixes for notes, which may be spurious, or for source pieced together from string literals.
    if (!request_.writesFixes || finding.severity == Severity::Note || !request_.parse.origins.empty())
      return;
    for (const Repair& repair : repairs) {
      for (Fix& fix : rewrite::writeRepair(repair, syntax)) {
        fix.advice = rules::adviceFor(finding, repair, fix);
        finding.fixes.push_back(std::move(fix));
      }
    }
  }

 private:
  Reproducer reproduce(const KernelFacts& facts, const facts::Hazard& hazard,
                       const lower::KernelSyntax& syntax) {
    if (request_.parse.embedded) return {.refusal = "an #include cannot name a kernel in a string"};
    if (!request_.parse.generated.empty()) return {.refusal = "it needs a header that the build generates"};
    if (!undefinedSymbols_) undefinedSymbols_ = undefinedSymbols(syntax);
    Reproducer reproducer = show::reproduce(facts, hazard, signatureOf(syntax), *undefinedSymbols_);
    reproducer.source = request_.parse.file;
    reproducer.flags = request_.parse.flags;
    reproducer.architecture = request_.parse.arch;
    return reproducer;
  }

  const AnalysisRequest& request_;
  std::optional<ir::UndefinedSymbols> undefinedSymbols_;
};

std::string dump(const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                 launch::HostSliceCache& hosts) {
  std::string text =
      fmt::format("kernel {}\n{}\n", kernel.name,
                  print(kernel.program, ir::Slicer(kernel.program).kernel(ir::SliceContents::Addresses)));
  for (const ir::KernelCallers::Lazy& caller : launchers.outermost) {
    const ir::HostProgram& host = caller();
    for (const ir::Pc launch : hosts.goals(host, ir::Op::Launch, kernel.id))
      text += fmt::format("launch from {}\n{}\n", host.function,
                          print(host.program, ir::Slicer(host.program).launch(launch, {}).code));
  }
  return text;
}

std::string shellCommand(const std::vector<std::string>& arguments) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::interleave(
      arguments, out,
      [&](const std::string& argument) { llvm::sys::printArg(out, argument, /*Quote=*/true); }, " ");
  return text + '\n';
}

/// Reports the prover's counterexample, advising an assert in case its inputs cannot occur.
std::vector<Finding> reportCounterexample(Report report, const KernelAnalysis& examination) {
  std::vector<Finding> findings = report({.kernel = examination.facts.kernel,
                                          .target = examination.facts.target,
                                          .codeDoubts = examination.facts.codeDoubts,
                                          .hazards = {*examination.counterexample},
                                          .syncingFrames = examination.facts.syncingFrames});
  for (Finding& finding : findings) {
    finding.help = "if these values cannot occur, rule them out with an assert; otherwise " + finding.help;
    finding.repairs.clear();
  }
  return findings;
}

std::vector<Finding> reportRacesOnScratch(Report report, const ir::Kernel& function, KernelTask task,
                                          launch::HostSliceCache& hosts) {
  const std::optional<ir::Kernel> changed = withSharedScratch(function);
  if (!changed) return {};
  task.proves = task.profiles = false;
  const KernelFacts all = examine(*changed, {}, task, hosts).facts;
  return report(withHazards(all, racesOnScratch(all)));
}

cache::KernelOutcome analyzeKernel(const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                                   const KernelTask& task, bool mapsUsage, launch::HostSliceCache& hosts,
                                   Memo* memo, Report report) {
  const KernelAnalysis examination = examine(kernel, launchers, task, hosts, memo);
  const KernelFacts& facts = examination.facts;
  std::vector<Finding> findings = report(facts);
  if (examination.counterexample) llvm::append_range(findings, reportCounterexample(report, examination));
  if (facts.ledger.has(ir::LedgerKind::CallersMemory))
    llvm::append_range(findings, reportRacesOnScratch(report, kernel, task, hosts));
  if (losesStep(facts)) {
    examinePastDivergence(facts, launchers, task, hosts,
                          [&](const KernelFacts& rest) { llvm::append_range(findings, report(rest)); });
  }
  cache::KernelOutcome outcome{.result = summarize(examination),
                               .findings = std::move(findings),
                               .scenarios = examination.scenarios,
                               .restsOnCallers = examination.restsOnCallers};
  if (losesStep(facts)) {
    outcome.result.losesStep = true;
    outcome.result.ledger.push_back({ir::LedgerKind::Cutoff, {}, std::string(kLostStep)});
  }
  if (mapsUsage) outcome.result.usage = mapUsage(facts);
  if (const auto dynamic = kernel.program.dynamicObject();
      dynamic && facts.accessedObjects.contains(*dynamic))
    outcome.dynamicAlignment = std::max(kMinDynamicAlignment, kernel.program.shared[*dynamic].align);
  return outcome;
}

FileResult analyzeAfresh(const AnalysisRequest& request) {
  FileResult result;
  const Architecture target = Architecture::named(request.parse.target());
  launch::HostSliceCache hosts;
  Memo memo;
  Location family;  // The template whose instantiations share the memo.
  FindingBuilder reporter(request);
  cache::KernelStore store(request);
  std::uint64_t dynamicAlignment = 1;
  const auto checkTask = [&](const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                             const lower::KernelSyntax& syntax, const KernelTask& task) {
    for (const auto& [name, value] : task.stated.arguments) {
      if (!kernel.program.params.empty() &&
          !llvm::is_contained(llvm::map_range(kernel.program.params, std::mem_fn(&ir::Param::name)), name))
        result.failure = fmt::format("the configuration gives '{}' an argument '{}', which it does not have",
                                     kernel.plainName, name);
    }
    const auto report = [&](const KernelFacts& some) { return reporter.report(some, syntax); };
    if (std::exchange(family, kernel.where) != kernel.where) memo = {};
    Memo* shared = kernel.family.size > 1 && !request.parse.cacheFolder.empty() ? &memo : nullptr;
    // Leave `proves` out of the cache key, so that a result with a proof also serves requests that need none.
    KernelTask unproved = task;
    unproved.proves = false;
    cache::KernelOutcome outcome = store.obtain(
        kernel, launchers, records::bytesOf(unproved), task.proves, [&](const ir::KernelCallers& watched) {
          return analyzeKernel(kernel, watched, task, request.usage, hosts, shared, report);
        });
    if (!outcome.scenarios.empty())
      result.dump += fmt::format("kernel {}\n{}", kernel.name, outcome.scenarios);
    if (outcome.restsOnCallers)
      llvm::append_range(launchers.innermost.empty() ? result.wantedKernels : result.wantedLaunchers,
                         launchers.externalNames);
    // Omit a device function that no kernel calls, unless it has findings.
    if (kernel.spareHelper && outcome.findings.empty()) return;
    for (Finding& finding : outcome.findings)
      reporter.writeFixes(result.findings.emplace_back(std::move(finding)), syntax);
    completeReason(result.kernels.emplace_back(std::move(outcome.result)));
    dynamicAlignment = std::max(dynamicAlignment, outcome.dynamicAlignment);
  };
  const auto check = [&](const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                         const lower::KernelSyntax& syntax) {
    if (request.dumpIr) result.dump += dump(kernel, launchers, hosts);
    for (const KernelTask& task : tasksFor(request, kernel)) checkTask(kernel, launchers, syntax, task);
  };
  parse::ParseReport report = lower::translate(request.parse, check);
  store.save();

  // ptxas pads every kernel's static shared size if any kernel in the file uses dynamic shared memory.
  for (KernelResult& kernel : result.kernels) {
    kernel.staticSharedBytes = llvm::alignTo(kernel.staticSharedBytes, dynamicAlignment);
    if (kernel.usage) settleUsage(*kernel.usage, kernel.staticSharedBytes, target);
  }
  for (const LocatedMessage& lost : report.lostKernels) {
    const std::string reason = "its declaration does not compile";
    result.kernels.push_back({.name = lost.message,
                              .where = lost.where,
                              .ledger = {{ir::LedgerKind::UnreadCode, lost.where, reason}},
                              .reason = reason});
  }
  if (request.dumpCommand) result.dump += shellCommand(report.command);
  result.compileErrors = std::move(report.errors);
  result.missingHeaders = std::move(report.missingHeaders);
  result.notices = std::move(report.notices);
  result.includedFiles = std::move(report.includedFiles);
  result.digests.assign(report.digests.begin(), report.digests.end());
  result.idleHeaders = std::move(report.idleHeaders);
  result.otherBuilds = std::move(report.otherBuilds);
  result.errorsBearOnKernels = report.errorsBearOnKernels;
  result.hasDeviceCode = report.hasDeviceCode;
  explainSkips(result);
  if (!report.failure.empty()) result.failure = std::move(report.failure);
  return result;
}

}  // namespace

FileResult analyzeFile(const AnalysisRequest& request) {
  if (request.parse.cacheFolder.empty()) return analyzeAfresh(request);
  cache::StoredResult stored(request, parse::clangCommand(request.parse));
  if (std::optional<FileResult> known = stored.load()) return std::move(*known);
  FileDependencies dependencies;
  AnalysisRequest watched = request;
  watched.parse.dependencies = &dependencies;
  FileResult result = analyzeAfresh(watched);
  if (result.failure.empty()) stored.store(result, dependencies);
  return result;
}

}  // namespace smemlint::analysis
