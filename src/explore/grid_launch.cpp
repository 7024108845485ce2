#include "grid_launch.h"

#include <bit>

#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::uint64_t kFewBlocks = 4;

/// True if two pointers share an allocation, at a distance that depends on at most one input and on no
/// unmodelled code.
bool shareBuffer(TaintedValue a, TaintedValue b) {
  const ir::Address first = ir::decode(a.bits);
  const ir::Address second = ir::decode(b.bits);
  return first.space == ir::Space::Unknown && second.space == first.space && first.object == second.object &&
         std::popcount(a.taint ^ b.taint) <= 1 && ((a.taint | b.taint) & kGuess) == 0;
}

/// Gives each pointer argument a buffer, numbered by the first parameter that points into it.
void separateBuffers(const ExecutionPlan& plan, Launch& launch) {
  const std::size_t count = plan.program.params.size();
  if (launch.arguments.size() != count) {
    launch.arguments.assign(count, {0, kGuess});
    launch.argumentTypes.assign(count, ir::Type::I64);
  }
  std::set<std::uint32_t> pointers;
  for (const ir::Instr& instr : plan.program.code) {
    if (instr.op == ir::Op::Param && instr.type == ir::Type::Ptr) pointers.insert(instr.index);
  }
  const std::vector<TaintedValue> given = launch.arguments;
  for (const std::uint32_t index : pointers) {
    if (given[index] == TaintedValue{}) continue;
    const std::uint32_t first = *llvm::find_if(pointers, [&](std::uint32_t other) {
      return other == index || shareBuffer(given[other], given[index]);
    });
    launch.arguments[index] = {addressOf(ir::Space::Unknown, first) + (given[index].bits - given[first].bits),
                               given[index].taint ^ given[first].taint};
    launch.argumentTypes[index] = ir::Type::Ptr;
  }
}

std::vector<Dim3> allBlocks(Dim3 grid) {
  std::vector<Dim3> blocks;
  for (std::uint32_t rank = 0; rank < grid.volume(); ++rank)
    blocks.push_back({rank % grid.x, rank / grid.x % grid.y, rank / grid.x / grid.y});
  return blocks;
}

/// Picks the first block, its neighbours, blocks that faulty index arithmetic may map onto them, and the
/// last.
std::vector<Dim3> sampleBlocks(Dim3 grid) {
  std::vector<Dim3> blocks;
  for (const Dim3 block :
       {Dim3{0, 0, 0}, Dim3{1, 0, 0}, Dim3{0, 1, 0}, Dim3{0, 0, 1}, Dim3{std::bit_floor(grid.x - 1), 0, 0},
        Dim3{grid.y, 0, 0}, Dim3{grid.x - 1, grid.y - 1, grid.z - 1}}) {
    if (block.x < grid.x && block.y < grid.y && block.z < grid.z && !llvm::is_contained(blocks, block))
      blocks.push_back(block);
  }
  return blocks;
}

}  // namespace

bool readsAxis(const ir::Program& program, ir::Builtin builtin, unsigned axis) {
  return llvm::any_of(program.code, [&](const ir::Instr& instr) {
    return instr.op == ir::Op::Builtin && instr.as<ir::Builtin>() == builtin && instr.index == axis &&
           !program.sites[instr.site].library;
  });
}

void spreadOverGrid(const ExecutionPlan& plan, const LaunchOrigin& origin, Scenario::GridExtent extent,
                    Launch& launch) {
  separateBuffers(plan, launch);
  if (plan.usesCluster) return;
  for (auto [axis, blocks] : llvm::enumerate(launch.grid)) {
    // Assume one block along an unknown axis whose blockIdx the kernel never reads.
    const bool isOpen =
        blocks.taint != 0 && (origin.host == nullptr || origin.shapeAssumed || (blocks.taint & kGuess) != 0);
    if (isOpen && !readsAxis(plan.program, ir::Builtin::BlockIdx, axis)) blocks = {1};
    blocks.bits = std::clamp<std::int64_t>(blocks.bits, 1, axis == 0 ? INT32_MAX : UINT16_MAX);
  }
  const std::uint64_t most =
      std::min(limits::kGridBlocks, limits::kGridThreads / ThreadLayout{launch.shape().volume(), 2}.stride());
  // Shrink the grid until all blocks can run, since the kernel may count finished blocks.
  while (extent == Scenario::GridExtent::All && launch.gridShape().volume() > most) {
    TaintedValue& longest = *std::ranges::max_element(launch.grid, {}, &TaintedValue::bits);
    longest = {std::min<std::int64_t>((longest.bits + 1) / 2, kFewBlocks), longest.taint | kShape};
  }
  const Dim3 grid = launch.gridShape();
  launch.blocks = extent == Scenario::GridExtent::All || grid.volume() <= std::max(kFewBlocks, most / 2)
                      ? allBlocks(grid)
                      : sampleBlocks(grid);
}

}  // namespace smemlint::explore
