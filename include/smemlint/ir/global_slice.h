#pragma once

#include <optional>
#include <set>

#include "smemlint/ir/slice.h"

namespace smemlint::ir {

/// What an instruction has to do with global memory.
struct GlobalRole {
  bool contested = false;  ///< It accesses a buffer that the kernel may write.
  bool signals = false;    ///< It is atomic or volatile, in a buffer where some such access yields a value.
  bool awaits = false;     ///< A loop repeats it until a flag changes.
  bool offsets = false;    ///< It loads from a table of the starts of ranges, as of a CSR matrix's rows.
  bool inRange =
      false;  ///< Its index runs through a loaded range, which only true data keep apart from others.
  std::optional<std::uint32_t> parameter;  ///< The pointer that it goes through, if that is plain.
};

struct GlobalSlice {
  Code code;
  std::vector<GlobalRole> roles;  ///< By instruction.
  bool isForShared = false;       ///< Global memory is followed only for the order that its flags give.
};

/// What runs have shown a slice to need.
struct GlobalNeeds {
  std::set<std::uint32_t> aliases;  ///< The parameters that share a buffer with another.
  std::set<SiteId> values;          ///< The stores that clash, and may agree.

  bool operator==(const GlobalNeeds&) const = default;
};

/// The part of a kernel that decides whether it has a race on global memory.
GlobalSlice sliceForGlobalMemory(const Program& program, const Slicer& slicer, const GlobalNeeds& needs);

/// A kernel's shared accesses, with the flags and locks in global memory that may order them. Nothing if the
/// kernel waits for no flag that it sets itself.
std::optional<GlobalSlice> sliceWithGlobalFlags(const Program& program, const Slicer& slicer);

}  // namespace smemlint::ir
