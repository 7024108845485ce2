#include "smemlint/explore/explore.h"

#include "campaign.h"
#include "handover.h"
#include "judge.h"
#include "profile.h"

namespace smemlint::explore {
namespace {

using facts::Certainty;
using Kind = facts::Hazard::Kind;
using ir::Op;

constexpr std::size_t kMaxConfirmedReads = 4;
constexpr unsigned kThoroughInstantiations = 4;
constexpr unsigned kManyInstantiations = 32;
constexpr unsigned kThrift = 16;

bool isLibraryGap(const Plan& plan, Pc pc) {
  return plan.code[pc].op == Op::Opaque && plan.site(pc).library &&
         plan.code[pc].as<ir::OpaqueKind>() != ir::OpaqueKind::External;
}

void describeCode(const Plan& plan, facts::KernelFacts& facts) {
  for (const auto [pc, instr] : llvm::enumerate(plan.code)) {
    facts.usesShared |= !plan.objects[pc].empty() || isLibraryGap(plan, pc) || instr.op == Op::Barrier ||
                        instr.op == Op::NamedBarrier;
    facts.accessedObjects.insert(plan.objects[pc].begin(), plan.objects[pc].end());
    if (!writes(instr) || instr.op == Op::Atomic || plan.site(pc).isVolatile)
      facts.readObjects.insert(plan.objects[pc].begin(), plan.objects[pc].end());
    // Libraries choose among paths at run time, so their gaps count only once a run gets there.
    if (instr.op != Op::Opaque || isLibraryGap(plan, pc)) continue;
    auto& list = instr.as<ir::OpaqueKind>() == ir::OpaqueKind::External ? facts.externalCalls : facts.gaps;
    list.push_back({instr.site, plan.program.strings[instr.index]});
  }
}

/// A branch that separated threads splits its own statement, and with a jump all that it jumps out of.
void markSplit(const Plan& plan, Pc branch, std::set<std::uint32_t>& split) {
  std::uint32_t statement = plan.site(branch).statement;
  split.insert(statement);
  if (plan.structure.join(branch) == plan.code.size()) return;
  for (Pc pc = plan.structure.reach(branch); pc < plan.structure.join(branch); ++pc) {
    if (plan.code[pc].site != 0) statement = plan.program.commonStatement(statement, plan.site(pc).statement);
  }
  split.insert(statement);
}

void describeRuns(const Plan& plan, const Campaign& campaign, facts::KernelFacts& facts) {
  for (const Trial& trial : campaign.trials.all()) {
    ++facts.runs;
    facts.cutShort |= trial.run.cutShort;
    facts.reachedObjects.insert(trial.run.reachedObjects.begin(), trial.run.reachedObjects.end());
    facts.liveTogether.insert(trial.run.liveTogether.begin(), trial.run.liveTogether.end());
    if (llvm::none_of(facts.settings,
                      [&](const facts::Setting& known) { return known.block == trial.launch.shape(); }))
      facts.settings.push_back(settingOf(trial.source, trial.launch));
  }
  for (Pc pc = 0; pc < plan.code.size(); ++pc) {
    const auto reaches = [&](const Trial& trial) { return trial.run.coverage[pc].threads != 0; };
    if (isLibraryGap(plan, pc) && llvm::any_of(campaign.trials.all(), reaches))
      facts.gaps.push_back({plan.code[pc].site, plan.program.strings[plan.code[pc].index]});
  }
  for (const Pc branch : plan.branches) {
    if (llvm::any_of(campaign.trials.all(),
                     [&](const Trial& trial) { return trial.run.coverage[branch].splitAt != 0; }))
      markSplit(plan, branch, facts.splitStatements);
    if (llvm::any_of(campaign.trials.all(),
                     [&](const Trial& trial) { return trial.run.coverage[branch].splitWarp; }))
      markSplit(plan, branch, facts.splitWarpStatements);
  }
  for (const Pc pc : campaign.unreached()) facts.unreached.push_back(plan.code[pc].site);
}

void describeLaunches(Campaign& campaign, HostCache& hosts, const ir::Launchers& launchers,
                      facts::KernelFacts& facts) {
  for (const Campaign::Start& start : campaign.starts()) {
    for (const Launch& launch :
         start.source.host != nullptr ? llvm::ArrayRef(start.launches) : llvm::ArrayRef<Launch>())
      facts.launches.push_back(
          {settingOf(start.source, launch), launch.dynamicBytes && launch.dynamicBytes->taint == 0});
  }
  const auto isLarge = [](const facts::LaunchFact& launch) {
    return launch.setting.dynamicBytes.value_or(0) != 0;
  };
  if (llvm::none_of(facts.launches, isLarge)) return;
  for (const auto& program :
       llvm::concat<const ir::Launchers::Lazy>(launchers.outermost, launchers.innermost)) {
    for (const Plan* host : hosts.plans(program(), Op::OptIn, facts.kernel.id)) {
      Scenario scenario;
      const std::vector<Launch> settings = campaign.trials.launches({host}, scenario);
      const bool known = !settings.empty() && llvm::all_of(settings, [](const Launch& set) {
        return set.dynamicBytes && set.dynamicBytes->taint == 0;
      });
      std::uint64_t bytes = known ? 0 : UINT64_MAX;
      for (const Launch& set : settings)
        bytes = std::max<std::uint64_t>(bytes, set.dynamicBytes.value_or(Word{}).bits);
      facts.optInBytes = std::max(facts.optInBytes.value_or(0), bytes);
    }
    if (facts.optInBytes) break;
  }
}

/// Code often loads more than it needs. A read counts if other garbage in its place changes what the kernel
/// stores.
void dropUnusedReads(const ir::Kernel& kernel, const ir::Slicer& slicer, Trials& trials,
                     std::vector<Judgement>& judgements) {
  constexpr double kLarge = 1e6;
  std::optional<Plan> whole;
  std::size_t replays = 0;
  std::erase_if(judgements, [&](const Judgement& read) {
    if (read.hazard.kind != Kind::Uninitialized) return false;
    if (read.hazard.certainty == Certainty::Guessed || ++replays > kMaxConfirmedReads) return true;
    if (!whole) whole.emplace(kernel.program, slicer.pointsTo(), slicer.kernel(ir::Detail::Results));
    const auto results = [&](double garbage) {
      return trials.replay(*read.trial, *whole, read.hazard.first.site, garbage);
    };
    return results(kLarge) == results(-kLarge);
  });
}

bool needsValues(const Campaign& campaign) {
  return llvm::any_of(campaign.trials.all(), [](const Trial& trial) {
    return llvm::any_of(trial.run.observations, [](const auto& entry) { return entry.second.valuesUnknown; });
  });
}

}  // namespace

Explorer::Explorer(const Architecture& target, bool profiles)
    : target_(target),
      profiles_(profiles),
      hosts_(std::make_unique<HostCache>()),
      sources_(std::make_unique<std::map<Dim3, Source>>()) {}
Explorer::~Explorer() = default;

facts::KernelFacts Explorer::explore(const ir::Kernel& kernel, const ir::Launchers& launchers,
                                     std::optional<Dim3> blockDim) {
  facts::KernelFacts facts{kernel, target_};
  const ir::Slicer slicer(kernel.program);
  std::optional<Plan> plan(std::in_place, kernel.program, slicer.pointsTo(),
                           slicer.kernel(ir::Detail::Addresses));
  describeCode(*plan, facts);
  if (!facts.usesShared) return facts;

  // The instantiations of one template mostly share their bugs, so the later ones get fewer scenarios. They
  // also share their host code, so a search that has failed there again and again is cut short.
  History& history = templates_[kernel.where];
  Thrift thrift;
  if (++history.instantiations > kThoroughInstantiations) thrift = {.trials = kThrift, .search = 2};
  if (history.instantiations > kManyInstantiations) thrift.search = kThrift;
  if (history.failedSearches > kThoroughInstantiations) thrift.search = 2 * kThrift;
  sources_->clear();
  hosts_->forgetPlans();
  std::optional<Campaign> campaign;
  // Stored values are costly, and matter only once two writes clash.
  if (!history.neededValues) {
    campaign.emplace(kernel, *plan, blockDim, thrift).run(*hosts_, launchers);
    history.neededValues = needsValues(*campaign);
  }
  if (history.neededValues) {
    campaign.reset();
    plan.emplace(kernel.program, slicer.pointsTo(), slicer.kernel(ir::Detail::SharedValues));
    campaign.emplace(kernel, *plan, blockDim, thrift).run(*hosts_, launchers);
  }

  history.failedSearches += campaign->trials.searchExhausted() ? 1 : 0;

  std::vector<Judgement> judgements = judge(*plan, campaign->trials.all());
  dropUnusedReads(kernel, slicer, campaign->trials, judgements);
  for (Judgement& judgement : judgements) {
    if (kernel.templateArguments != ir::Kernel::Arguments::Given) {
      const bool values = kernel.templateArguments == ir::Kernel::Arguments::GuessedValues;
      judgement.hazard.certainty =
          std::min(judgement.hazard.certainty, values ? Certainty::Guessed : Certainty::Assumed);
    }
    facts.hazards.push_back(std::move(judgement.hazard));
  }
  launchCases_ = launchCasesOf(kernel.program, campaign->trials.all());
  for (const Trial& trial : campaign->trials.all()) {
    if (history.instantiations <= kThoroughInstantiations)
      sources_->try_emplace(trial.launch.shape(), trial.source);
  }
  describeRuns(*plan, *campaign, facts);
  describeLaunches(*campaign, *hosts_, launchers, facts);
  if (profiles_) facts.profile = std::make_shared<facts::Profile>(profile(*plan, campaign->trials));
  return facts;
}

}  // namespace smemlint::explore
