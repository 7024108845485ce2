#pragma once

#include <string_view>

#include "smemlint/model/result.h"

namespace smemlint::report {

constexpr std::string_view nameOf(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

constexpr std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::Flagged: return "flagged";
    case Verdict::Proved: return "proved";
    case Verdict::Checked: return "checked";
    case Verdict::Skipped: break;
  }
  return "skipped";
}

constexpr std::string_view nameOf(DynamicUsage::SizeSource basis) {
  switch (basis) {
    case DynamicUsage::SizeSource::Launch: return "launch";
    case DynamicUsage::SizeSource::Assumed: return "assumed";
    case DynamicUsage::SizeSource::Touched: break;
  }
  return "touched";
}

/// Replaces long template argument lists with `<...>`.
std::string foldTemplateArguments(std::string_view text);

}  // namespace smemlint::report
