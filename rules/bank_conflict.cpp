#include <llvm/ADT/MapVector.h>

#include "common.h"
#include "smemlint/facts/profile.h"

namespace smemlint::rules {
namespace {

using facts::RowPadding;
using facts::WarpAccess;
using Accesses = std::vector<const WarpAccess*>;

/// Offsets that differ by this much lie in the same bank.
constexpr std::int32_t kBankPeriod = facts::kBanks * facts::kBankBytes;

unsigned degreeOf(const WarpAccess* access) { return conflictOf(access->request).degree; }

Event laneOf(const WarpAccess& access, unsigned lane) {
  Event event = access.firstLane;
  event.thread += lane;
  event.offset = access.request.offsets[lane];
  return event;
}

/// The worst conflict degree after padding.
unsigned degreeWith(const Accesses& accesses, RowPadding padding) {
  unsigned worst = 1;
  for (const WarpAccess* access : accesses) {
    facts::WarpRequest request = access->request;
    const auto start = static_cast<std::int32_t>(access->firstLane.viewOffset);
    for (std::int32_t& offset : request.offsets) offset = std::max(offset - start, facts::kIdleLane);
    const auto moved = padded(request, padding);
    if (!moved) return UINT32_MAX;
    worst = std::max(worst, conflictOf(*moved).degree);
  }
  return worst;
}

/// The smallest padding that minimises the conflict degree, if any helps.
RowPadding bestPadding(const Accesses& accesses, const std::vector<std::int32_t>& rowSizes,
                       std::int32_t element, unsigned degree) {
  RowPadding best;
  for (const std::int32_t row : rowSizes) {
    for (RowPadding padding{row, element}; padding.bytes < kBankPeriod && degree > 1;
         padding.bytes += element) {
      const unsigned left = degreeWith(accesses, padding);
      if (left >= degree) continue;
      degree = left;
      best = padding;
    }
  }
  return best;
}

std::string advise(const KernelFacts& kernel, const Accesses& accesses, const Event& first,
                   const Event& second, unsigned degree) {
  const ir::TypeLayout& layout = first.view != kNoView ? kernel.program().views[first.view].layout
                                                       : kernel.program().shared[first.object].layout;
  const auto element = static_cast<std::int32_t>(std::max<std::uint64_t>(layout.elementSize, 1));
  const bool hasRows = layout.extents.size() > 1;
  // For a flat array, guess the row size from the stride between lanes.
  std::vector<std::int32_t> rowSizes{static_cast<std::int32_t>(std::abs(second.offset - first.offset)),
                                     kBankPeriod};
  if (hasRows) rowSizes = {static_cast<std::int32_t>(layout.extents.back()) * element};
  std::erase_if(rowSizes, [&](std::int32_t row) { return row == 0 || row % element != 0; });

  const std::string& name = arrayName(kernel, first);
  const RowPadding padding = bestPadding(accesses, rowSizes, element, degree);
  if (padding.bytes == 0)
    return fmt::format("no padding of '{}' helps; let neighbouring threads access neighbouring elements",
                       name);
  const std::int32_t row = padding.rowBytes / element;
  const std::int32_t extra = padding.bytes / element;
  const unsigned left = degreeWith(accesses, padding);
  const std::string gain = left == 1 ? "removes its conflicts" : fmt::format("leaves {}-way conflicts", left);
  if (hasRows)
    return fmt::format("pad the rows of '{}' from {} to {} elements, which {}", name, row, row + extra, gain);
  return fmt::format("enlarge '{}' and keep element i at i + i / {}{}, which {}", name, row,
                     extra == 1 ? "" : fmt::format(" * {}", extra), gain);
}

Finding describeConflict(const KernelFacts& kernel, const Accesses& accesses, const WarpAccess& worst) {
  const facts::BankConflict conflict = conflictOf(worst.request);
  const Hazard hazard{.first = laneOf(worst, conflict.lanes[0]),
                      .second = laneOf(worst, conflict.lanes[1]),
                      .launchInfo = kernel.profile->runs[worst.run].launchInfo};
  return findingAtAccess(
      kBankConflict, kernel, hazard,
      fmt::format("{}-way bank conflict: {} and {}, in the same bank", conflict.degree,
                  describe(kernel, hazard, hazard.first), describe(kernel, hazard, hazard.second)),
      advise(kernel, accesses, hazard.first, hazard.second, conflict.degree));
}

void check(const KernelFacts& kernel, Findings& findings) {
  if (!kernel.profile) return;
  // Report once per array, since one padding must suit all accesses.
  llvm::MapVector<std::pair<std::uint32_t, std::int64_t>, Accesses> byArray;
  for (const WarpAccess& access : kernel.profile->accesses) {
    if (!kernel.program().shared[access.firstLane.object].library)
      byArray[{access.firstLane.object, access.firstLane.viewOffset}].push_back(&access);
  }
  for (const Accesses& accesses : llvm::make_second_range(byArray)) {
    const WarpAccess* worst = *std::ranges::max_element(accesses, {}, degreeOf);
    if (degreeOf(worst) > 1) findings.push_back(describeConflict(kernel, accesses, *worst));
  }
}

}  // namespace

const Rule kBankConflict{
    .id = "bank-conflict",
    .summary = "lanes of a warp access different words of one bank",
    .severity = Severity::Note,
    .group = RuleGroup::Performance,
    .check = check,
};

}  // namespace smemlint::rules
