#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::fix {

/// What edits did to one unit.
struct Outcome {
  std::set<const Finding*> remaining;   ///< The targets that are still reported.
  std::set<std::string> harmedKernels;  ///< They have a new finding, or are no longer analysed.
  bool broken = false;                  ///< The unit has a new compile error, or failed.

  [[nodiscard]] bool harmless() const { return !broken && harmedKernels.empty(); }
};

/// `targets` are the findings that the edits are meant to remove.
Outcome compare(const FileResult& before, const FileResult& after, std::span<const Edit> edits,
                std::span<const Finding* const> targets);

}  // namespace smemlint::fix
