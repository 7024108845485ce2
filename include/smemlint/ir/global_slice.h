#pragma once

#include "smemlint/ir/slice.h"

namespace smemlint::ir {

/// The role of a global memory access in race detection.
struct GlobalAccessRole {
  bool contested = false;  ///< Accesses a buffer that the kernel may write.
  bool signals = false;    ///< Atomic or volatile, in a buffer that is read atomically or as volatile.
  bool awaits = false;     ///< Polls a flag in a spin loop.
  bool offsets = false;    ///< Loads from an offset table, such as CSR row pointers.
  bool inRange = false;    ///< In a loop between loaded bounds, which may overlap in made-up data.
  std::optional<std::uint32_t> parameter;  ///< The pointer parameter accessed, if unique.
};

struct GlobalSlice {
  Code code;
  std::vector<GlobalAccessRole> roles;  ///< One for each instruction.
  bool isForShared = false;             ///< The slice is for shared races; global flags only order threads.
};

/// What earlier runs showed that the slice for global-memory races must also keep.
struct GlobalSliceOptions {
  std::set<std::uint32_t> aliases;  ///< The parameters that share a buffer with another.
  std::set<SiteId> values;          ///< Conflicting stores whose values must be compared.

  bool operator==(const GlobalSliceOptions&) const = default;
};

/// The part of a kernel that decides whether it has a race on global memory.
GlobalSlice sliceForGlobalMemory(const Program& program, const Slicer& slicer,
                                 const GlobalSliceOptions& needs);

/// Slices a kernel to its shared accesses and the global flags and locks that may order them. Returns nullopt
/// unless the kernel waits on a flag that it also sets.
std::optional<GlobalSlice> sliceWithGlobalFlags(const Program& program, const Slicer& slicer);

}  // namespace smemlint::ir
