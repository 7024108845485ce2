#include "usage_map.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>

#include <map>

#include "smemlint/facts/profile.h"
#include "smemlint/facts/static_layout.h"

namespace smemlint::analysis {
namespace {

using facts::KernelFacts;
using facts::ProfiledRun;

unsigned worstConflict(const KernelFacts& kernel, llvm::function_ref<bool(const facts::Event&)> belongs) {
  if (!kernel.profile) return 1;
  unsigned degree = 1;
  for (const facts::WarpAccess& access : kernel.profile->accesses) {
    if (belongs(access.firstLane)) degree = std::max(degree, conflictOf(access.request).degree);
  }
  return degree;
}

/// Sets each region's padding. Regions may overlap.
void measureGaps(std::vector<SharedRegion>& regions, std::uint64_t total) {
  std::uint64_t covered = 0;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    covered = std::max(covered, regions[i].offset + regions[i].bytes);
    regions[i].padding = std::max(covered, i + 1 < regions.size() ? regions[i + 1].offset : total) - covered;
  }
}

/// Groups variables greedily, largest first, into sets with disjoint live ranges.
std::vector<DisjointLifetimeGroup> findOverlays(const KernelFacts& kernel,
                                                const facts::StaticLayout& layout) {
  // Code that did not run may keep a variable alive.
  if (kernel.hasGaps() || kernel.cutShort) return {};
  const auto objectOf = [&](std::uint32_t variable) { return layout.placements[variable].object; };
  const auto sizeOf = [&](std::uint32_t variable) {
    return kernel.program().shared[objectOf(variable)].size;
  };
  auto variables = llvm::to_vector(llvm::seq<std::uint32_t>(layout.placements.size()));
  std::ranges::stable_sort(variables, std::greater<>(), sizeOf);

  std::vector<DisjointLifetimeGroup> overlays;
  for (const std::uint32_t variable : variables) {
    const std::uint32_t object = objectOf(variable);
    if (!kernel.reachedObjects.contains(object) || kernel.program().shared[object].library) continue;
    const auto meets = [&](std::uint32_t other) {
      return kernel.liveTogether.contains(std::minmax({object, objectOf(other)}));
    };
    const auto group = llvm::find_if(overlays, [&](const DisjointLifetimeGroup& overlay) {
      return llvm::none_of(overlay.variables, meets);
    });
    if (group == overlays.end()) {
      overlays.push_back({{variable}});
    } else {
      group->variables.push_back(variable);
      group->saving += sizeOf(variable);
    }
  }
  std::erase_if(overlays, [](const DisjointLifetimeGroup& overlay) { return overlay.saving == 0; });
  return overlays;
}

/// The run with the largest known dynamic size, else the first.
const ProfiledRun* runToShow(const KernelFacts& kernel) {
  if (!kernel.profile || kernel.profile->runs.empty()) return nullptr;
  return &*std::ranges::max_element(kernel.profile->runs, {}, [](const ProfiledRun& run) {
    return run.sizeKnown ? *run.launchInfo.dynamicBytes : 0;
  });
}

/// One region per declaration.
std::vector<SharedRegion> mergeParts(const KernelFacts& kernel, const ProfiledRun& run) {
  const ir::Program& program = kernel.program();
  std::map<std::pair<Location, std::string>, facts::DynamicBufferRange> byDeclaration;
  for (const facts::DynamicBufferRange& part : run.parts) {
    if (part.view == facts::kNoView) continue;
    const ir::View& view = program.views[part.view];
    facts::DynamicBufferRange& merged =
        byDeclaration.try_emplace({view.where, view.name}, part).first->second;
    merged.begin = std::min(merged.begin, part.begin);
    merged.end = std::max(merged.end, part.end);
  }
  std::vector<SharedRegion> regions;
  for (const facts::DynamicBufferRange& part : llvm::make_second_range(byDeclaration)) {
    const ir::View& view = program.views[part.view];
    const auto isThroughIt = [&](const facts::Event& access) {
      return access.view != facts::kNoView && program.views[access.view].where == view.where;
    };
    regions.push_back({.name = view.name,
                       .function = view.fileScope ? "" : program.frames[view.frame].function,
                       .where = view.where,
                       .offset = part.begin,
                       .bytes = part.end - part.begin,
                       .conflictDegree = worstConflict(kernel, isThroughIt)});
  }
  std::ranges::stable_sort(regions, {}, &SharedRegion::offset);
  return regions;
}

DynamicUsage mapDynamic(const KernelFacts& kernel, const ProfiledRun& run) {
  DynamicUsage dynamic{.parts = mergeParts(kernel, run)};
  if (run.launchInfo.dynamicBytes) {
    dynamic.bytes = *run.launchInfo.dynamicBytes;
    dynamic.basis = run.sizeKnown ? DynamicUsage::SizeSource::Launch : DynamicUsage::SizeSource::Assumed;
  } else {
    for (const facts::DynamicBufferRange& part : run.parts) dynamic.bytes = std::max(dynamic.bytes, part.end);
  }
  measureGaps(dynamic.parts, dynamic.bytes);
  return dynamic;
}

void countBlocks(Occupancy& occupancy, std::uint64_t bytes, const Architecture& target) {
  const std::uint64_t charged = llvm::alignTo(bytes + target.reservedPerBlock, target.granule);
  const std::uint64_t threads = llvm::alignTo(std::max<std::uint64_t>(occupancy.blockThreads, 1), kWarpSize);
  occupancy.blocksByThreads =
      std::min<std::uint64_t>(target.threadsPerMultiprocessor / threads, target.blocksPerMultiprocessor);
  occupancy.blocksByShared = bytes > target.perBlock ? 0
                             : charged == 0          ? target.blocksPerMultiprocessor
                                                     : target.perMultiprocessor / charged;
  occupancy.blocks = std::min(occupancy.blocksByShared, occupancy.blocksByThreads);
  if (occupancy.blocks == occupancy.blocksByThreads) return;
  const std::uint64_t share =
      llvm::alignDown(target.perMultiprocessor / (occupancy.blocks + 1), target.granule);
  occupancy.bytesToShed = bytes - std::min(share - target.reservedPerBlock, target.perBlock);
}

}  // namespace

