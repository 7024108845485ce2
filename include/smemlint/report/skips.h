#pragma once

#include <string>
#include <vector>

#include "smemlint/triage/report.h"

namespace smemlint::report {

/// A skipped kernel, or those instantiations of a template that are skipped for one reason.
struct Skip {
  Location where;
  std::string name;     ///< Of the first.
  std::string message;  ///< The name and the reason.
  bool failsRun = false;
};

/// In order of place.
std::vector<Skip> skipsOf(const triage::Report& report);

}  // namespace smemlint::report
