#include "observers.h"

namespace smemlint::detect {
namespace {

/// The widest load or store, in bytes.
constexpr std::uint32_t kWidestAccess = 16;

class MisalignmentDetector final : public Detector {
 public:
  using Detector::Detector;

  void onShared(const RunState&, const SharedAccessBatch& step) override {
    const bool startsAccess = plan.code[step.pc].index == 0;
    if (!startsAccess) return;
    const std::uint32_t align = plan.site(step.pc).align;
    const std::int64_t mask = (isAsync(plan.code[step.pc]) ? align : std::min(align, kWidestAccess)) - 1;
    const auto isOdd = [&](const Access& access) { return (access.offset & mask) != 0; };
    if ((step.offsetBits & mask) != 0) seen.observe(Kind::Misaligned, *llvm::find_if(step.accesses, isOdd));
    // A bulk copy hangs unless its size is a multiple of 16.
    const Access& first = step.accesses.front();
    if (usesAsyncProxy(plan.code[step.pc]) && align >= kWidestAccess && first.bytes % kWidestAccess != 0)
      seen.observe(Kind::Misaligned, first).hazard.extent = first.bytes;
  }

  bool confirm(const RunState&, const Scenario&, Observation& observation) override {
    return observation.hazard.kind != Kind::Misaligned || (observation.addresses & kThreadData) == 0;
  }
};

}  // namespace

std::unique_ptr<Detector> watchAlignment(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<MisalignmentDetector>(plan, seen);
}

}  // namespace smemlint::detect
