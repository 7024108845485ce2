#pragma once

#include <string_view>

#include "smemlint/analysis/analyze.h"

namespace smemlint::report {

constexpr std::string_view nameOf(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

constexpr std::string_view nameOf(analysis::Verdict verdict) {
  switch (verdict) {
    case analysis::Verdict::Flagged: return "flagged";
    case analysis::Verdict::Proved: return "proved";
    case analysis::Verdict::Checked: return "checked";
    case analysis::Verdict::Skipped: break;
  }
  return "skipped";
}

constexpr std::string_view nameOf(analysis::DynamicUsage::Basis basis) {
  switch (basis) {
    case analysis::DynamicUsage::Basis::Launch: return "launch";
    case analysis::DynamicUsage::Basis::Assumed: return "assumed";
    case analysis::DynamicUsage::Basis::Touched: break;
  }
  return "touched";
}

}  // namespace smemlint::report
