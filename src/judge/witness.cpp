#include "witness.h"

#include "smemlint/detect/chronicler.h"
#include "smemlint/scenarios/stimulus.h"

namespace smemlint::judge {
namespace {

class Replay final : public facts::Witness {
 public:
  Replay(std::shared_ptr<scenarios::Exploration> runs, const scenarios::Trial& trial,
         const detect::Observation& seen)
      : runs_(std::move(runs)), trial_(trial), seen_(seen) {}

  [[nodiscard]] const facts::Story& story() const override {
    if (story_) return *story_;
    detect::Chronicler chronicler(seen_);
    // No barrier lies between the accesses of such a race, and their iterations say little.
    if (!seen_.hazard.isGlobal())
      runs_->trials.trace(trial_.scenario, trial_.launch, *runs_->plan, chronicler);
    return story_.emplace(std::move(chronicler).take());
  }

  [[nodiscard]] facts::Stimulus stimulus(const std::vector<ir::Type>& types) const override {
    return stimulusOf(runs_->trials, trial_, types);
  }

 private:
  std::shared_ptr<scenarios::Exploration> runs_;
  const scenarios::Trial& trial_;
  const detect::Observation& seen_;
  mutable std::optional<facts::Story> story_;
};

}  // namespace

std::shared_ptr<const facts::Witness> witnessOf(std::shared_ptr<scenarios::Exploration> runs,
                                                const scenarios::Trial& trial,
                                                const detect::Observation& seen) {
  return std::make_shared<Replay>(std::move(runs), trial, seen);
}

}  // namespace smemlint::judge
