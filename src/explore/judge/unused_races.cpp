#include "data_steering.h"
#include "poison.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using exec::Thread;
using Loads = std::vector<PoisonedRead::Load>;

constexpr std::size_t kRunsPerLoad = 2;
constexpr std::size_t kPendingLoads = 16;

/// The shared loads of one site, by whose writes they race with.
struct SortedLoads {
  Loads all;
  Loads racing;       ///< With any other thread's.
  Loads acrossWarps;  ///< With one of another warp.
};

/// Finds every single load that races, where the detectors keep only a sample.
class LoadSorter final : public OutputHasher {
 public:
  void onShared(const exec::RunState& state, const exec::SharedAccessBatch& step) override {
    if (std::exchange(epoch_, state.order.epoch()) != epoch_) words_.clear();
    const ir::Instr& instr = state.plan.code[step.pc];
    if (!writes(instr) && !bySite.contains(instr.site)) return;
    for (const exec::Access& access : step.accesses) {
      if (!writes(instr))
        loads_.push_back(
            {{instr.site, epoch_, access.thread, access.offset}, state.order.now(), !step.alike.empty()});
      for (std::int64_t index = access.offset / 4; index * 4 < access.offset + access.bytes; ++index) {
        Word& word = words_[{access.object, index}];
        if (writes(instr))
          write(word, access.thread, state.order);
        else
          read(word, access.thread, state.order);
      }
    }
  }

  void onFinish(const exec::RunState&) override {
    for (const SeenLoad& seen : std::exchange(loads_, {})) {
      SortedLoads& sorted = bySite.at(seen.load.site);
      sorted.all.push_back(seen.load);
      if (seen.reach >= Reach::OwnWarp) sorted.racing.push_back(seen.load);
      if (seen.reach == Reach::OtherWarp) sorted.acrossWarps.push_back(seen.load);
    }
  }

  std::map<ir::SiteId, SortedLoads> bySite;  ///< Only the sites that have an entry beforehand are followed.

 private:
  using Order = exec::HappensBefore;
  enum class Reach : std::uint8_t { None, OwnWarp, OtherWarp };

  struct SeenLoad {
    PoisonedRead::Load load;
    Order::Time time;
    bool standsForAll;  ///< A load that all threads make alike is run for only a few.
    Reach reach = Reach::None;
  };

  struct Word {
    llvm::SmallDenseMap<Thread, Order::Time, 2> latestWrites;
    llvm::SmallDenseMap<Thread, llvm::SmallVector<std::uint32_t, 2>, 2> loads;  ///< Indices into `loads_`.
  };

  static void markRace(SeenLoad& seen, Thread writer) {
    const Reach reach = seen.standsForAll || writer / kWarpSize != seen.load.thread / kWarpSize
                            ? Reach::OtherWarp
                            : Reach::OwnWarp;
    seen.reach = std::max(seen.reach, reach);
  }

  void read(Word& word, Thread reader, const Order& order) {
    for (const auto& [writer, time] : word.latestWrites) {
      if (loads_.back().standsForAll || !order.ordered({writer, time}, reader))
        markRace(loads_.back(), writer);
    }
    word.loads[reader].push_back(loads_.size() - 1);
  }

  void write(Word& word, Thread writer, const Order& order) {
    for (auto& [reader, indices] : word.loads) {
      for (const std::uint32_t index : indices) {
        if (loads_[index].standsForAll || !order.ordered({reader, loads_[index].time}, writer))
          markRace(loads_[index], writer);
      }
      // A loop with no barrier would make this quadratic. Its later iterations stand for the earlier ones.
      if (indices.size() > kPendingLoads) indices.erase(indices.begin(), indices.end() - kPendingLoads);
    }
    word.latestWrites[writer] = order.now();
  }

  std::uint32_t epoch_ = 0;
  std::vector<SeenLoad> loads_;
  llvm::DenseMap<std::pair<std::uint32_t, std::int64_t>, Word> words_;
};

/// Which racing loads of a site give a value that matters.
enum class Use : std::uint8_t { None, WithinWarps, AcrossWarps };

class RacingLoadTest {
 public:
  RacingLoadTest(const KernelContext& context, ScenarioRunner& trials, std::set<ir::SiteId> sites)
      : context_(context), trials_(trials), sites_(std::move(sites)) {}

  /// The widest use in the shortest runs that show the race. What none decides counts as used.
  Use useOf(ir::SiteId site, const Observation& race) {
    if (isDead(site)) return Use::None;
    // Where data steer the code, other data might use the value. So garbage then counts only as far as to
    // confirm what `volatile` says: that the author counts on lockstep.
    const bool isSteered = steering().affects(site);
    if (isSteered && (race.hazard.withinWarp || !context_.kernel.program.sites[site].isVolatile))
      return Use::AcrossWarps;
    std::vector<const ScenarioRun*> showing;
    for (const ScenarioRun& trial : trials_.all()) {
      if (shows(trial, race) && trial.run.cutoffs.empty()) showing.push_back(&trial);
    }
    std::ranges::stable_sort(showing, {}, [](const ScenarioRun* trial) { return trial->run.work; });
    const Use widestPossible = race.hazard.withinWarp ? Use::WithinWarps : Use::AcrossWarps;
    std::optional<Use> widest;
    std::size_t decided = 0;
    for (const ScenarioRun* trial : showing) {
      const auto [known, isNew] = known_.try_emplace({site, trial});
      if (isNew && work_ < limits::kRunStepsPerKernel) known->second = useIn(*trial, site);
      // A run in which only the lanes of one warp race says nothing of the other warps.
      if (!known->second ||
          (!race.hazard.withinWarp && cleanRunOf(*trial).seen.bySite.at(site).acrossWarps.empty()))
        continue;
      widest = std::max(widest, known->second);
      if (widest >= widestPossible || ++decided == kRunsPerLoad) break;
    }
    return std::max(widest.value_or(Use::AcrossWarps), isSteered ? Use::WithinWarps : Use::None);
  }

