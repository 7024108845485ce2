#include "observers.h"

namespace smemlint::detect {
namespace {

class Escapes final : public Detector {
 public:
  using Detector::Detector;

  void onGlobalStore(const RunState& runState, Pc pc, Thread thread, std::int64_t address,
                     std::int64_t value) override {
    const ir::Address target = ir::decode(value);
    if (plan.code[pc].type != ir::Type::Ptr || target.space != ir::Space::Shared ||
        target.object >= plan.program.shared.size() || ir::decode(address).space == ir::Space::Shared)
      return;
    if (!isFreshObject(plan.code[pc].args[0]))
      seen.observe(Kind::Escape,
                   Access::at(target, runState.threadLayout.blockOf(thread), pc, thread, ir::Action::Write));
  }

 private:
  /// What a thread has just got from `new` is its own, as a view on the heap is.
  [[nodiscard]] bool isFreshObject(ir::Value address) const {
    const ir::Instr* source = plan.definition(address);
    if (source != nullptr && source->op == ir::Op::Add) return isFreshObject(source->args[0]);
    return source != nullptr && source->op == ir::Op::Unknown && plan.program.strings[source->index] == "new";
  }
};

}  // namespace

std::unique_ptr<Detector> watchEscapes(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<Escapes>(plan, seen);
}

}  // namespace smemlint::detect
