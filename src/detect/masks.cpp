#include "observers.h"

namespace smemlint::detect {
namespace {

using exec::MaskFault;

class Masks final : public Detector {
 public:
  using Detector::Detector;

  void onMaskFault(const Scene& scene, const MaskFault& fault) override {
    const Kind kind = fault.kind == MaskFault::Kind::CallerOutside ? Kind::OutsideMask
                      : fault.kind == MaskFault::Kind::NeverCome   ? Kind::LanesNeverCome
                                                                   : Kind::AbsentSource;
    const auto [observation, added] = seen.observe(kind, fault.first.pc, fault.second.pc);
    if (!added) return;
    facts::Hazard& hazard = observation.hazard;
    hazard.first = {.thread = fault.first.thread};
    hazard.second = {.thread = fault.second.thread};
    hazard.mask = fault.mask;
    hazard.lanes = fault.lanes;
    hazard.byData = (fault.taint & exec::kThreadData) != 0;
    observation.addresses = fault.taint;
    if (((fault.taint | scene.run.controlTaint(plan, fault.first.pc)) & exec::kGuess) == 0)
      unguessed_.insert(fault.first.pc);
    // A block that is as large as a row of the data has whatever size that has.
    const Taint shape = scene.launch.shapeTaint() & exec::kInputs;
    observation.anticipated = scene.crew.rankOf(fault.second.thread) >= scene.crew.blockSize &&
                              llvm::any_of(scene.launch.arguments, [&](exec::Word argument) {
                                return shape != 0 && argument.taint == shape;
                              });

    const bool wentElsewhere =
        (fault.lanes & fault.mask) != 0 && scene.crew.rankOf(fault.second.thread) < scene.crew.blockSize;
    const auto& coverage = scene.run.coverage;
    const auto controllers = plan.controllers(fault.first.pc);
    const auto* cause = std::ranges::max_element(controllers, {}, [&](Pc branch) {
      return std::pair(coverage[branch].splitWarp, coverage[branch].splitAt);
    });
    if (!wentElsewhere || cause == controllers.end() || !coverage[*cause].splitWarp) return;
    hazard.cause = plan.code[*cause].site;
    hazard.byData |= (coverage[*cause].taint & exec::kThreadData) != 0;
    observation.anticipated = comparesSizes(plan, plan.code[*cause].args[0]);
  }

  /// The values that lanes exchange after a fault are guesses, but the fault does not rest on them.
  bool confirm(const Scene& /*scene*/, const exec::Scenario& /*scenario*/,
               Observation& observation) override {
    if (observation.hazard.isAboutMask() && unguessed_.contains(observation.first))
      observation.taint &= ~exec::kGuess;
    return true;
  }

 private:
  std::set<Pc> unguessed_;
};

}  // namespace

std::unique_ptr<Detector> watchMasks(const Plan& plan, Observations& seen) {
  return std::make_unique<Masks>(plan, seen);
}

}  // namespace smemlint::detect
