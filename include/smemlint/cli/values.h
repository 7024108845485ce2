#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/driver/plan.h"
#include "smemlint/ir/dim3.h"
#include "smemlint/model/rule.h"

// Values of the command line and the configuration file. A bad one throws an InputError that says what is
// right.

namespace smemlint::cli {

using RuleTable = std::span<const Rule* const>;

/// "X[,Y[,Z]]", within CUDA's limits.
Dim3 parseBlockDim(std::string_view text);

/// "sm_80".
project::CompilerFlags archFlags(const std::string& name);

/// "I/N".
driver::Shard parseShard(std::string_view text);

const Rule& ruleNamed(std::string_view id, RuleTable rules);
void checkRuleOrGroup(std::string_view name, RuleTable rules);

/// Rule ids, and the groups "all" and "performance".
struct RuleChoice {
  std::vector<std::string> enable;
  std::vector<std::string> disable;

  /// The more specific name wins, so that one rule can be picked from a group that is disabled.
  void applyTo(std::set<std::string>& enabled, RuleTable rules) const;
};

std::set<std::string> defaultRules(RuleTable rules);

}  // namespace smemlint::cli
