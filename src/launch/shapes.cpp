#include "smemlint/launch/shapes.h"

#include <llvm/ADT/Sequence.h>

#include <bit>

#include "smemlint/exec/execute.h"
#include "smemlint/ir/limits.h"

namespace smemlint::launch {
namespace {

using exec::ExecutionPlan;
using ir::Builtin;
using ir::Instr;
using ir::Op;
using ir::Value;
using Extents = std::array<std::set<std::uint32_t>, 3>;

constexpr std::uint32_t kUsualThreads = 256;

/// Finds constants used in place of blockDim: in `blockIdx.x * 64 + threadIdx.x`, or as a thread loop's step.
class BlockDimFinder {
 public:
  explicit BlockDimFinder(const ir::Program& program)
      : program_(program),
        structure_(program.code),
        ranges_(liveRanges(program.code, structure_, program.values.size())) {}

  /// The likely block extents per axis: loop steps if any, else blockIdx factors, which may be tile sizes.
  [[nodiscard]] Extents read() const {
    Extents steps;
    Extents strides;
    for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
      if (instr.op != Op::Add) continue;
      readStep(pc, steps);
      readStride(pc, instr.args[0], instr.args[1], strides);
      readStride(pc, instr.args[1], instr.args[0], strides);
    }
    for (const auto [step, stride] : llvm::zip(steps, strides)) {
      if (step.empty()) step = stride;
    }
    return steps;
  }

 private:
  [[nodiscard]] const Instr* source(Value value) const {
    if (ranges_[value].definitions != 1) return nullptr;
    const Instr& instr = program_.code[ranges_[value].first];
    return instr.op == Op::Convert ? source(instr.args[0]) : &instr;
  }

  [[nodiscard]] std::optional<unsigned> axisOf(Value value, Builtin which) const {
    const Instr* instr = source(value);
    return instr != nullptr && instr->op == Op::Builtin && instr->as<Builtin>() == which
               ? std::optional(instr->index)
               : std::nullopt;
  }

  void note(Extents& extents, unsigned axis, Value constant) const {
    if (const std::int64_t extent = program_.constantOf(constant).value_or(0);
        extent > 1 && extent <= kMaxBlockSize)
      extents.at(axis).insert(extent);
  }

  void readStride(ir::Pc sum, Value product, Value thread, Extents& extents) const {
    const auto axis = axisOf(thread, Builtin::ThreadIdx);
    const Instr* scaled = source(product);
    if (!axis || scaled == nullptr || scaled->op != Op::Mul || reachesIntoHalo(sum)) return;
    for (unsigned side = 0; side < 2; ++side) {
      if (axisOf(scaled->args[side], Builtin::BlockIdx) == axis) note(extents, *axis, scaled->args[1 - side]);
    }
  }

  /// True for `blockIdx.x * 60 + threadIdx.x - 2`, where the block is wider than its stride.
  [[nodiscard]] bool reachesIntoHalo(ir::Pc sum) const {
    const ir::LiveRange& range = ranges_[program_.code[sum].result];
    return range.uses == 1 && llvm::any_of(llvm::ArrayRef(program_.code).slice(sum, range.last + 1 - sum),
                                           [&](const Instr& use) {
                                             return use.op == Op::Sub &&
                                                    use.args[0] == program_.code[sum].result;
                                           });
  }

  /// Takes the step of a loop that starts at threadIdx as a block extent, except under a branch, where only
  /// one warp may run the loop.
  void readStep(ir::Pc pc, Extents& extents) const {
    const Instr& step = program_.code[pc];
    const ir::LiveRange& counter = ranges_[step.result];
    if (step.result != step.args[0] || counter.definitions != 2) return;
    for (ir::Pc scope = structure_.parent(pc); scope != ir::kNoPc; scope = structure_.parent(scope)) {
      if (program_.code[scope].op == Op::If) return;
    }
    const Instr& start = program_.code[counter.first];
    if (start.op != Op::Copy && start.op != Op::Convert) return;
    if (const auto axis = axisOf(start.args[0], Builtin::ThreadIdx)) note(extents, *axis, step.args[1]);
  }

