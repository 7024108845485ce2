#include "common.h"

namespace smemlint::rules {
namespace {

constexpr std::uint64_t kWorthAWarning = kKiB;

/// Arrays of different functions with disjoint live ranges, largest first.
std::vector<std::uint32_t> mergeable(const KernelFacts& kernel, bool usedOnly) {
  const auto& objects = kernel.program().shared;
  std::vector<std::uint32_t> candidates;
  for (const auto [index, object] : llvm::enumerate(objects)) {
    const bool used = kernel.readObjects.contains(index) && kernel.reachedObjects.contains(index);
    const bool unused = !kernel.accessedObjects.contains(index);
    if (!object.dynamic && !object.library && !object.function.empty() && (used || (unused && !usedOnly)))
      candidates.push_back(index);
  }
  std::ranges::stable_sort(candidates, std::greater<>(),
                           [&](std::uint32_t index) { return objects[index].size; });

  std::vector<std::uint32_t> best;
  for (std::size_t start = 0; start < candidates.size() && best.size() < 2; ++start) {
    best.clear();
    for (const std::uint32_t index : llvm::drop_begin(candidates, start)) {
      const auto excludes = [&](std::uint32_t other) {
        return objects[other].function == objects[index].function ||
               kernel.liveTogether.contains(std::minmax(index, other));
      };
      if (llvm::none_of(best, excludes)) best.push_back(index);
    }
  }
  return best;
}

bool checkStatic(const KernelFacts& kernel, bool usedOnly, Findings& findings) {
  const auto& objects = kernel.program().shared;
  const std::vector<std::uint32_t> group = mergeable(kernel, usedOnly);
  if (group.size() < 2) return false;
  std::uint64_t total = 0;
  for (const std::uint32_t index : group) total += objects[index].size;
  const ir::SharedObject& largest = objects[group.front()];
  const ir::SharedObject& blamed = objects[group[1]];
  const std::uint64_t gain = total - largest.size;

  Finding& finding = findings.emplace_back(findingFor(
      kDuplicateShared, kernel, kernel.sizeDoubts(), blamed.where,
      fmt::format(
          "'{}' in '{}' is never needed together with '{}' in '{}', yet '{}' {} {} for its {} scratch "
          "arrays; one would save {}",
          blamed.name, blamed.function, largest.name, largest.function, kernel.kernel.name,
          usedOnly ? "reserves" : "would reserve", byteCount(total), group.size(), byteCount(gain))));
  // Only a note if the saving is small, or counts arrays that the kernel does not use.
  if (!usedOnly || gain < kWorthAWarning) finding.severity = Severity::Note;
  finding.help = fmt::format(
      "declare one buffer of {} in '{}' and pass a pointer, with __syncthreads() between its users",
      byteCount(largest.size), kernel.kernel.plainName);
  repair::HoistScratchArrays hoist;
  for (const std::uint32_t index : group) {
    const ir::SharedObject& array = objects[index];
    hoist.arrays.push_back(array.where);
    addRelated(finding, array.where, fmt::format("'{}' declares {}", array.function, byteCount(array.size)));
  }
  finding.partner = hoist.arrays.front();
  finding.repairs = {std::move(hoist)};
  return true;
}

void checkRedeclared(const KernelFacts& kernel, Findings& findings) {
  std::map<std::pair<std::string, std::string>, std::set<Location>> declarations;
  for (const ir::View& view : kernel.program().views) {
    if (view.isExtern && view.frame != 0 && !view.wrapped)
      declarations[{view.name, view.elementType}].insert(view.where);
  }
  for (const auto& [array, places] : declarations) {
    if (places.size() < 2) continue;
    Finding& finding = findings.emplace_back(
        findingFor(kDuplicateShared, kernel, facts::Doubts(), *places.begin(),
                   fmt::format("{} device functions each declare '{}', which is one and the same buffer",
                               places.size(), array.first)));
    finding.severity = Severity::Note;
    finding.help = "declare it once in the kernel and pass a pointer, so that the sharing shows";
    for (const Location& place : llvm::drop_begin(places)) addRelated(finding, place, "declared again here");
  }
}

void check(const KernelFacts& kernel, Findings& findings) {
  // Code that was not examined may keep an array alive.
  if (!kernel.hasGaps() && !kernel.cutShort && !checkStatic(kernel, true, findings))
    checkStatic(kernel, false, findings);
  checkRedeclared(kernel, findings);
}

}  // namespace

const Rule kDuplicateShared{
    .id = "duplicate-shared",
    .summary = "functions that run one after the other each declare their own shared scratch",
    .severity = Severity::Warning,
    .check = check,
};

}  // namespace smemlint::rules
