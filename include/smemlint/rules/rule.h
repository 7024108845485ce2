#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "smemlint/rules/finding.h"

namespace smemlint::facts {
struct KernelFacts;
}

namespace smemlint::rules {

enum class Group : std::uint8_t { Default, OnRequest, Performance };

struct Rule {
  std::string_view id;
  std::string_view summary;
  Severity severity;  ///< The highest that the rule gives.
  Group group = Group::Default;
  void (*check)(const facts::KernelFacts& kernel, std::vector<Finding>& findings);
};

/// The one table behind the command line, SARIF and the docs.
std::span<const Rule* const> allRules();

/// Null for an unknown id.
const Rule* findRule(std::string_view id);

}  // namespace smemlint::rules
