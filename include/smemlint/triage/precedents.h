#pragma once

#include <map>
#include <set>
#include <string>

#include "smemlint/model/result.h"

namespace smemlint::triage {

/// What some files gave before a change. Nothing that lies in a changed file has a precedent, so places can
/// be compared as they are. `unit` is the file that was parsed.
struct Precedents {
  std::set<std::string> changed;
  std::map<std::string, FileResult> earlier;

  /// It was as grave then, in the same instantiation, and stood for all of its races; or, with none, read the
  /// same.
  [[nodiscard]] bool hasFinding(const std::string& unit, const Finding& finding) const;
  [[nodiscard]] bool hasSkip(const std::string& unit, const KernelResult& kernel) const;
  /// The same compile errors, to the same effect.
  [[nodiscard]] bool hasErrors(const std::string& unit, const FileResult& result) const;
};

}  // namespace smemlint::triage
