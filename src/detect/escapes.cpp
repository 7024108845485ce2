#include "observers.h"

namespace smemlint::detect {
namespace {

class Escapes final : public Detector {
 public:
  using Detector::Detector;

  void onGlobalStore(const Scene& /*scene*/, Pc pc, Thread thread, std::int64_t address,
                     std::int64_t value) override {
    const ir::Address target = ir::decode(value);
    if (plan.code[pc].type != ir::Type::Ptr || target.space != ir::Space::Shared ||
        target.object >= plan.program.shared.size() || ir::decode(address).space == ir::Space::Shared)
      return;
    seen.observe(Kind::Escape, Access{pc, thread, ir::Action::Write, target.object, target.offset});
  }
};

}  // namespace

std::unique_ptr<Detector> watchEscapes(const Plan& plan, Observations& seen) {
  return std::make_unique<Escapes>(plan, seen);
}

}  // namespace smemlint::detect
