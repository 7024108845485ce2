#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "builds.h"
#include "smemlint/ir/limits.h"

namespace smemlint::driver {
namespace {

using Flags = std::vector<std::string>;

/// The architectures to tell apart if no build names any: each generation that CUDA 13 compiles for.
constexpr std::array kCurrentArchs{"sm_90a", "sm_80",   "sm_100a", "sm_120a", "sm_75",  "sm_86",
                                   "sm_89",  "sm_103a", "sm_110a", "sm_87",   "sm_121a"};

KernelKey keyOf(const KernelResult& kernel) { return {kernel.where, kernel.name}; }

bool isSkipped(const KernelResult& kernel) { return kernel.verdict() == Verdict::Skipped; }

/// Whether an error names a keyword of C++20, or a part of the standard library that may be one of its
/// additions.
bool suggestsCxx20(const LocatedMessage& error) {
  return llvm::any_of(std::array{"'concept'", "'requires'", "'consteval'", "'constinit'", "'char8_t'",
                                 "in namespace 'std'", "C++20", "'auto' not allowed in function prototype"},
                      [&](const char* words) { return error.message.find(words) != std::string::npos; });
}

/// Analyses a file in its first build, and then in each other one that has code which no earlier one had.
class BuildExplorer {
 public:
  BuildExplorer(const AnalysisRequest& request, const Analyzer& analyze)
      : first_(request), analyze_(analyze) {}

  FileResult run() {
    addArchitectures(first_, {});
    for (std::size_t next = 0; next < hidden_.size() && all_.failure.empty(); ++next) {
      const PendingKernel pending = hidden_[next];
      if (first_.triesSwitches && !compiled_.contains(pending.kernel.where) &&
          !pending.kernel.switches.empty())
        addSwitches(pending);
    }
    // The latest entry for a kernel has the innermost condition that it lacks.
    for (const auto& [kernel, base] : llvm::reverse(hidden_)) {
      if (compiled_.contains(kernel.where) || !noticed_.insert(kernel.where).second) continue;
      all_.notices.push_back(
          {kernel.where,
           fmt::format("{} not checked: {} compiled only if {}",
                       kernel.name.empty() ? "the kernels of this header are" : "'" + kernel.name + "' is",
                       kernel.name.empty() ? "they are" : "it is", kernel.condition)});
    }
    all_.otherBuilds = {};
    return std::move(all_);
  }

 private:
  struct PendingKernel {
    HiddenKernel kernel;
    Flags base;  ///< The switches of the build that it is hidden in.
  };

  /// What is known of an architecture that no parse has been for yet.
  struct PendingArch {
    std::string name;
    std::set<KernelKey> settled;  ///< The kernels that are the same as in some parse.
    std::set<KernelKey> changed;  ///< The others.
    bool mayAddKernels = true;

    void learn(const FileResult& result, const ArchDifference& difference) {
      const std::set<KernelKey> differing(difference.kernels.begin(), difference.kernels.end());
      for (const KernelResult& kernel : result.kernels) {
        if (!differing.contains(keyOf(kernel))) settled.insert(keyOf(kernel));
      }
      changed.insert(differing.begin(), differing.end());
      std::erase_if(changed, [&](const KernelKey& kernel) { return settled.contains(kernel); });
      mayAddKernels &= difference.mayAddKernels;
    }
  };

  void addSwitches(const PendingKernel& pending) {
    Flags switches = pending.base;
    llvm::append_range(switches, pending.kernel.switches);
    if (tried_.size() == limits::kSwitchedBuilds || !tried_.insert(switches).second) return;
    AnalysisRequest request = first_;
    llvm::append_range(request.parse.flags, switches);
    llvm::append_range(request.parse.inferredFlags, switches);
    for (const KernelResult& kernel : llvm::make_filter_range(all_.kernels, std::not_fn(isSkipped)))
      request.parse.settledKernels.insert(keyOf(kernel));
    addArchitectures(request, switches);
  }

  void addArchitectures(AnalysisRequest request, const Flags& switches) {
    ParseOptions& parse = request.parse;
    const bool areNamed = parse.archSource != ArchSource::None;
    std::vector<PendingArch> pending;
    for (const std::string& arch :
         areNamed ? parse.toolchain.otherArchs : Flags(kCurrentArchs.begin(), kCurrentArchs.end()))
      pending.push_back({arch, parse.settledKernels});

    for (Flags flags = switches;;) {
      parse.freesMemory |= !flags.empty();
      parse.archsToCompare.clear();
      for (const PendingArch& arch : pending) parse.archsToCompare.push_back(arch.name);
      FileResult result = analyze_(request);
      if (result.otherBuilds.archs.size() != pending.size()) pending.clear();
      for (auto [arch, difference] : llvm::zip(pending, result.otherBuilds.archs))
        arch.learn(result, difference);
      add(std::move(result), flags, switches);
      std::erase_if(pending,
                    [](const PendingArch& arch) { return arch.changed.empty() && !arch.mayAddKernels; });
      if (pending.empty()) return;

      std::ranges::replace(parse.toolchain.otherArchs, pending.front().name, std::string(parse.arch));
      parse.arch = pending.front().name;
      parse.gpu.clear();
      parse.settledKernels = pending.front().settled;
      pending.erase(pending.begin());
      // The user has not said that every kernel must fit this GPU.
      if (parse.archSource != ArchSource::User) request.rules.erase("shared-limit");
      flags = switches;
      flags.push_back("-arch=" + parse.arch);
    }
  }