 private:
  struct CleanRun {
    LoadSorter seen;
    bool isWhole = false;
    bool usesOtherWarps = false;  ///< Some site's loads from other warps matter.
  };

  [[nodiscard]] bool isDead(ir::SiteId site) const {
    return llvm::all_of(context_.kernel.program.code, [&](const ir::Instr& instr) {
      return instr.site != site || (instr.op == ir::Op::Load && instr.result == ir::kNoValue);
    });
  }

  const ExecutionPlan& whole() {
    if (!whole_) whole_ = planOf(context_, ir::SliceContents::Results);
    return *whole_;
  }

  const DataSteering& steering() { return steering_ ? *steering_ : steering_.emplace(whole()); }

  /// False if the run left out code, in which the value might have mattered.
  bool runsWhole(const ScenarioRun& trial, OutputHasher& observer, std::optional<PoisonedRead> garbage) {
    const exec::Run run = trials_.repeat(trial, whole(), observer, std::move(garbage));
    work_ += run.work;
    return !run.cutShort && run.cutoffs.empty();
  }

  bool matter(Loads loads, const ScenarioRun& trial, const CleanRun& clean) {
    llvm::sort(loads);
    return !loads.empty() &&
           llvm::any_of(std::array{kLargeGarbage, -kLargeGarbage}, [&](std::int64_t garbage) {
             OutputHasher poisoned;
             return !runsWhole(trial, poisoned, PoisonedRead{.value = garbage, .loads = loads}) ||
                    poisoned.stores != clean.seen.stores;
           });
  }

  const CleanRun& cleanRunOf(const ScenarioRun& trial) {
    const auto [entry, isNew] = clean_.try_emplace(&trial);
    CleanRun& clean = entry->second;
    if (!isNew) return clean;
    for (const ir::SiteId site : sites_) clean.seen.bySite.try_emplace(site);
    clean.isWhole = runsWhole(trial, clean.seen, std::nullopt);
    Loads acrossWarps;
    for (const SortedLoads& loads : llvm::make_second_range(clean.seen.bySite))
      llvm::append_range(acrossWarps, loads.acrossWarps);
    clean.usesOtherWarps = clean.isWhole && matter(std::move(acrossWarps), trial, clean);
    return clean;
  }

  std::optional<Use> useIn(const ScenarioRun& trial, ir::SiteId site) {
    const CleanRun& clean = cleanRunOf(trial);
    const SortedLoads& loads = clean.seen.bySite.at(site);
    if (!clean.isWhole || loads.racing.empty()) return std::nullopt;
    if (clean.usesOtherWarps && (sites_.size() == 1 || matter(loads.acrossWarps, trial, clean)))
      return Use::AcrossWarps;
    if (loads.racing != loads.acrossWarps && matter(loads.racing, trial, clean)) return Use::WithinWarps;
    if (matter(loads.all, trial, clean)) return Use::None;
    // No load of this site changes a result that the runs can see, which says little of those that race.
    const bool isLockstep =
        context_.kernel.program.sites[site].isVolatile && 2 * loads.acrossWarps.size() <= loads.racing.size();
    return isLockstep ? std::optional(Use::WithinWarps) : std::nullopt;
  }

  const KernelContext& context_;
  ScenarioRunner& trials_;
  std::set<ir::SiteId> sites_;
  std::unique_ptr<ExecutionPlan> whole_;
  std::optional<DataSteering> steering_;
  std::map<const ScenarioRun*, CleanRun> clean_;
  std::map<std::pair<ir::SiteId, const ScenarioRun*>, std::optional<Use>> known_;
  std::uint64_t work_ = 0;
};

/// The site of a race's plain load; nullopt for two writes, an update or an asynchronous access.
std::optional<ir::SiteId> loadOf(const ExecutionPlan& plan, const WitnessedHazard& witnessed) {
  const facts::Hazard& race = witnessed.hazard;
  if (race.kind != facts::Hazard::Kind::Race || race.isGuessed() || race.update) return std::nullopt;
  const ir::Instr* load = &plan.code[witnessed.seen->first];
  const ir::Instr* other = &plan.code[witnessed.seen->second];
  if (load->op != ir::Op::Load) std::swap(load, other);
  return load->op == ir::Op::Load && !isAsync(*other) ? std::optional(load->site) : std::nullopt;
}

}  // namespace

void doubtUnusedRaces(const KernelContext& context, ScenarioRunner& trials,
                      std::vector<WitnessedHazard>& judgements) {
  const ExecutionPlan& plan = trials.plan();
  if (context.kernel.deviceFunction || plan.usesCluster) return;
  std::set<ir::SiteId> sites;
  for (const WitnessedHazard& race : judgements) {
    if (const auto site = loadOf(plan, race)) sites.insert(*site);
  }
  RacingLoadTest test(context, trials, std::move(sites));
  // Races across warps get the steps first, since they would be errors.
  for (const bool withinWarp : {false, true}) {
    for (WitnessedHazard& race : judgements) {
      const std::optional<ir::SiteId> site = loadOf(plan, race);
      if (!site || race.hazard.withinWarp != withinWarp) continue;
      const Use use = test.useOf(*site, *race.seen);
      race.hazard.doubts.addIf(use == Use::None, facts::Doubt::UnusedValue);
      race.hazard.doubts.addIf(use == Use::WithinWarps && !withinWarp, facts::Doubt::LockstepOnly);
    }
  }
}

}  // namespace smemlint::explore
