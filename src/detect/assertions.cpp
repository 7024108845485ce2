#include "observers.h"

namespace smemlint::detect {
namespace {

class AssertionDetector final : public Detector {
 public:
  using Detector::Detector;

  void onBrokenAssertion(const RunState&, Step offender) override {
    const auto [observation, isNew] = seen.observe(Kind::BrokenAssertion, offender.pc);
    if (!isNew) return;
    observation.hazard.first.thread = offender.thread;
    observation.hazard.cause = ownAbortOf(offender.pc);
  }

  bool confirm(const RunState&, const Scenario&, Observation& observation) override {
    // No other inputs would do, so it assumes none.
    if (observation.hazard.kind == Kind::BrokenAssertion) observation.taint &= ~kInputs;
    return true;
  }

 private:
  /// The site of the abort that a branch guards, if both are in one function; else 0. Libraries also abort
  /// where a build lacks an instruction, and the branch that leads there asserts nothing.
  [[nodiscard]] ir::SiteId ownAbortOf(Pc branch) const {
    for (Pc pc = branch; pc < plan.structure.end(branch); ++pc) {
      if (plan.code[pc].op == Op::Abort && plan.structure.parent(pc) == branch &&
          plan.site(pc).frame == plan.site(branch).frame)
        return plan.code[pc].site;
    }
    return 0;
  }
};

}  // namespace

std::unique_ptr<Detector> watchAssertions(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<AssertionDetector>(plan, seen);
}

}  // namespace smemlint::detect
