#include "witness.h"

#include "smemlint/detect/trace_recorder.h"
#include "smemlint/explore/stimulus.h"

namespace smemlint::explore {
namespace {

class Replay final : public facts::Witness {
 public:
  Replay(std::shared_ptr<Exploration> runs, const Trial& trial, const detect::Observation& seen)
      : runs_(std::move(runs)), trial_(trial), seen_(seen) {}

  [[nodiscard]] const facts::Story& story() const override {
    if (story_) return *story_;
    detect::TraceRecorder recorder(seen_);
    // No barrier lies between the accesses of such a race, and their iterations say little.
    if (!seen_.hazard.isGlobal()) runs_->trials.trace(trial_.scenario, trial_.launch, *runs_->plan, recorder);
    return story_.emplace(std::move(recorder).take());
  }

  [[nodiscard]] facts::Stimulus stimulus(const std::vector<ir::Type>& types) const override {
    return stimulusOf(runs_->trials, trial_, types);
  }

 private:
  std::shared_ptr<Exploration> runs_;
  const Trial& trial_;
  const detect::Observation& seen_;
  mutable std::optional<facts::Story> story_;
};

}  // namespace

std::shared_ptr<const facts::Witness> witnessOf(std::shared_ptr<Exploration> runs, const Trial& trial,
                                                const detect::Observation& seen) {
  return std::make_shared<Replay>(std::move(runs), trial, seen);
}

}  // namespace smemlint::explore
