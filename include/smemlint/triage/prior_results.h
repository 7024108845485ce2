#pragma once

#include <map>
#include <set>

#include "smemlint/model/result.h"

namespace smemlint::triage {

/// Results from before a change. Nothing in a changed file matches, so locations compare directly. `unit` is
/// the parsed file.
struct PriorResults {
  std::set<std::string> changed;
  std::map<std::string, FileResult> earlier;

  /// True if the finding existed, at least as severe, with all its races (or else the same message).
  [[nodiscard]] bool hasFinding(const std::string& unit, const Finding& finding) const;
  [[nodiscard]] bool hasSkip(const std::string& unit, const KernelResult& kernel) const;
  /// True if the unit had the same compile errors, with the same effect.
  [[nodiscard]] bool hasErrors(const std::string& unit, const FileResult& result) const;
};

}  // namespace smemlint::triage
