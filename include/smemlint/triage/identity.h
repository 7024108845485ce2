#pragma once

#include <compare>
#include <string>

#include "smemlint/model/finding.h"
#include "smemlint/support/sources.h"

namespace smemlint::triage {

/// What stays the same about a finding when its line moves or is indented anew, or its message is reworded.
struct Identity {
  std::string file;  ///< Relative to a root, so that it is the same in every checkout.
  std::string rule;
  std::string code;  ///< The line, with each run of blanks as one space.

  auto operator<=>(const Identity&) const = default;
};

std::string relativeName(const std::string& file, const std::string& root);
Identity identify(const std::string& rule, const Location& where, const std::string& root, Sources& sources);

}  // namespace smemlint::triage
