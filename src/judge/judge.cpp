#include "smemlint/judge/judge.h"

#include <fmt/format.h>

#include "doubts.h"
#include "smemlint/scenarios/survey.h"
#include "witness.h"

namespace smemlint::judge {
namespace {

using exec::Taint;
using facts::Certainty;
using Input = exec::Inputs::Input;
using Kind = facts::Hazard::Kind;

constexpr std::size_t kMaxStatedValues = 3;
constexpr std::size_t kMaxConfirmedReads = 4;
constexpr std::size_t kMaxConfirmedShuffles = 6;

/// A hazard with the trial that shows it best.
struct Judgement {
  facts::Hazard hazard;
  const Trial* trial;
  const Observation* seen;
};

/// Whether the same two threads meet in the same way in a trial in which the input has another value.
bool isNeedless(const Evidence& evidence, const Input& input) {
  const Observation& seen = evidence.seen;
  const auto witness = [](const facts::Hazard& hazard) {
    return std::tuple(hazard.first.thread, hazard.first.offset, hazard.second.thread, hazard.second.offset,
                      hazard.extent, hazard.lanes, hazard.fault.number);
  };
  return llvm::any_of(evidence.trials, [&](const Trial& other) {
    const auto* same = other.seen.hazards.find({ir::mode(seen.hazard.kind), seen.first, seen.second});
    const auto there = std::ranges::find(other.inputs, input.key, &Input::key);
    return other.source.host == evidence.trial.source.host && same != other.seen.hazards.end() &&
           there != other.inputs.end() && there->value != input.value &&
           witness(same->second.hazard) == witness(seen.hazard);
  });
}

/// The inputs by which the threads skip a barrier that stands between the accesses of a race.
Taint skippers(const Evidence& evidence) {
  Taint taint = 0;
  for (const ir::Pc branch :
       evidence.is(Kind::Race) ? llvm::ArrayRef(evidence.plan.branches) : llvm::ArrayRef<ir::Pc>()) {
    if (evidence.seen.first < branch && branch < evidence.seen.second && evidence.plan.decidesBarrier(branch))
      taint |= evidence.trial.run.coverage[branch].taint;
  }
  return taint;
}

facts::Setting describe(const Evidence& evidence) {
  const Trial& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  // The prover's values often matter only in that they skip a barrier.
  const Taint skipping = skippers(evidence);
  const Taint causes = evidence.inputs == Inputs::OfProver ? evidence.taint : seen.taint | skipping;
  facts::Setting setting = settingOf(trial.source, trial.launch);
  setting.severalBlocks = seen.hazard.setting.severalBlocks;
  setting.blocks = trial.launch.blocks;
  if ((trial.launch.gridTaint() & exec::kShape) != 0 && !setting.blocks.empty())
    setting.values.push_back(fmt::format("a grid of {} blocks", setting.blocks.size()));
  if ((seen.taint & exec::kBlockIndex) != 0) setting.blockIndex = trial.run.blockIndex;
  // Variables go before calls; then those that skip a barrier, those that the search has chosen, and those in
  // the addresses, go first.
  std::vector<Input> inputs = trial.inputs;
  std::ranges::stable_sort(inputs, {}, [&](const Input& input) {
    return std::tuple(input.name.ends_with(')'), (input.bit & skipping) == 0,
                      !trial.scenario.values.contains(input.key), (input.bit & seen.addresses) == 0);
  });
  llvm::StringSet<> named;
  for (const Input& input : inputs) {
    const bool isStatus = input.name.starts_with("cuda") && input.name.ends_with(')');
    const bool telling =
        !input.name.empty() && !isStatus && !isFloat(input.type) && input.type != ir::Type::Ptr;
    if ((input.bit & causes & exec::kInputs) != 0 && telling && setting.values.size() < kMaxStatedValues &&
        !named.contains(input.name) && !isNeedless(evidence, input)) {
      named.insert(input.name);
      setting.values.push_back(fmt::format("{} = {}", input.name, input.value));
    }
  }
  return setting;
}

/// Sizes that the search had no steps left to put right say nothing about the kernel.
bool isArtefact(const Trial& trial, const Observation& seen) {
  return trial.unmet == exec::kAssumed && isAboutSize(seen) && (seen.taint & exec::kAssumed) != 0;
}

std::vector<Judgement> chooseWitnesses(const scenarios::Subject& subject, const Architecture& target,
                                       const scenarios::Trials& trials, Inputs inputs) {
  llvm::MapVector<std::pair<detect::Observations::Key, const exec::Plan*>, Judgement> best;
  std::map<std::pair<const exec::Plan*, Dim3>, bool> possible;
  for (const Trial& trial : trials.all()) {
    if (trial.seen.hazards.empty()) continue;
    const auto [launch, isNew] = possible.try_emplace({trial.source.host, trial.launch.shape()});
    if (isNew) launch->second = canHappen(subject, trial);
    if (!launch->second) continue;
    for (const auto& [key, seen] : trial.seen.hazards) {
      if (isArtefact(trial, seen) || (inputs == Inputs::OfProver && trial.unmet != 0)) continue;
      // Its callers set up a function's barriers, and do their part at them.
      if (subject.kernel.deviceFunction &&
          (seen.hazard.kind == Kind::Deadlock || seen.hazard.kind == Kind::BarrierMisuse))
        continue;
      // Each launch that is too small is a mistake of its own.
      const auto [entry, added] =
          best.try_emplace({key, seen.hazard.kind == Kind::BeyondLaunch ? trial.source.host : nullptr});
      const facts::Hazard& known = entry->second.hazard;
      facts::Hazard hazard = seen.hazard;
      const Evidence evidence(subject.kernel, target, trials, inputs, trial, seen);
      hazard.doubt = gravestDoubt(evidence);
      const bool wider = hazard.certainty() != Certainty::Guessed && known.withinWarp && !hazard.withinWarp;
      if (!added && hazard.certainty() <= known.certainty() && !wider) continue;
      hazard.setting = describe(evidence);
      entry->second = {std::move(hazard), &trial, &seen};
    }
  }
  return {llvm::make_second_range(best).begin(), llvm::make_second_range(best).end()};
}

/// What each store to global memory has stored, and what decided whether it did.
struct ResultDigest final : exec::Observer {
  struct Store {
    std::uint64_t digest = 0;
    Taint guards = 0;
  };
  using Stores = std::map<ir::Pc, Store>;

