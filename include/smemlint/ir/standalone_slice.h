#pragma once

#include "smemlint/ir/slice.h"

namespace smemlint::ir {

/// The whole-program points-to results for one instruction.
struct AccessTargets {
  llvm::SmallVector<std::uint32_t, 2> objects;  ///< The shared objects accessed.
  /// The variables accessed; for a Clobber, those reachable through pointers in its object.
  llvm::SmallVector<std::uint32_t, 2> variables;
  bool shared = false;
  bool global = false;
  bool throughWindow = false;  ///< The address derives from an offset into the shared window.
  bool rewritten = false;      ///< The kernel also writes the accessed global buffer.
  bool polled = false;         ///< Loads a word that other blocks write concurrently.
};

/// The targets of each instruction in `slice`.
std::vector<AccessTargets> targetsOf(const Program& program, const PointsTo& pointsTo, const Code& slice);

/// A slice with only the tables that it uses, so equal for instantiations that differ only elsewhere.
struct StandaloneSlice {
  /// The sliced program. Shared objects, variables, views and parameters keep their numbers.
  Program program;
  std::vector<AccessTargets> targets;
};

StandaloneSlice standaloneSlice(const Program& kernel, const Slicer& slicer, SliceLevel detail);

}  // namespace smemlint::ir
