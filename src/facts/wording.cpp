#include "smemlint/facts/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <numeric>
#include <utility>

#include "smemlint/support/text.h"

namespace smemlint::facts {
namespace {

/// `written` is the access as the user wrote it, which tells the members of a union apart.
std::string path(const ir::TypeLayout& layout, std::int64_t offset, llvm::StringRef written) {
  std::string text;
  for (std::size_t axis = 0; axis < layout.extents.size(); ++axis) {
    const auto stride =
        std::max<std::int64_t>(std::accumulate(layout.extents.begin() + axis + 1, layout.extents.end(),
                                               layout.elementSize, std::multiplies<>()),
                               1);
    const std::int64_t index = llvm::divideFloorSigned(offset, stride);
    text += fmt::format("[{}]", index);
    offset -= index * stride;
  }
  const ir::TypeLayout* chosen = nullptr;
  for (const ir::TypeLayout& member : layout.members) {
    const std::int64_t within = offset - static_cast<std::int64_t>(member.offset);
    if (within >= 0 && std::cmp_less(within, member.size()) &&
        (chosen == nullptr || written.contains("." + member.name)))
      chosen = &member;
  }
  if (chosen == nullptr) return text;
  return text + (chosen->name.empty() ? "" : "." + chosen->name) +
         path(*chosen, offset - static_cast<std::int64_t>(chosen->offset), written);
}

std::string blockIndexName(const LaunchDescription& launch, const Event& event) {
  if (launch.blocks.empty()) return std::to_string(event.block);
  const Dim3 index = launch.blocks[event.block];
  const Dim3 last = launch.blocks.back();
  return last.z > 0   ? fmt::format("({}, {}, {})", index.x, index.y, index.z)
         : last.y > 0 ? fmt::format("({}, {})", index.x, index.y)
                      : std::to_string(index.x);
}

std::string globalElementName(const KernelFacts& kernel, const Event& event) {
  const std::string& written = kernel.site(event.site).text;
  if (event.memory == Event::Memory::Unnamed) return written;
  const bool isPointer = event.memory == Event::Memory::Parameter;
  ir::TypeLayout layout = isPointer ? kernel.program().params[event.object].pointee
                                    : kernel.program().variables[event.object].layout;
  if (isPointer) layout.extents.insert(layout.extents.begin(), 0);
  return arrayName(kernel, event) + path(layout, event.offset, written);
}

}  // namespace

std::string threadIndexName(const LaunchDescription& launch, const Event& event) {
  const Dim3 block = launch.block;
  const std::uint32_t x = event.thread % block.x;
  const std::uint32_t y = event.thread / block.x % block.y;
  return block.z > 1   ? fmt::format("({}, {}, {})", x, y, event.thread / block.x / block.y)
         : block.y > 1 ? fmt::format("({}, {})", x, y)
                       : std::to_string(x);
}

std::string threadName(const LaunchDescription& launch, const Event& event) {
  return "thread " + threadIndexName(launch, event) +
         (launch.severalBlocks ? " of block " + blockIndexName(launch, event) : "");
}

const std::string& arrayName(const KernelFacts& kernel, const Event& event) {
  switch (event.memory) {
    case Event::Memory::Parameter: return kernel.program().params[event.object].name;
    case Event::Memory::Variable: return kernel.program().variables[event.object].name;
    case Event::Memory::Unnamed: return kernel.site(event.site).text;
    case Event::Memory::Shared: break;
  }
  return event.name != kNoView ? kernel.program().views[event.name].name
                               : kernel.program().shared[event.object].name;
}

std::string elementName(const KernelFacts& kernel, const Event& event) {
  if (event.memory != Event::Memory::Shared) return globalElementName(kernel, event);
  const ir::Program& program = kernel.program();
  const ir::TypeLayout& layout =
      event.name != kNoView ? program.views[event.name].layout : program.shared[event.object].layout;
  return arrayName(kernel, event) +
         path(layout, event.offset - event.nameOffset, kernel.site(event.site).text) +
         (event.owner != event.block ? fmt::format(" of block {}", event.owner) : "");
}

std::string_view verb(const Event& event) {
  switch (event.action) {
    case ir::Action::Read: return "reads";
    case ir::Action::Atomic: return "atomically updates";
    case ir::Action::Copy: return "copies into";
    case ir::Action::AsyncRead: return "asynchronously reads";
    case ir::Action::Signal: return "arrives at";
    default: return "writes";
  }
}

std::string lineName(const Location& place, const Location& from) {
  if (place.file == from.file) return fmt::format("line {}", place.line);
  return fmt::format("{}:{}", llvm::sys::path::filename(place.file).str(), place.line);
}

std::string shapeName(Dim3 block) {
  if (block.z > 1) return fmt::format("{}x{}x{}", block.x, block.y, block.z);
  return block.y > 1 ? fmt::format("{}x{}", block.x, block.y) : std::to_string(block.x);
}

std::string blockName(Dim3 block) {
  return shapeName(block) + (block.volume() == 1 ? " thread" : " threads");
}

std::string byteCount(std::uint64_t bytes) {
  if (bytes != 0 && bytes % kKiB == 0) return fmt::format("{} KiB", bytes / kKiB);
  return counted(bytes, "byte");
}

std::string withoutTemplateArguments(std::string_view function) {
  std::string plain;
  int depth = 0;
  for (const char c : function) {
    depth += c == '<' ? 1 : 0;
    if (depth == 0) plain += c;
    depth -= c == '>' && depth > 0 ? 1 : 0;
  }
  return plain;
}

std::string listed(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

std::string rangesOf(const std::vector<std::uint32_t>& numbers) {
  constexpr std::size_t kMaxRanges = 4;
  std::vector<std::string> ranges;
  auto next = numbers.begin();
  while (next != numbers.end() && ranges.size() < kMaxRanges) {
    const std::uint32_t first = *next;
    std::uint32_t last = first;
    for (++next; next != numbers.end() && *next == last + 1; ++next) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  if (next != numbers.end()) ranges.push_back(fmt::format("{} more", numbers.end() - next));
  return listed(ranges);
}

std::string assumptions(const KernelFacts& kernel, const LaunchDescription& launch) {
  std::vector<std::string> parts;
  if (kernel.kernel.templateArguments != ir::Kernel::TemplateArguments::Given)
    parts.push_back("the instantiation " + kernel.kernel.name);
  if (launch.blockMatters) parts.push_back("blocks of " + blockName(launch.block));
  llvm::append_range(parts, launch.values);
  return listed(parts);
}

}  // namespace smemlint::facts
