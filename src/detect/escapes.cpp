#include "observers.h"

namespace smemlint::detect {
namespace {

class AddressEscapeDetector final : public Detector {
 public:
  using Detector::Detector;

  void onGlobalStore(const RunState& state, Pc pc, Thread thread, std::int64_t address,
                     std::int64_t value) override {
    const ir::Address target = ir::decode(value);
    if (plan.code[pc].type != ir::Type::Ptr || target.space != ir::Space::Shared ||
        target.object >= plan.program.shared.size() || ir::decode(address).space == ir::Space::Shared)
      return;
    if (!isFreshObject(plan.code[pc].args[0]))
      seen.observe(Kind::Escape, Access::at(target, state.blockOf(thread), pc, thread, Action::Write));
  }

 private:
  /// True if the address comes from `new`, so that only this thread can see the stored pointer.
  [[nodiscard]] bool isFreshObject(ir::Value address) const {
    const Instr* source = plan.definition(address);
    if (source != nullptr && source->op == Op::Add) return isFreshObject(source->args[0]);
    return source != nullptr && source->op == Op::Unknown && plan.program.strings[source->index] == "new";
  }
};

}  // namespace

std::unique_ptr<Detector> watchEscapes(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<AddressEscapeDetector>(plan, seen);
}

}  // namespace smemlint::detect
