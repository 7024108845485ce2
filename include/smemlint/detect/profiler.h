#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/events.h"
#include "smemlint/facts/profile.h"

namespace smemlint::detect {

/// Watches where each thread's accesses go, over any number of runs: their banks, and who owns what.
class Profiler final : public exec::Observer {
 public:
  explicit Profiler(const exec::ExecutionPlan& plan) : plan_(plan), samples_(plan.code.size()) {}

  /// `earlier` is a run of the same scenario, which tells what each address rests on.
  void start(facts::ProfiledRun run, const exec::Run& earlier);
  void onShared(const exec::RunState& runState, const exec::SharedStep& step) override;
  void onFinish(const exec::RunState& runState) override;
  facts::Profile take() &&;

 private:
  struct Samples {
    llvm::DenseSet<std::uint64_t> seen;
    unsigned worstDegree = 1;
  };

  struct Owners {
    llvm::DenseMap<std::int64_t, exec::Thread> threadOf;
    llvm::DenseMap<unsigned, std::int64_t> elementOf;
  };

  void noteExtent(const exec::Access& access);
  void noteOwner(exec::Thread thread, const exec::Access& access);
  void sample(ir::Pc pc, unsigned warp, std::uint32_t object, facts::WarpRequest request);

  const exec::ExecutionPlan& plan_;
  facts::Profile profile_;
  std::vector<ir::Pc> accessPcs_;         ///< For each of the profile's accesses.
  std::vector<Samples> samples_;          ///< By instruction.
  llvm::DenseSet<std::uint32_t> common_;  ///< The objects that are not private.

  // Of the present run.
  const exec::Run* earlier_ = nullptr;
  std::size_t firstAccess_ = 0;
  std::map<ir::Pc, facts::DynamicPart> extents_;
  std::map<std::uint32_t, Owners> owners_;
};

}  // namespace smemlint::detect
