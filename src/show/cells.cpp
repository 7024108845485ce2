#include <llvm/Support/MathExtras.h>

#include <bit>

#include "drawing.h"

namespace smemlint::show {
namespace {

using State = HazardDiagram::Cell::State;

constexpr std::uint32_t kWidestCell = 16;
constexpr std::int64_t kCells = 16;

/// One of the accesses, with all the threads that make it together.
struct AccessGroup {
  const Event& event;
  const std::vector<HazardTrace::ThreadAccess>& touches;

  /// The access width; nullopt for a bulk operation.
  [[nodiscard]] std::optional<std::int64_t> cellBytes() const {
    const std::uint32_t bytes = touches.front().bytes;
    return bytes <= kWidestCell ? std::optional<std::int64_t>(std::bit_floor(bytes)) : std::nullopt;
  }

  [[nodiscard]] std::set<std::uint32_t> threadsAt(std::int64_t begin, std::int64_t end) const {
    std::set<std::uint32_t> threads;
    for (const HazardTrace::ThreadAccess& touch : touches) {
      if (touch.offset < end && begin < touch.offset + touch.bytes) threads.insert(touch.thread);
    }
    return threads;
  }
};

bool isAboutNames(const Hazard& hazard) {
  return hazard.kind == Kind::Overwritten || hazard.kind == Kind::CrossRead;
}

std::optional<std::int64_t> sizeOfObject(const KernelFacts& kernel, const Hazard& hazard) {
  const ir::SharedObject& object = kernel.program().shared[hazard.first.object];
  return object.dynamic ? hazard.launchInfo.dynamicBytes : object.size;
}

HazardDiagram::Cell cellAt(const KernelFacts& kernel, const Hazard& hazard, const AccessGroup& own,
                           const AccessGroup* other, std::int64_t begin, std::int64_t end) {
  Event element = own.event;
  element.offset = begin;
  element.owner = element.block;
  HazardDiagram::Cell cell{.index = elementName(kernel, element).substr(arrayName(kernel, element).size()),
                           .outside = begin < 0 || end > sizeOfObject(kernel, hazard).value_or(end)};
  const std::set<std::uint32_t> threads = own.threadsAt(begin, end);
  if (threads.empty()) return cell;
  const bool isWitness = begin <= own.event.offset && own.event.offset < end;
  if (!isWitness) element.thread = *threads.begin();
  cell.threads = threadIndexName(hazard.launchInfo, element) +
                 (threads.size() > 1 ? fmt::format(" +{}", threads.size() - 1) : "");
  const std::set<std::uint32_t> rivals =
      other != nullptr ? other->threadsAt(begin, end) : std::set<std::uint32_t>();
  const bool evenAlone =
      hazard.kind != Kind::Race || hazard.pending || hazard.first.block != hazard.second.block;
  const bool clashes = !rivals.empty() && (evenAlone || rivals != threads || threads.size() > 1);
  cell.state = isWitness ? State::Witness : clashes || cell.outside ? State::Clash : State::Touched;
  return cell;
}

}  // namespace

void drawCells(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture) {
  const HazardTrace& hazardTrace = hazard.witness->hazardTrace();
  std::vector<AccessGroup> sides;
  if (!hazardTrace.parts[0].touches.empty()) sides.push_back({hazard.first, hazardTrace.parts[0].touches});
  if (!hazardTrace.parts[1].touches.empty()) sides.push_back({hazard.second, hazardTrace.parts[1].touches});
  if (sides.empty()) return;
  const auto cellBytes = [&](const AccessGroup& side) {
    return side.cellBytes().value_or(
        sides.front().cellBytes().value_or(sides.back().cellBytes().value_or(kWidestCell)));
  };
  const auto [narrow, wide] = std::minmax({cellBytes(sides.front()), cellBytes(sides.back())});
  const std::int64_t length = std::max(kCells * narrow, 2 * wide);
  const std::int64_t middle = llvm::divideFloorSigned(hazard.first.offset, wide) * wide;
  // Clamp the window to the array, unless the access is outside.
  std::int64_t begin = middle - length / 2;
  const std::int64_t size = sizeOfObject(kernel, hazard).value_or(INT32_MAX) / wide * wide;
  if (middle < size) begin = std::min(begin, size - length);
  if (middle >= 0) begin = std::max<std::int64_t>(begin, 0);
  const std::int64_t end = middle < size ? std::min(begin + length, size) : begin + length;

  picture.rowsCaption =
      isAboutNames(hazard)
          ? fmt::format("Bytes {} to {} of the dynamic buffer, under both names", begin, end - 1)
          : fmt::format("Which thread touches which element of {}", arrayName(kernel, hazard.first));
  for (const AccessGroup& side : sides) {
    const AccessGroup* other = sides.size() == 1         ? nullptr
                               : &side == &sides.front() ? &sides.back()
                                                         : &sides.front();
    HazardDiagram::Row& row = picture.rows.emplace_back(fmt::format(
        "{} {} {}", facts::lineName(kernel.place(side.event), kernel.place(sides.back().event.site)),
        verb(side.event), arrayName(kernel, side.event)));
    const std::int64_t bytes = cellBytes(side);
    for (std::int64_t at = begin; at < end; at += bytes)
      row.cells.emplace_back(cellAt(kernel, hazard, side, other, at, at + bytes)).span = bytes / narrow;
  }
}

}  // namespace smemlint::show