  void onGlobalStore(const exec::Scene& scene, ir::Pc pc, exec::Thread /*thread*/, std::int64_t address,
                     std::int64_t value) override {
    const auto [store, isFirst] = stores.try_emplace(pc);
    if (isFirst) store->second.guards = scene.run.controlTaint(scene.plan, pc);
    store->second.digest += exec::mix(address, value);
  }

  Stores stores;
};

/// Code often loads and shuffles more than it needs. A read counts if other garbage in its place changes what
/// the kernel stores.
void dropUnusedReads(const scenarios::Subject& subject, scenarios::Trials& trials,
                     std::vector<Judgement>& judgements) {
  constexpr std::int64_t kLarge = 1'000'000;
  std::unique_ptr<exec::Plan> whole;
  std::map<Kind, std::size_t> replays;
  std::set<ir::SiteId> shuffles;
  std::erase_if(judgements, [&](const Judgement& read) {
    const bool isShuffle = read.hazard.kind == Kind::AbsentSource;
    if (read.hazard.kind != Kind::Uninitialized && !isShuffle) return false;
    if (read.hazard.certainty() == Certainty::Guessed ||
        (isShuffle && !shuffles.insert(read.hazard.first.site).second) ||
        ++replays[read.hazard.kind] > (isShuffle ? kMaxConfirmedShuffles : kMaxConfirmedReads))
      return true;
    if (!whole) whole = planOf(subject, ir::Detail::Results);
    const auto results = [&](std::optional<exec::BlockOptions::Garbage> garbage) {
      ResultDigest observer;
      trials.repeat(*read.trial, *whole, observer, garbage);
      return observer.stores;
    };
    const auto differ = [&](ResultDigest::Stores first, ResultDigest::Stores second) {
      const auto isTelling = [&](const auto& entry) {
        const auto& [pc, store] = entry;
        return first[pc].digest != second[pc].digest && (isShuffle || !tiesInputs(*read.seen, store.guards));
      };
      return llvm::any_of(first, isTelling) || llvm::any_of(second, isTelling);
    };
    const ResultDigest::Stores large = results({{read.hazard.first.site, kLarge}});
    // No garbage is equal to a lane's own value, with which a shuffled one is often compared.
    return !differ(large, results({{read.hazard.first.site, -kLarge}})) &&
           !(isShuffle && differ(large, results(std::nullopt)));
  });
}

}  // namespace

std::vector<facts::Hazard> judge(const scenarios::Subject& subject, const Architecture& target,
                                 const std::shared_ptr<scenarios::Exploration>& runs, Inputs inputs) {
  std::vector<Judgement> judgements = chooseWitnesses(subject, target, runs->trials, inputs);
  dropUnusedReads(subject, runs->trials, judgements);
  std::vector<facts::Hazard> hazards;
  for (Judgement& judgement : judgements)
    hazards.emplace_back(std::move(judgement.hazard)).witness =
        witnessOf(runs, *judgement.trial, *judgement.seen);
  return hazards;
}

}  // namespace smemlint::judge
