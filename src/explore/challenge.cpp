#include "challenge.h"

#include <llvm/ADT/Sequence.h>

namespace smemlint::explore {
namespace {

using namespace exec;

/// Equal strides may make two indices coincide, so this gives each size a multiple of its own.
void tryUnequalSizes(ScenarioRunner& trials, const ScenarioRun& trial) {
  Taint causes = 0;
  for (const detect::Observation& race : llvm::make_second_range(trial.seen.hazards))
    causes |= (race.addresses & kInputs) != 0 ? race.taint : 0;
  std::vector<std::uint64_t> sizes;
  for (const InputTable::Input& input : trial.inputs) {
    if ((input.bit & causes & kInputs) != 0 && input.value == trial.scenario.size) sizes.push_back(input.key);
  }
  for (std::size_t round = 0; round < std::min<std::size_t>(sizes.size(), 2); ++round) {
    Scenario other = trial.scenario;
    for (const auto [rank, key] : llvm::enumerate(sizes))
      other.values[key] = other.size * static_cast<std::int64_t>(2 * rank + 3);
    trials.run(trial.origin, other);
    std::ranges::reverse(sizes);
  }
}

/// Other plausible guesses at a block shape. A block that is too large makes tiles overlap.
std::vector<Dim3> rivalsOf(Dim3 shape, const KernelRuns& runs) {
  constexpr std::uint32_t kFewRows = 4;
  std::vector<Dim3> rivals;
  if (runs.plan->followsGlobal()) {
    rivals = {{kWarpSize, std::min(shape.y, 2U)}, {4, std::min(shape.y, 2U)}};
    std::erase_if(rivals, [&](Dim3 rival) { return rival.volume() >= shape.volume(); });
    return rivals;
  }
  if (!runs.assumedShapes.empty()) llvm::append_range(rivals, llvm::drop_begin(runs.assumedShapes));
  // With no rival, the shape was read from constants. Those may give the tile, which fewer rows work through.
  if (rivals.empty() && shape.y > kFewRows && shape.x * kFewRows > kWarpSize &&
      runs.plan->program.statedShapes.empty())
    rivals.push_back({shape.x, kFewRows, shape.z});
  return rivals;
}

}  // namespace

void challengeHazards(KernelRuns& runs) {
  std::set<std::pair<const ExecutionPlan*, detect::Observations::Key>> challenged;
  for (const std::size_t index : llvm::seq(runs.trials.all().size())) {
    const ScenarioRun& trial = runs.trials.all()[index];
    const std::size_t known = challenged.size();
    for (const auto& key : llvm::make_first_range(trial.seen.hazards))
      challenged.emplace(trial.origin.host, key);
    if (challenged.size() == known) continue;
    if (runs.plan->followsGlobal()) tryUnequalSizes(runs.trials, trial);
    if (!trial.origin.shapeAssumed) continue;
    for (const Dim3 shape : rivalsOf(trial.launch.shape(), runs))
      runs.trials.run({trial.origin.host, shape, true}, trial.scenario);
  }
}

}  // namespace smemlint::explore
