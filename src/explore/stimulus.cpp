#include "smemlint/explore/stimulus.h"

#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {
namespace {

using namespace exec;
using facts::LaunchInputs;
using ir::Op;

constexpr std::size_t kMaxData = 20'000;
constexpr std::uint32_t kMaxGridHeight = 65'535;

/// Records the parameters and global data that a run reads, and the memory extents that it touches.
struct InputRecorder final : Observer {
  void onParameter(const RunState& /*runState*/, std::uint32_t index, std::int64_t value) override {
    parameters[index] = value;
  }

  void onOuter(const RunState& runState, Pc pc, std::int64_t address, std::int64_t value) override {
    const ir::Instr& instr = runState.plan.code[pc];
    const ir::Address place = ir::decode(address);
    if (place.space == ir::Space::None) return;
    LaunchInputs::Extent& extent = extents[address - place.offset];
    extent = {std::min(extent.begin, place.offset), std::max(extent.end, place.offset + sizeOf(instr.type))};
    if (instr.result != ir::kNoValue && data.size() < kMaxData) data.try_emplace(address, instr.type, value);
  }

  void onShared(const RunState& runState, const SharedAccessBatch& step) override {
    for (const Access& access : step.accesses) {
      if (runState.plan.program.shared[access.object].dynamic)
        dynamicBytes = std::max<std::uint64_t>(dynamicBytes, access.offset + access.bytes);
    }
  }

  std::map<std::uint32_t, std::int64_t> parameters;
  std::map<std::int64_t, LaunchInputs::MemoryValue> data;
  std::map<std::int64_t, LaunchInputs::Extent> extents;
  std::uint64_t dynamicBytes = 0;
};

/// A value for an argument that does not affect the hazard. Sizes of 1 keep the buffers small.
std::int64_t harmlessValue(const ir::Param& param, std::uint32_t index, ir::Type type) {
  if (type == ir::Type::Ptr) return unknownPointer(index);
  if (isFloat(type)) return ir::fromDouble(type, 1);
  return param.enumerator || type == ir::Type::Bool ? 0 : 1;
}

std::vector<std::int64_t> argumentsOf(const ExecutionPlan& plan, const Launch& launch,
                                      const InputRecorder& recorder, const std::vector<ir::Type>& types) {
  std::vector<std::int64_t> arguments;
  for (const auto [index, type] : llvm::enumerate(types)) {
    std::optional<std::int64_t> value;
    if (launch.arguments.size() == types.size() && (launch.arguments[index].taint & kGuess) == 0)
      value = ir::convert(type, launch.argumentTypes[index], launch.arguments[index].bits);
    if (const auto read = recorder.parameters.find(index); read != recorder.parameters.end())
      value = read->second;
    else if (value && type == ir::Type::Ptr && ir::decode(*value).space != ir::Space::Unknown)
      value.reset();
    arguments.push_back(value.value_or(harmlessValue(plan.program.params[index], index, type)));
  }
  return arguments;
}

/// The reproducer's grid. It ends at the block with the hazard, unless the kernel reads gridDim or the race
/// is in global memory.
Dim3 gridOf(const ExecutionPlan& plan, const ScenarioRun& trial) {
  const Dim3 whole = trial.launch.gridShape();
  if (plan.followsGlobal() || readsBuiltin(plan, ir::Builtin::GridDim))
    return {whole.x, std::min(whole.y, kMaxGridHeight), std::min(whole.z, kMaxGridHeight)};
  const auto extent = [&](unsigned axis) -> std::uint32_t {
    return llvm::alignTo(trial.run.blockIndex[axis] + 1, std::max(trial.launch.clusterShape()[axis], 1U));
  };
  return {extent(0), extent(1), extent(2)};
}

}  // namespace

LaunchInputs stimulusOf(ScenarioRunner& trials, const ScenarioRun& trial,
                        const std::vector<ir::Type>& types) {
  const ExecutionPlan& plan = trials.plan();
  InputRecorder recorder;
  trials.trace(trial.scenario, trial.launch, plan, recorder);
  LaunchInputs stimulus{
      .grid = gridOf(plan, trial),
      .block = trial.launch.shape(),
      .cluster = trial.launch.clusterShape(),
      .cooperative =
          llvm::any_of(plan.program.code, [](const ir::Instr& instr) { return instr.op == Op::GridBarrier; }),
      .arguments = argumentsOf(plan, trial.launch, recorder, types)};
  if ((trial.run.used & kData) != 0) stimulus.data = recorder.data;

  // Run the whole kernel in the first and last block to measure the buffers.
  Launch launch = trial.launch;
  launch.blocks.clear();
  launch.argumentTypes = types;
  launch.arguments.clear();
  for (const std::int64_t bits : stimulus.arguments) launch.arguments.push_back({bits});
  const ir::Slicer slicer(plan.program);
  const ExecutionPlan whole(plan.program, slicer.pointsTo(), slicer.kernel(ir::SliceContents::Results));
  for (const bool isLast : {false, true}) {
    Scenario scenario = trial.scenario;
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch.grid.at(axis) = {stimulus.grid[axis]};
      scenario.values[InputTable::blockKey(axis)] = isLast ? stimulus.grid[axis] - 1 : 0;
    }
    trials.trace(scenario, launch, whole, recorder);
  }
  stimulus.extents = std::move(recorder.extents);
  stimulus.dynamicBytes = trial.launch.dynamicBytes ? trial.launch.dynamicBytes->bits : recorder.dynamicBytes;
  return stimulus;
}

}  // namespace smemlint::explore