  const ir::Program& program_;
  ir::ScopeTree structure_;
  std::vector<ir::LiveRange> ranges_;
};

/// The block extents, per axis, that a collective's template arguments or the kernel's constants state.
Extents statedExtents(const ir::Program& program) {
  if (program.statedShapes.empty()) return BlockDimFinder(program).read();
  Extents extents;
  for (const Dim3 shape : program.statedShapes) {
    for (unsigned axis = 0; axis < 3; ++axis) extents.at(axis).insert(shape[axis]);
  }
  return extents;
}

struct ShapeHints {
  unsigned axes = 1;
  std::uint32_t largestThreadTest = 0;
  Extents extents;  ///< Constants that blockDim is compared with.
  Extents stated;
  bool mayBeFlat = false;        ///< threadIdx.y only goes into the thread's rank.
  bool needsWholeWarps = false;  ///< If set, rows are probably whole warps.
};

const Instr* builtinBehind(const ExecutionPlan& plan, ir::Value value) {
  const Instr* source = plan.definition(value);
  if (source != nullptr && source->op == Op::Convert) return builtinBehind(plan, source->args[0]);
  return source != nullptr && source->op == Op::Builtin ? source : nullptr;
}

/// Whether each use of threadIdx.y multiplies it by blockDim.x, as a helper for blocks of any shape does.
bool onlyFlattensRows(const ExecutionPlan& plan) {
  const auto reads = [&](const Instr& instr, Builtin which, unsigned axis) {
    return llvm::any_of(instr.args, [&](Value operand) {
      const Instr* builtin = builtinBehind(plan, operand);
      return builtin != nullptr && builtin->as<Builtin>() == which && builtin->index == axis;
    });
  };
  const auto usesRow = [&](const Instr& instr) {
    return instr.op != Op::Convert && reads(instr, Builtin::ThreadIdx, 1);
  };
  return llvm::any_of(plan.code, usesRow) &&
         llvm::all_of(llvm::make_filter_range(plan.code, usesRow), [&](const Instr& use) {
           return use.op == Op::Mul && reads(use, Builtin::BlockDim, 0);
         });
}

ShapeHints findHints(const ExecutionPlan& plan) {
  ShapeHints hints{.stated = statedExtents(plan.program), .mayBeFlat = onlyFlattensRows(plan)};
  for (const Instr& instr : plan.program.code) {
    if (instr.op == Op::Builtin && instr.as<Builtin>() == Builtin::ThreadIdx &&
        !plan.program.sites[instr.site].library)
      hints.axes = std::max(hints.axes, instr.index + 1);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (llvm::any_of(hints.stated.at(axis), [](std::uint32_t extent) { return extent > 1; }))
      hints.axes = std::max(hints.axes, axis + 1);
    hints.extents.at(axis) = hints.stated.at(axis);
  }
  for (const Instr& instr : plan.code) {
    hints.needsWholeWarps |= gathers(instr, ir::ConvergeKind::WholeWarp);
    for (unsigned side = 0; isComparison(instr.op) && side < 2; ++side) {
      const Instr* builtin = builtinBehind(plan, instr.args[side]);
      const ir::ValueInfo& other = plan.values[instr.args[1 - side]];
      if (builtin == nullptr || !other.constant || other.bits <= 0 || other.bits > kMaxBlockSize) continue;
      const auto constant = static_cast<std::uint32_t>(other.bits);
      if (builtin->as<Builtin>() == Builtin::BlockDim) hints.extents.at(builtin->index).insert(constant);
      if (builtin->as<Builtin>() == Builtin::ThreadIdx)
        hints.largestThreadTest = std::max(hints.largestThreadTest, constant);
    }
  }
  return hints;
}

/// The plausible block shapes: largest first, then squarest.
std::vector<Dim3> candidates(const ExecutionPlan& plan, const ShapeHints& hints, std::uint32_t launchBounds) {
  Extents sides = hints.extents;
  std::uint32_t widestRow = 0;
  for (const ir::SharedObject& object : plan.program.shared) {
    for (const std::uint64_t extent : object.layout.extents) {
      if (object.layout.extents.size() > 1) widestRow = std::max<std::uint32_t>(widestRow, extent);
      // Skip odd array extents: they are probably padded, as in `tile[32][33]`.
      if (extent % 2 == 0 && extent != 0 && extent <= kMaxBlockSize &&
          (hints.axes == 1 || object.layout.extents.size() > 1))
        sides[0].insert(extent), sides[1].insert(extent);
    }
  }
  for (std::uint32_t side = 2; side <= kMaxBlockSize; side *= 2) {
    for (auto& axis : sides) axis.insert(side);
  }
  if (launchBounds != 0)
    sides[0].insert(launchBounds), sides[1].insert(std::max(launchBounds / kWarpSize, 1U));
  for (unsigned axis = hints.axes; axis < 3; ++axis) sides.at(axis) = {1};

  std::vector<Dim3> shapes;
  for (const std::uint32_t x : sides[0]) {
    for (const std::uint32_t y : sides[1]) {
      for (const std::uint32_t z : sides[2]) {
        const Dim3 shape{x, y, z};
        const bool ordinary =
            hints.axes == 1 || (x >= y && y >= z && (!hints.needsWholeWarps || x % kWarpSize == 0) &&
                                (widestRow == 0 || x <= std::max(widestRow, kWarpSize)));
        const bool asserted = hints.extents[0].contains(x) || hints.extents[1].contains(y);
        if (shape.volume() <= (launchBounds != 0 ? launchBounds : kMaxBlockSize) && (ordinary || asserted))
          shapes.push_back(shape);
      }
    }
  }
  const auto rank = [&](Dim3 shape) {
    // Put very wide blocks last: in a flattened 2D array, overrunning a row stays in bounds and goes
    // unnoticed.
    const bool wide = hints.axes > 1 && shape.x > (widestRow != 0 ? widestRow : kWarpSize);
    return std::tuple(wide, -static_cast<std::int64_t>(shape.volume()), shape.x);
  };
  std::ranges::stable_sort(shapes, {}, rank);
  return shapes;
}

/// The shapes that match every stated extent and are as large as any constant that threadIdx is compared
/// with.
std::vector<Dim3> statedShapes(llvm::ArrayRef<Dim3> all, const ShapeHints& hints,
                               llvm::function_ref<bool(Dim3)> fits) {
  std::vector<Dim3> shapes;
  if (llvm::all_of(hints.stated, std::mem_fn(&Extents::value_type::empty))) return shapes;
  for (const Dim3 shape : all) {
    const auto agrees = [&](unsigned axis) {
      return hints.stated.at(axis).empty() || hints.stated.at(axis).contains(shape[axis]);
    };
    const bool enough =
        shape.volume() >= hints.largestThreadTest && (shapes.empty() || shape.volume() > kWarpSize);
    const bool likely = shapes.empty() || shape.x <= std::max(shapes.front().x, kWarpSize);
    if (shapes.size() < limits::kAssumedShapes && agrees(0) && agrees(1) && agrees(2) && enough && likely &&
        fits(shape))
      shapes.push_back(shape);
  }
  return shapes;
}

/// The end of the first stretch of code, in which no thread can learn anything from another.
ir::Pc endOfPrologue(const ExecutionPlan& plan) {
  const auto involvesOthers = [&](const Instr& instr) {
    return isSync(instr.op) || isExchange(instr.op) || instr.op == Op::Loop ||
           !plan.objects[plan.pcOf(instr)].empty();
  };
  return llvm::find_if(plan.code, involvesOthers) - plan.code.begin();
}

/// Whether the first thread of a block fails an assertion before `end`, whatever the inputs and data.
bool failsAssertion(const ExecutionPlan& plan, Dim3 shape, ir::Pc end) {
  exec::InputTable inputs;
  const exec::Scenario scenario;
  exec::Launch launch;
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.block.at(axis) = {shape[axis], exec::kShape};
    launch.grid.at(axis).taint = launch.cluster.at(axis).taint = exec::kGuess;
  }
  const exec::Run run = probeThread(plan, {inputs, scenario}, launch, 0, {}, limits::kStepsToAssertions);
  return llvm::any_of(run.violations, [&](const exec::FailedPrecondition& failure) {
    return failure.where < end &&
           ((failure.taint | run.controlTaint(plan, failure.where)) & ~exec::kShape) == 0;
  });
}

}  // namespace

