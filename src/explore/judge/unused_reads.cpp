#include <fmt/format.h>

#include "confirmation.h"

namespace smemlint::explore {
namespace {

using exec::Taint;
using Garbage = exec::BlockOptions::Garbage;
using Kind = facts::Hazard::Kind;

constexpr std::int64_t kLargeGarbage = 1'000'000;
/// So many reads are followed whatever they cost; the others as long as there are steps.
constexpr std::size_t kAlwaysFollowed = 6;

/// What each store to global memory has stored, and what decided whether it did.
struct ResultDigest final : exec::Observer {
  struct Store {
    std::uint64_t digest = 0;
    Taint guards = 0;
  };
  using Stores = std::map<ir::Pc, Store>;

  void onGlobalStore(const exec::RunState& runState, ir::Pc pc, exec::Thread /*thread*/, std::int64_t address,
                     std::int64_t value) override {
    const auto [store, isFirst] = stores.try_emplace(pc);
    if (isFirst) store->second.guards = runState.run.controlTaint(runState.plan, pc);
    store->second.digest += exec::mix(address, value);
  }

  Stores stores;
};

enum class Use : std::uint8_t { Used, Unused, Undecided };

class GarbageFollower {
 public:
  GarbageFollower(const KernelContext& context, Trials& trials) : context_(context), trials_(trials) {}

  /// All instructions of one site get the same garbage, so they share the answer.
  Use useOf(const Judgement& read) {
    const auto [entry, isNew] = known_.try_emplace({read.hazard.first.site, read.trial}, Use::Undecided);
    if (isNew && (known_.size() <= kAlwaysFollowed || work_ < trials_.effort().trials))
      entry->second = follow(read);
    return entry->second;
  }

 private:
  Use follow(const Judgement& read) {
    if (!whole_) whole_ = planOf(context_, ir::Detail::Results);
    const bool isShuffle = read.hazard.kind == Kind::AbsentSource;
    bool cutShort = false;
    const auto results = [&](std::optional<Garbage> garbage) {
      ResultDigest observer;
      const exec::Run run = trials_.repeat(*read.trial, *whole_, observer, garbage);
      work_ += run.work;
      cutShort |= run.cutShort;
      return observer.stores;
    };
    const auto differ = [&](ResultDigest::Stores first, ResultDigest::Stores second) {
      const auto isTelling = [&](const auto& entry) {
        const auto& [pc, store] = entry;
        return first[pc].digest != second[pc].digest && (isShuffle || !tiesInputs(*read.seen, store.guards));
      };
      return llvm::any_of(first, isTelling) || llvm::any_of(second, isTelling);
    };
    const ir::SiteId site = read.hazard.first.site;
    const ResultDigest::Stores large = results(Garbage{site, kLargeGarbage});
    // No garbage is equal to a lane's own value, with which a shuffled one is often compared.
    if (differ(large, results(Garbage{site, -kLargeGarbage})) ||
        (isShuffle && differ(large, results(std::nullopt))))
      return Use::Used;
    return cutShort ? Use::Undecided : Use::Unused;
  }

  const KernelContext& context_;
  Trials& trials_;
  std::unique_ptr<exec::ExecutionPlan> whole_;
  std::map<std::pair<ir::SiteId, const Trial*>, Use> known_;
  std::uint64_t work_ = 0;
};

}  // namespace

void dropUnusedReads(const KernelContext& context, Trials& trials, std::vector<Judgement>& judgements,
                     ir::Ledger& ledger) {
  GarbageFollower follower(context, trials);
  std::set<ir::SiteId> usedShuffles;
  std::erase_if(judgements, [&](const Judgement& read) {
    const ir::SiteId site = read.hazard.first.site;
    const bool isShuffle = read.hazard.kind == Kind::AbsentSource;
    if (read.hazard.kind != Kind::Uninitialized && !isShuffle) return false;
    if (isShuffle && usedShuffles.contains(site)) return true;
    const Use use =
        read.hazard.certainty() == facts::Certainty::Guessed ? Use::Undecided : follower.useOf(read);
    if (isShuffle && use == Use::Used) usedShuffles.insert(site);
    if (use == Use::Undecided)
      ledger.add(ir::LedgerKind::Cutoff, context.kernel.program.sites[site].where,
                 fmt::format("a scenario read {} here, and it was not decided whether that matters",
                             isShuffle ? "from an absent lane" : "unwritten memory"));
    return use != Use::Used;
  });
}

}  // namespace smemlint::explore
