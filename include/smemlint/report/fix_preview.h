#pragma once

#include "smemlint/model/finding.h"
#include "smemlint/support/sources.h"

namespace smemlint::report {

/// Whole lines that a fix replaces. An insertion removes none, and goes before `line`.
struct Hunk {
  std::string file;
  std::uint32_t line = 0;
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

/// The fix's hunks, by location. Edits must not overlap.
std::vector<Hunk> previewFix(const Fix& fix, SourceTexts& sources);

}  // namespace smemlint::report
