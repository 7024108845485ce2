#pragma once

#include "smemlint/ir/slice.h"

namespace smemlint::ir {

/// What an analysis of the whole program says of the memory that one instruction reaches.
struct AccessTargets {
  llvm::SmallVector<std::uint32_t, 2> objects;  ///< The shared ones.
  /// For a Clobber, those behind the pointers in its object.
  llvm::SmallVector<std::uint32_t, 2> variables;
  bool shared = false;
  bool global = false;
  bool throughWindow = false;  ///< Its address was made from an offset into the shared window.
  bool rewritten = false;      ///< The kernel itself writes to its global buffer.
  bool polled = false;         ///< It loads a word that other blocks write meanwhile.
};

/// One for each instruction of a slice of the program.
std::vector<AccessTargets> targetsOf(const Program& program, const PointsTo& pointsTo, const Code& slice);

/// A kernel's slice with all that the engines may know of the rest, and no more. Instantiations that differ
/// only in what the slice leaves out have equal ones.
struct StandaloneSlice {
  /// Its code is the slice. Shared objects, variables, views and parameters keep their numbers.
  Program program;
  std::vector<AccessTargets> targets;
};

StandaloneSlice standaloneSlice(const Program& kernel, const Slicer& slicer, Detail detail);

}  // namespace smemlint::ir
