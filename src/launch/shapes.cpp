#include "smemlint/launch/shapes.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <set>

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/limits.h"
#include "stated_extents.h"

namespace smemlint::launch {
namespace {

using exec::ExecutionPlan;
using ir::Builtin;
using ir::Op;

constexpr std::uint32_t kUsualThreads = 256;

/// What the kernel itself says of its block.
struct Hints {
  unsigned axes = 1;
  std::uint32_t largestThreadTest = 0;
  std::array<std::set<std::uint32_t>, 3> extents;  ///< Constants that blockDim is compared with.
  Extents stated;
  bool needsWholeWarps = false;  ///< Then rows are likelier to be whole warps.
};

const ir::Instr* builtinBehind(const ExecutionPlan& plan, ir::Value value) {
  const ir::Instr* source = plan.definition(value);
  if (source != nullptr && source->op == Op::Convert) return builtinBehind(plan, source->args[0]);
  return source != nullptr && source->op == Op::Builtin ? source : nullptr;
}

Hints findHints(const ExecutionPlan& plan) {
  Hints hints{.stated = statedExtents(plan.program)};
  for (const ir::Instr& instr : plan.program.code) {
    if (instr.op == Op::Builtin && instr.as<Builtin>() == Builtin::ThreadIdx &&
        !plan.program.sites[instr.site].library)
      hints.axes = std::max(hints.axes, instr.index + 1);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (llvm::any_of(hints.stated.at(axis), [](std::uint32_t extent) { return extent > 1; }))
      hints.axes = std::max(hints.axes, axis + 1);
    hints.extents.at(axis) = hints.stated.at(axis);
  }
  for (const ir::Instr& instr : plan.code) {
    hints.needsWholeWarps |= gathers(instr, ir::Gathering::WholeWarp);
    for (unsigned side = 0; isComparison(instr.op) && side < 2; ++side) {
      const ir::Instr* builtin = builtinBehind(plan, instr.args[side]);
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

/// Largest first, and among equals the squarest.
std::vector<Dim3> candidates(const ExecutionPlan& plan, const Hints& hints, std::uint32_t launchBounds) {
  std::array<std::set<std::uint32_t>, 3> sides = hints.extents;
  std::uint32_t widestRow = 0;
  for (const ir::SharedObject& object : plan.program.shared) {
    for (const std::uint64_t extent : object.layout.extents) {
      if (object.layout.extents.size() > 1) widestRow = std::max<std::uint32_t>(widestRow, extent);
      // An odd extent is taken for padding.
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
    // Flat arrays cannot show that a row overflows, so wide blocks come last.
    const bool wide = hints.axes > 1 && shape.x > (widestRow != 0 ? widestRow : kWarpSize);
    return std::tuple(wide, -static_cast<std::int64_t>(shape.volume()), shape.x);
  };
  std::ranges::stable_sort(shapes, {}, rank);
  return shapes;
}

/// Those that agree with every extent that the kernel states. A test of the thread's index against a larger
/// number speaks against them.
std::vector<Dim3> statedShapes(llvm::ArrayRef<Dim3> all, const Hints& hints,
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

}  // namespace

std::vector<Dim3> assumeShapes(const ExecutionPlan& plan, std::uint32_t launchBounds,
                               llvm::function_ref<bool(Dim3)> fits) {
  const Hints hints = findHints(plan);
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
    // `fits` spends steps, and may answer otherwise once they are used up. So no shape is asked about twice.
    if (shape == *largest || (isRival && fits(shape))) shapes.push_back(shape);
  }
  return shapes;
}

}  // namespace smemlint::launch
