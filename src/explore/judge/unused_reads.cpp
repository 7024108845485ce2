#include <fmt/format.h>

#include "poison.h"

namespace smemlint::explore {
namespace {

using Kind = facts::Hazard::Kind;

/// This many undefined reads are checked for an effect on the output even over the step budget.
constexpr std::size_t kAlwaysFollowed = 6;

enum class ReadRelevance : std::uint8_t { Used, Unused, Undecided };

class PoisonUseChecker {
 public:
  PoisonUseChecker(const KernelContext& context, ScenarioRunner& trials)
      : context_(context), trials_(trials) {}

  /// Whether replacing the read's value with garbage changes the output. Cached by source location and run.
  ReadRelevance useOf(const WitnessedHazard& read) {
    const auto [entry, isNew] =
        known_.try_emplace({read.hazard.first.site, read.trial}, ReadRelevance::Undecided);
    if (isNew && (known_.size() <= kAlwaysFollowed || work_ < trials_.effort().trials))
      entry->second = follow(read);
    return entry->second;
  }

 private:
  ReadRelevance follow(const WitnessedHazard& read) {
    if (!whole_) whole_ = planOf(context_, ir::SliceContents::Results);
    const bool isShuffle = read.hazard.kind == Kind::AbsentSource;
    bool cutShort = false;
    const auto results = [&](std::optional<PoisonedRead> garbage) {
      OutputHasher observer;
      const exec::Run run = trials_.repeat(*read.trial, *whole_, observer, std::move(garbage));
      work_ += run.work;
      cutShort |= run.cutShort;
      return observer.stores;
    };
    const auto differ = [&](OutputHasher::Stores first, OutputHasher::Stores second) {
      const auto isTelling = [&](const auto& entry) {
        const auto& [pc, store] = entry;
        return first[pc].digest != second[pc].digest && (isShuffle || !tiesInputs(*read.seen, store.guards));
      };
      return llvm::any_of(first, isTelling) || llvm::any_of(second, isTelling);
    };
    const ir::SiteId site = read.hazard.first.site;
    const OutputHasher::Stores large = results(PoisonedRead{site, kLargeGarbage});
    // Also compare with a garbage-free run: code often tests a shuffled value against the lane's own.
    if (differ(large, results(PoisonedRead{site, -kLargeGarbage})) ||
        (isShuffle && differ(large, results(std::nullopt))))
      return ReadRelevance::Used;
    return cutShort ? ReadRelevance::Undecided : ReadRelevance::Unused;
  }

  const KernelContext& context_;
  ScenarioRunner& trials_;
  std::unique_ptr<ExecutionPlan> whole_;
  std::map<std::pair<ir::SiteId, const ScenarioRun*>, ReadRelevance> known_;
  std::uint64_t work_ = 0;
};

}  // namespace

void dropUnusedReads(const KernelContext& context, ScenarioRunner& trials,
                     std::vector<WitnessedHazard>& judgements, ir::Ledger& ledger) {
  PoisonUseChecker checker(context, trials);
  std::set<ir::SiteId> usedShuffles;
  std::erase_if(judgements, [&](const WitnessedHazard& read) {
    const ir::SiteId site = read.hazard.first.site;
    const bool isShuffle = read.hazard.kind == Kind::AbsentSource;
    if (read.hazard.kind != Kind::Uninitialized && !isShuffle) return false;
    if (isShuffle && usedShuffles.contains(site)) return true;
    const ReadRelevance use =
        read.hazard.certainty() == facts::Certainty::Guessed ? ReadRelevance::Undecided : checker.useOf(read);
    if (isShuffle && use == ReadRelevance::Used) usedShuffles.insert(site);
    if (use == ReadRelevance::Undecided)
      ledger.add(ir::LedgerKind::Cutoff, context.kernel.program.sites[site].where,
                 fmt::format("a scenario read {} here, and it was not decided whether that matters",
                             isShuffle ? "from an absent lane" : "unwritten memory"));
    return use != ReadRelevance::Used;
  });
}

}  // namespace smemlint::explore
