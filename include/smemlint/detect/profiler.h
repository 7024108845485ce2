#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/events.h"
#include "smemlint/facts/profile.h"

namespace smemlint::detect {

/// Profiles shared accesses over several runs: bank conflicts, and arrays that are private to threads.
class Profiler final : public exec::Observer {
 public:
  explicit Profiler(const exec::ExecutionPlan& plan) : plan_(plan), samples_(plan.code.size()) {}

  /// Begins a run. `earlier`, a run of the same scenario, supplies the taint of each address.
  void start(facts::ProfiledRun run, const exec::Run& earlier);
  void onShared(const exec::RunState& state, const exec::SharedAccessBatch& step) override;
  void onFinish(const exec::RunState& state) override;
  facts::AccessProfile take() &&;

 private:
  struct BankConflictSamples {
    llvm::DenseSet<std::uint64_t> seen;
    unsigned worstDegree = 1;
  };

  struct ElementOwners {
    llvm::DenseMap<std::int64_t, exec::Thread> threadOf;
    llvm::DenseMap<unsigned, std::int64_t> elementOf;
  };

  void noteExtent(const exec::Access& access);
  void noteOwner(exec::Thread thread, const exec::Access& access);
  void sample(ir::Pc pc, unsigned warp, std::uint32_t object, facts::WarpRequest request);

  const exec::ExecutionPlan& plan_;
  facts::AccessProfile profile_;
  std::vector<ir::Pc> accessPcs_;             ///< The pc of each access in `profile_`.
  std::vector<BankConflictSamples> samples_;  ///< Indexed by pc.
  llvm::DenseSet<std::uint32_t> common_;      ///< The shared objects that are not thread-private.

  // The state of the current run.
  const exec::Run* earlier_ = nullptr;
  std::size_t firstAccess_ = 0;
  std::map<ir::Pc, facts::DynamicBufferRange> extents_;
  std::map<std::uint32_t, ElementOwners> owners_;
};

}  // namespace smemlint::detect