std::optional<SharedFootprint> mapUsage(const KernelFacts& kernel) {
  const ir::Program& program = kernel.program();
  const facts::StaticLayout layout = layOutStatic(kernel);
  SharedFootprint usage{.architecture = "sm_" + std::to_string(kernel.target.number),
                        .overlays = findOverlays(kernel, layout)};
  for (const facts::VariablePlacement& placement : layout.placements) {
    const ir::SharedObject& object = program.shared[placement.object];
    usage.variables.push_back({object.name, object.function, object.where, placement.offset, object.size});
    usage.variables.back().conflictDegree =
        worstConflict(kernel, [&](const facts::Event& access) { return access.object == placement.object; });
  }
  const auto buffer = program.dynamicObject();
  if (buffer && kernel.accessedObjects.contains(*buffer)) usage.dynamic.emplace();
  if (const ProfiledRun* run = runToShow(kernel)) {
    usage.occupancy = {.blockThreads = run->launchInfo.block.volume(),
                       .blockAssumed = run->launchInfo.blockAssumed};
    if (usage.dynamic || run->launchInfo.dynamicBytes.value_or(0) != 0)
      usage.dynamic = mapDynamic(kernel, *run);
  }
  if (usage.variables.empty() && !usage.dynamic) return std::nullopt;
  return usage;
}

void settleUsage(SharedFootprint& usage, std::uint64_t staticBytes, const Architecture& target) {
  measureGaps(usage.variables, staticBytes);
  countBlocks(usage.occupancy, staticBytes + (usage.dynamic ? usage.dynamic->bytes : 0), target);
}

}  // namespace smemlint::analysis
