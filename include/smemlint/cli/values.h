#pragma once

#include "smemlint/driver/plan.h"
#include "smemlint/ir/dim3.h"
#include "smemlint/model/rule.h"

// Parsers for option and configuration values. A bad value throws an InputError.

namespace smemlint::cli {

using RuleTable = std::span<const Rule* const>;

/// Parses "X[,Y[,Z]]", within CUDA's limits.
Dim3 parseBlockDim(std::string_view text);

project::CompilerFlags archFlags(const std::string& name);

driver::Shard parseShard(std::string_view text);

const Rule& ruleNamed(std::string_view id, RuleTable rules);
void checkRuleOrGroup(std::string_view name, RuleTable rules);

/// Rule ids, and the groups "all" and "performance".
struct RuleChoice {
  std::vector<std::string> enable;
  std::vector<std::string> disable;

  /// Enables and disables rules. A rule id overrides its group.
  void applyTo(std::set<std::string>& enabled, RuleTable rules) const;
};

std::set<std::string> defaultRules(RuleTable rules);

/// The value of --fail-on.
Severity failingSeverity(std::string_view text);

}  // namespace smemlint::cli
