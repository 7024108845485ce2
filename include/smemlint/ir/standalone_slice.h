#pragma once

#include "smemlint/ir/slice.h"

namespace smemlint::ir {

/// The whole-program points-to results for one instruction.
struct AccessTargets {
  llvm::SmallVector<std::uint32_t, 2> objects;  ///< The shared objects accessed.
  /// The variables accessed; for a write by unknown code (Op::Clobber), those that its object points to.
  llvm::SmallVector<std::uint32_t, 2> variables;
  llvm::SmallVector<std::uint32_t, 2> clobbered;  ///< The variables that an Op::Clobber itself may point to.
  bool shared = false;
  bool global = false;
  bool throughWindow = false;  ///< The address derives from an offset into the shared window.
  bool rewritten = false;      ///< The kernel also writes the accessed global buffer.
  bool polled = false;         ///< Loads a word that other blocks write concurrently.
};

/// The targets of each instruction in `slice`.
std::vector<AccessTargets> targetsOf(const Program& program, const PointsTo& pointsTo, const Code& slice);

/// A slice copied into its own Program, so template instantiations with the same sliced code compare equal.
struct StandaloneSlice {
  /// The sliced program. Indices into its `shared`, `variables`, `views` and `params` are unchanged.
  Program program;
  std::vector<AccessTargets> targets;
};

StandaloneSlice standaloneSlice(const Program& program, const PointsTo& pointsTo, Code code);

}  // namespace smemlint::ir