std::optional<std::vector<Dim3>> assertedShapes(const ExecutionPlan& plan, Dim3 fixed,
                                                std::uint32_t mostThreads) {
  std::vector<Dim3> shapes;
  const ir::Pc prologue = endOfPrologue(plan);
  const auto extentsUpTo = [&](unsigned axis, std::uint32_t most) {
    return llvm::seq(std::max(fixed[axis], 1U), fixed[axis] != 0 ? fixed[axis] + 1 : most + 1);
  };
  for (const std::uint32_t z : extentsUpTo(2, std::min(mostThreads, kMaxBlockDepth))) {
    for (const std::uint32_t y : extentsUpTo(1, mostThreads / z)) {
      for (const std::uint32_t x : extentsUpTo(0, mostThreads / z / y)) {
        if (!failsAssertion(plan, {x, y, z}, prologue)) shapes.push_back({x, y, z});
        if (shapes.size() > limits::kEnumeratedShapes) return std::nullopt;
      }
    }
  }
  return shapes;
}

std::vector<Dim3> assumeShapes(const ExecutionPlan& plan, std::uint32_t launchBounds,
                               llvm::function_ref<bool(Dim3)> fits) {
  const ShapeHints hints = findHints(plan);
  const std::vector<Dim3> all = candidates(plan, hints, launchBounds);
  const std::uint32_t threads =
      std::clamp(std::bit_ceil(hints.largestThreadTest + 1), kUsualThreads, kMaxBlockSize);
  const Dim3 square = hints.needsWholeWarps ? Dim3{kWarpSize, 8} : Dim3{16, 16};
  const Dim3 usual = hints.axes == 1 ? Dim3{threads} : hints.axes == 2 ? square : Dim3{8, 8, 4};
  std::vector<Dim3> shapes = statedShapes(all, hints, fits);
  if (!shapes.empty() && (hints.axes > 1 || !plan.program.statedShapes.empty())) return shapes;
  const auto largest = llvm::find_if(all, fits);
  if (largest == all.end()) return {launchBounds != 0 && !all.empty() ? all.front() : usual};

  if (launchBounds == 0 && largest->volume() == kMaxBlockSize && !llvm::is_contained(shapes, usual) &&
      fits(usual))
    shapes.push_back(usual);
  for (const Dim3 shape : llvm::make_range(largest, all.end())) {
    if (shapes.size() >= limits::kAssumedShapes) break;
    if (llvm::is_contained(shapes, shape)) continue;
    const bool isRival = launchBounds != 0 ? shape.volume() == largest->volume() : shape.volume() > kWarpSize;
    // Ask `fits` only once per shape: its answer may change when its step budget runs out.
    if (shape == *largest || (isRival && fits(shape))) shapes.push_back(shape);
  }
  if (const Dim3 flat{static_cast<std::uint32_t>(shapes.front().volume())};
      hints.mayBeFlat && !llvm::is_contained(shapes, flat) && fits(flat))
    shapes.push_back(flat);
  return shapes;
}

}  // namespace smemlint::launch
