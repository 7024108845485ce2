#pragma once

#include "evidence.h"

/// What the tests share that put garbage in place of a loaded value, and see whether a result changes.
namespace smemlint::explore {

using PoisonedRead = exec::RunOptions::PoisonedRead;

inline constexpr std::int64_t kLargeGarbage = 1'000'000;

/// Records, for each global store, a hash of what it wrote and the unknowns that decide whether it runs.
struct OutputHasher : exec::Observer {
  struct Store {
    std::uint64_t digest = 0;
    exec::Taint guards = 0;

    bool operator==(const Store& other) const { return digest == other.digest; }
  };
  using Stores = std::map<Pc, Store>;

  void onGlobalStore(const exec::RunState& runState, Pc pc, exec::Thread /*thread*/, std::int64_t address,
                     std::int64_t value) override {
    const auto [store, isFirst] = stores.try_emplace(pc);
    if (isFirst) store->second.guards = runState.run.controlTaint(runState.plan, pc);
    store->second.digest += exec::mix(address, value);
  }

  Stores stores;
};

}  // namespace smemlint::explore
