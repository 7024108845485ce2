#include "observers.h"

namespace smemlint::detect {
namespace {

/// True if the code wraps or clamps an address's index into a range. Masking a loaded word directly is only
/// field extraction.
bool statesRange(const ExecutionPlan& plan, ir::Value address) {
  const Instr* source = plan.definition(address);
  if (source == nullptr || !isArithmetic(source->op)) return false;
  const auto isVariable = [&](ir::Value operand) { return !plan.values[operand].constant; };
  if (llvm::count_if(source->args, isVariable) != 1) return false;
  const ir::Value operand = *llvm::find_if(source->args, isVariable);
  const Instr* before = plan.definition(operand);
  switch (source->op) {
    case Op::Add:
    case Op::Mul:
    case Op::Convert: return statesRange(plan, operand);
    case Op::And:
      return before != nullptr && llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::Xor}, before->op);
    case Op::Min: return true;
    case Op::Rem: return operand == source->args[0];
    default: return false;
  }
}

class OutOfBoundsDetector final : public Detector {
 public:
  using Detector::Detector;

  void onOutOfBounds(const RunState& state, const OutOfBoundsAccess& overrun) override {
    // Ignore an overrun by sampled data, unless the code clamps the index and so accepts any data.
    const Pc pc = overrun.access.pc;
    const auto anyDataMayDo = [&] {
      return !overrun.pastLaunch && overrun.access.offset > 0 && statesRange(plan, plan.code[pc].args[0]) &&
             (state.run.controlTaint(plan, pc) & kThreadData) == 0;
    };
    if ((overrun.taint & kGuess) != 0 || ((overrun.taint & kThreadData) != 0 && !anyDataMayDo())) return;
    if (overrun.pastLaunch) extent_ = std::max(extent_, overrun.access.offset + overrun.access.bytes);
    const std::size_t known = seen.hazards.size();
    Observation& observation =
        seen.observe(overrun.pastLaunch ? Kind::BeyondLaunch : Kind::OutOfBounds, overrun.access);
    if (seen.hazards.size() == known) return;
    observation.taint = overrun.taint;
    observation.guardedBySizeTest = (overrun.taint & kThreadData) != 0;
  }

  bool confirm(const RunState&, const Scenario&, Observation& observation) override {
    if (observation.hazard.kind == Kind::BeyondLaunch) observation.hazard.extent = extent_;
    return true;
  }

 private:
  std::int64_t extent_ = 0;  ///< The end of the furthest access past the launch's dynamic size.
};

}  // namespace

std::unique_ptr<Detector> watchBounds(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<OutOfBoundsDetector>(plan, seen);
}

}  // namespace smemlint::detect