  /// `flags` are those that set this build apart from the first.
  void add(FileResult result, const Flags& flags, const Flags& switches) {
    if (result.failure.empty()) noteHidden(result, switches);
    if (flags.empty()) {
      all_ = std::move(result);
      return;
    }
    const std::string build = fmt::format("in the build with {}", fmt::join(flags, " "));
    for (Finding& finding : result.findings) {
      if (llvm::none_of(all_.findings, [&](const Finding& known) {
            return known.rule == finding.rule && known.where == finding.where;
          }))
        finding.related.push_back({finding.where, build});
    }
    for (KernelResult& kernel : result.kernels) kernel.reason = fmt::format("{}: {}", build, kernel.reason);
    if (first_.parse.archSource != ArchSource::User || !switches.empty()) {
      if (!result.failure.empty())
        all_.notices.push_back({{.file = first_.parse.file},
                                fmt::format("not checked {}: {}", build, std::exchange(result.failure, {}))});
      settleSkips(result);
    }
    addResult(all_, result);
  }

  /// Code need not compile in a build that the user has not named. So a skip counts only if no build does
  /// better.
  void settleSkips(FileResult& result) {
    const auto dropSkipsThat = [](FileResult& from, const FileResult& examinedIn) {
      dropKernels(from, [&](const KernelResult& kernel) {
        return isSkipped(kernel) && llvm::any_of(examinedIn.kernels, [&](const KernelResult& other) {
                 return keyOf(other) == keyOf(kernel) && !isSkipped(other) && other.usesShared;
               });
      });
    };
    dropSkipsThat(all_, result);
    if (llvm::all_of(all_.kernels, std::mem_fn(&KernelResult::deviceFunction))) {
      all_.compileErrors.clear();
      all_.errorsBearOnKernels = false;
      return;
    }
    const auto isExcused = [&](const KernelResult& kernel) {
      // A kernel that is only an empty stub in the other builds has not been examined by them.
      const auto isStub = [&](const KernelResult& known) {
        return keyOf(known) == keyOf(kernel) && !isSkipped(known) && !known.usesShared;
      };
      return isSkipped(kernel) && !(kernel.usesShared && llvm::any_of(all_.kernels, isStub));
    };
    for (const KernelResult& kernel : llvm::make_filter_range(result.kernels, isExcused)) {
      const std::string message =
          fmt::format("'{}' is not checked {}", kernel.name.substr(0, kernel.name.find('<')), kernel.reason);
      bool isKnown = false;
      for (KernelResult& known : all_.kernels) {
        if (known.where != kernel.where) continue;
        isKnown |= isSkipped(known);
        if (known.name == kernel.name && !isSkipped(known)) {
          known.ledger.push_back({ir::LedgerKind::Premise, {}, message});
          if (known.verdict() == Verdict::Proved)
            known.reason += ", but not " + kernel.reason.substr(0, kernel.reason.find(": "));
        }
      }
      if (!isKnown && !kernel.deviceFunction && noticed_.insert(kernel.where).second)
        all_.notices.push_back({kernel.where, message});
    }
    dropKernels(result, isExcused);
    if (llvm::any_of(result.kernels, isSkipped)) return;
    result.compileErrors.clear();
    result.missingHeaders.clear();
    result.errorsBearOnKernels = false;
  }

  void noteHidden(const FileResult& result, const Flags& switches) {
    const OtherBuilds& seen = result.otherBuilds;
    compiled_.insert(seen.compiled.begin(), seen.compiled.end());
    for (const HiddenKernel& kernel : seen.hiddenKernels) {
      const auto isKnown = [&](const PendingKernel& known) {
        return known.kernel.where == kernel.where && known.kernel.condition == kernel.condition;
      };
      if (llvm::none_of(hidden_, isKnown)) hidden_.push_back({kernel, switches});
    }
  }

  const AnalysisRequest& first_;
  const Analyzer& analyze_;
  FileResult all_;
  std::vector<PendingKernel> hidden_;
  std::set<Location> compiled_;
  std::set<Flags> tried_;
  std::set<Location> noticed_;
};

}  // namespace

FileResult analyzeAllBuilds(const AnalysisRequest& request, const Analyzer& analyze) {
  FileResult result = BuildExplorer(request, analyze).run();
  const auto namesStandard = [](llvm::StringRef flag) { return flag.starts_with("-std="); };
  if (!request.triesSwitches || llvm::any_of(request.parse.flags, namesStandard) ||
      llvm::none_of(result.compileErrors, suggestsCxx20))
    return result;
  AnalysisRequest newer = request;
  newer.parse.flags.emplace_back("-std=c++20");
  newer.parse.inferredFlags.emplace_back("-std=c++20");
  FileResult other = BuildExplorer(newer, analyze).run();
  return other.failure.empty() && other.compileErrors.size() < result.compileErrors.size() ? other : result;
}

}  // namespace smemlint::driver
