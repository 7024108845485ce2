#pragma once

#include <span>
#include <string_view>

#include "smemlint/model/finding.h"

namespace smemlint::facts {
struct KernelFacts;
}

namespace smemlint {

enum class RuleGroup : std::uint8_t { Default, OnRequest, Performance };

struct Rule {
  std::string_view id;
  std::string_view summary;
  Severity severity;  ///< The highest severity that the rule reports.
  RuleGroup group = RuleGroup::Default;
  void (*check)(const facts::KernelFacts& kernel, std::vector<Finding>& findings);
};

}  // namespace smemlint
