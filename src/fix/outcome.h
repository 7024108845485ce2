#pragma once

#include <set>
#include <span>

#include "smemlint/model/result.h"

namespace smemlint::fix {

/// The effect of edits on one translation unit.
struct RecheckResult {
  std::set<const Finding*> remaining;   ///< Findings that the edits failed to remove.
  std::set<std::string> harmedKernels;  ///< Kernels with a new finding, or now skipped.
  bool broken = false;                  ///< The unit has a new compile error, or failed.

  [[nodiscard]] bool harmless() const { return !broken && harmedKernels.empty(); }
};

/// `targets` are the findings that the edits are meant to remove.
RecheckResult compare(const FileResult& before, const FileResult& after, std::span<const Edit> edits,
                      std::span<const Finding* const> targets);

}  // namespace smemlint::fix
