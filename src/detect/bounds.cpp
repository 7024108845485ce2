#include "observers.h"

namespace smemlint::detect {
namespace {

class Bounds final : public Detector {
 public:
  using Detector::Detector;

  void onStray(const Scene& /*scene*/, const exec::Stray& stray) override {
    // Made-up data need not respect what the kernel may assume of an index.
    if ((stray.taint & (exec::kThreadData | exec::kGuess)) != 0) return;
    if (stray.pastLaunch) extent_ = std::max(extent_, stray.access.offset + stray.access.bytes);
    const std::size_t known = seen.hazards.size();
    Observation& observation =
        seen.observe(stray.pastLaunch ? Kind::BeyondLaunch : Kind::OutOfBounds, stray.access);
    if (seen.hazards.size() != known) observation.taint = stray.taint;
  }

  bool confirm(const Scene& /*scene*/, const exec::Scenario& /*scenario*/,
               Observation& observation) override {
    if (observation.hazard.kind == Kind::BeyondLaunch) observation.hazard.extent = extent_;
    return true;
  }

 private:
  std::int64_t extent_ = 0;  ///< Of the accesses past the launch's dynamic bytes.
};

}  // namespace

std::unique_ptr<Detector> watchBounds(const Plan& plan, Observations& seen) {
  return std::make_unique<Bounds>(plan, seen);
}

}  // namespace smemlint::detect
