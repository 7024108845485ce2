#include "smemlint/analysis/analyze.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "callers_memory.h"
#include "past_divergence.h"
#include "reporter.h"
#include "smemlint/analysis/examine.h"
#include "smemlint/cache/kernel_store.h"
#include "smemlint/cache/stored_result.h"
#include "smemlint/ir/slice.h"
#include "smemlint/lower/translate.h"
#include "tasks.h"
#include "usage_map.h"

namespace smemlint::analysis {
namespace {

using Report = llvm::function_ref<std::vector<Finding>(const facts::KernelFacts&)>;

constexpr std::uint64_t kMinDynamicAlignment = 16;

std::string dump(const ir::Kernel& kernel, const ir::Launchers& launchers, launch::HostCache& hosts) {
  std::string text =
      fmt::format("kernel {}\n{}\n", kernel.name,
                  print(kernel.program, ir::Slicer(kernel.program).kernel(ir::Detail::Addresses)));
  for (const ir::Launchers::Lazy& caller : launchers.outermost) {
    const ir::HostProgram& host = caller();
    for (const ir::Pc launch : hosts.goals(host, ir::Op::Launch, kernel.id))
      text += fmt::format("launch from {}\n{}\n", host.function,
                          print(host.program, ir::Slicer(host.program).launch(launch, {})));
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

/// Nothing in the source says that the prover's inputs can occur, so the remedy may be to say that they
/// cannot.
std::vector<Finding> reportCounterexample(Report report, const Examination& examination) {
  std::vector<Finding> findings = report({.kernel = examination.facts.kernel,
                                          .target = examination.facts.target,
                                          .codeDoubt = examination.facts.codeDoubt,
                                          .hazards = {*examination.counterexample},
                                          .coordinators = examination.facts.coordinators});
  for (Finding& finding : findings) {
    finding.help = "if these values cannot occur, rule them out with an assert; otherwise " + finding.help;
    finding.repairs.clear();
  }
  return findings;
}

std::vector<Finding> reportRacesOnScratch(Report report, const ir::Kernel& function, Task task,
                                          launch::HostCache& hosts) {
  const std::optional<ir::Kernel> changed = withSharedScratch(function);
  if (!changed) return {};
  task.proves = task.profiles = false;
  const facts::KernelFacts all = examine(*changed, {}, task, hosts).facts;
  return report({.kernel = *changed,
                 .target = all.target,
                 .codeDoubt = all.codeDoubt,
                 .hazards = racesOnScratch(all),
                 .triedLaunches = all.triedLaunches,
                 .splitStatements = all.splitStatements,
                 .splitWarpStatements = all.splitWarpStatements,
                 .coordinators = all.coordinators});
}

cache::KernelOutcome analyzeKernel(const ir::Kernel& kernel, const ir::Launchers& launchers, const Task& task,
                                   bool mapsUsage, launch::HostCache& hosts, Memo* memo, Report report) {
  const Examination examination = examine(kernel, launchers, task, hosts, memo);
  const facts::KernelFacts& facts = examination.facts;
  std::vector<Finding> findings = report(facts);
  if (examination.counterexample) llvm::append_range(findings, reportCounterexample(report, examination));
  if (facts.ledger.has(ir::LedgerKind::CallersMemory))
    llvm::append_range(findings, reportRacesOnScratch(report, kernel, task, hosts));
  if (losesStep(facts)) {
    examinePastDivergence(facts, launchers, task, hosts, [&](const facts::KernelFacts& rest) {
      llvm::append_range(findings, report(rest));
    });
  }
  cache::KernelOutcome outcome{.result = summarize(examination), .findings = std::move(findings)};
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

FileResult analyzeAfresh(const Request& request) {
  FileResult result;
  const Architecture target = Architecture::named(request.parse.target());
  launch::HostCache hosts;
  Memo memo;
  Location family;  // The template whose instantiations share the memo.
  Reporter reporter(request);
  cache::KernelStore store(request);
  std::uint64_t dynamicAlignment = 1;
  const auto checkTask = [&](const ir::Kernel& kernel, const ir::Launchers& launchers,
                             const lower::KernelSyntax& syntax, const Task& task) {
    for (const auto& [name, value] : task.stated.arguments) {
      if (!kernel.program.params.empty() &&
          !llvm::is_contained(llvm::map_range(kernel.program.params, std::mem_fn(&ir::Param::name)), name))
        result.failure = fmt::format("the configuration gives '{}' an argument '{}', which it does not have",
                                     kernel.plainName, name);
    }
    const auto report = [&](const facts::KernelFacts& some) { return reporter.report(some, syntax); };
    if (std::exchange(family, kernel.where) != kernel.where) memo = {};
    Memo* shared = kernel.family.size > 1 && !request.parse.cacheFolder.empty() ? &memo : nullptr;
    // An outcome with a proof also serves who asks for none.
    Task unproved = task;
    unproved.proves = false;
    cache::KernelOutcome outcome = store.obtain(
        kernel, launchers, records::bytesOf(unproved), task.proves, [&](const ir::Launchers& watched) {
          return analyzeKernel(kernel, watched, task, request.usage, hosts, shared, report);
        });
    // It is no part of what the file builds, so there is no verdict to give.
    if (kernel.spareHelper && outcome.findings.empty()) return;
    for (Finding& finding : outcome.findings)
      reporter.writeFixes(result.findings.emplace_back(std::move(finding)), syntax);
    completeReason(result.kernels.emplace_back(std::move(outcome.result)));
    dynamicAlignment = std::max(dynamicAlignment, outcome.dynamicAlignment);
  };
  const auto check = [&](const ir::Kernel& kernel, const ir::Launchers& launchers,
                         const lower::KernelSyntax& syntax) {
    if (request.dumpIr) result.dump += dump(kernel, launchers, hosts);
    for (const Task& task : tasksFor(request, kernel)) checkTask(kernel, launchers, syntax, task);
  };
  parse::ParseReport report = lower::translate(request.parse, check);
  store.save();

  // One kernel that uses the dynamic buffer makes ptxas pad the static part of every kernel in the file.
  for (KernelResult& kernel : result.kernels) {
    kernel.staticSharedBytes = llvm::alignTo(kernel.staticSharedBytes, dynamicAlignment);
    if (kernel.usage) settleUsage(*kernel.usage, kernel.staticSharedBytes, target);
  }
  for (const Remark& lost : report.lostKernels) {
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
  result.errorsBearOnKernels = report.errorsBearOnKernels;
  result.hasDeviceCode = report.hasDeviceCode;
  if (!report.failure.empty()) result.failure = std::move(report.failure);
  return result;
}

}  // namespace

FileResult analyzeFile(const Request& request) {
  if (request.parse.cacheFolder.empty()) return analyzeAfresh(request);
  cache::StoredResult stored(request, parse::clangCommand(request.parse));
  if (std::optional<FileResult> known = stored.load()) return std::move(*known);
  FileDependencies dependencies;
  Request watched = request;
  watched.parse.dependencies = &dependencies;
  FileResult result = analyzeAfresh(watched);
  if (result.failure.empty()) stored.store(result, dependencies);
  return result;
}

}  // namespace smemlint::analysis
