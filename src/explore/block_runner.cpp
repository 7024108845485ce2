#include "smemlint/explore/block_runner.h"

namespace smemlint::explore {
namespace {

using namespace exec;

std::pair<detect::ObservedRun, InputTable> runSlice(const ir::StandaloneSlice& slice,
                                                    const Scenario& scenario, InputTable inputs,
                                                    const Launch& launch, const RunOptions& options) {
  detect::ObservedRun watched = detect::watchBlock(ExecutionPlan(slice), {inputs, scenario}, launch, options);
  return {std::move(watched), std::move(inputs)};
}

/// True if an argument points to a host variable. A cached run would look that up among the slice's
/// variables, where it may be missing.
bool passesVariable(const Launch& launch) {
  return llvm::any_of(launch.arguments, [](TaintedValue argument) {
    return ir::decode(argument.bits).space == ir::Space::Variable;
  });
}

}  // namespace

const ir::StandaloneSlice* BlockRunner::repeatedSlice(ir::SliceContents detail) {
  const auto [entry, isNew] = slices_.try_emplace(detail);
  if (isNew && memo_->count(entry->second.emplace(
                   standaloneSlice(kernel_, slicer_.pointsTo(), slicer_.kernel(detail)))) == 1)
    entry->second.reset();
  return entry->second ? &*entry->second : nullptr;
}

detect::ObservedRun BlockRunner::run(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch,
                                     const RunOptions& options) {
  if (const auto* slice = memo_ != nullptr && plan.detail && !passesVariable(launch)
                              ? repeatedSlice(*plan.detail)
                              : nullptr) {
    auto [watched, after] = memo_->call<runSlice>(*slice, inputs.scenario, inputs.inputs, launch, options);
    if (watched.seen.hazards.empty()) {
      inputs.inputs = std::move(after);
      return std::move(watched);
    }
    // Stop caching: a hazard needs this kernel's source locations, and later runs probably have one too.
    memo_ = nullptr;
  }
  return detect::watchBlock(plan, inputs, launch, options);
}

}  // namespace smemlint::explore
