#pragma once

#include <map>
#include <set>

#include "smemlint/model/result.h"

namespace smemlint::triage {

/// Results from before a change, to tell old findings from new. Anything in a changed file counts as new, so
/// line numbers need no mapping. `unit` is the parsed file.
struct PreChangeResults {
  std::set<std::string> changed;
  std::map<std::string, FileResult> earlier;

  /// True if the finding existed, at least as severe, with all its races (or else the same message).
  [[nodiscard]] bool hasFinding(const std::string& unit, const Finding& finding) const;
  [[nodiscard]] bool hasSkip(const std::string& unit, const KernelResult& kernel) const;
  /// True if `unit` had these compile errors before the change, with the same effect on its kernels.
  [[nodiscard]] bool hasErrors(const std::string& unit, const FileResult& result) const;
};

}  // namespace smemlint::triage
