#include "observers.h"

namespace smemlint::detect {
namespace {

Kind kindOf(const MaskFault& fault) {
  switch (fault.kind) {
    case MaskFault::Kind::CallerOutside: return Kind::OutsideMask;
    case MaskFault::Kind::NeverCome: return Kind::LanesNeverCome;
    case MaskFault::Kind::PartialWarp: return Kind::PartialWarp;
    case MaskFault::Kind::PartialWarpgroup: return Kind::PartialWarpgroup;
    case MaskFault::Kind::AbsentSource: break;
  }
  return Kind::AbsentSource;
}

class WarpMaskDetector final : public Detector {
 public:
  using Detector::Detector;

  void onMaskFault(const RunState& state, const MaskFault& fault) override {
    const Kind kind = kindOf(fault);
    const auto [observation, added] = seen.observe(kind, fault.first.pc, fault.second.pc);
    if (!added) return;
    facts::Hazard& hazard = observation.hazard;
    hazard.first = {.thread = fault.first.thread};
    hazard.second = {.thread = fault.second.thread};
    hazard.mask = fault.mask;
    hazard.lanes = fault.lanes;
    hazard.byData = (fault.taint & kThreadData) != 0;
    observation.addresses = fault.taint;
    if (((fault.taint | state.run.controlTaint(plan, fault.first.pc)) & kGuess) == 0)
      unguessed_.insert(fault.first.pc);
    // If the block size is also a kernel argument, treat lanes past the block's end as excluded by a bounds
    // test.
    const Taint shape = state.launch.shapeTaint() & kInputs;
    observation.guardedBySizeTest = state.rankOf(fault.second.thread) >= state.threadLayout.blockSize &&
                                    llvm::any_of(state.launch.arguments, [&](TaintedValue argument) {
                                      return shape != 0 && argument.taint == shape;
                                    });

    const bool wentElsewhere =
        (fault.lanes & fault.mask) != 0 && state.rankOf(fault.second.thread) < state.threadLayout.blockSize;
    const auto& coverage = state.run.coverage;
    const auto controllers = plan.controllers(fault.first.pc);
    const auto parts = [&](Pc branch) {
      return kind == Kind::PartialWarpgroup ? coverage[branch].splitAt != 0 : coverage[branch].splitWarp;
    };
    const auto* cause = std::ranges::max_element(
        controllers, {}, [&](Pc branch) { return std::pair(parts(branch), coverage[branch].splitAt); });
    if (!wentElsewhere || cause == controllers.end() || !parts(*cause)) return;
    hazard.cause = plan.code[*cause].site;
    hazard.byData |= (coverage[*cause].taint & kThreadData) != 0;
    observation.guardedBySizeTest = comparesSizes(plan, plan.code[*cause].args[0]);
  }

  /// Clears the taint for unmodelled code (kGuess) if the operands lacked it when the fault occurred.
  bool confirm(const RunState&, const Scenario&, Observation& observation) override {
    if (observation.hazard.isAboutMask() && unguessed_.contains(observation.first))
      observation.taint &= ~kGuess;
    return true;
  }

 private:
  std::set<Pc> unguessed_;
};

}  // namespace

std::unique_ptr<Detector> watchMasks(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<WarpMaskDetector>(plan, seen);
}

}  // namespace smemlint::detect
