#include "observers.h"

namespace smemlint::detect {
namespace {

class UninitializedReadDetector final : public Detector {
 public:
  using Detector::Detector;

  void onShared(const RunState&, const SharedAccessBatch& step) override {
    // Ignore a library function's summarised access (Touch): it may read more than it uses.
    if (!step.anyUninitialized || plan.code[step.pc].op == Op::Touch) return;
    seen.observe(Kind::Uninitialized,
                 *llvm::find_if(step.accesses, [](const Access& read) { return read.uninitialized; }));
  }

  void onUnseenWrite(const RunState&, std::uint32_t object) override { maybeWritten_.insert(object); }

  bool confirm(const RunState& state, const Scenario&, Observation& read) override {
    if (read.hazard.kind != Kind::Uninitialized) return true;
    const std::uint32_t object = read.hazard.first.object;
    if (maybeWritten_.contains(object)) return false;
    for (Pc pc = 0; pc < plan.code.size(); ++pc) {
      if (!overwrites(plan.code[pc]) || isContract(plan.code[pc]) ||
          !llvm::is_contained(plan.objects[pc], object))
        continue;
      // A data-dependent store may initialise the bytes in another run.
      const Taint taint = state.run.coverage[pc].taint | state.run.controlTaint(plan, pc) | read.taint;
      if ((taint & (kData | kGuess)) != 0) return false;
      read.taint |= taint & kInputs;
      read.guardedBySizeTest |=
          llvm::any_of(plan.controllers(pc), [&](Pc branch) { return testsEdge(state.run, branch); });
    }
    return true;
  }

 private:
  /// Whether a branch keeps some threads of the last block from going past a size.
  [[nodiscard]] bool testsEdge(const Run& run, Pc branch) const {
    const InstrCoverage& test = run.coverage[branch];
    return test.splitAt != 0 && (test.taint & kInputs) != 0 && (test.taint & kBlockIndex) != 0 &&
           plan.structure.reach(branch) == branch;
  }

  std::set<std::uint32_t> maybeWritten_;
};

}  // namespace

std::unique_ptr<Detector> watchInitialization(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<UninitializedReadDetector>(plan, seen);
}

}  // namespace smemlint::detect
