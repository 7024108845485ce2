#include "smemlint/cli/values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <array>

#include "smemlint/support/error.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

constexpr std::string_view kAll = "all";
constexpr std::string_view kPerformance = "performance";

}  // namespace

Dim3 parseBlockDim(std::string_view text) {
  constexpr std::uint32_t kMaxThreads = 1024;
  constexpr std::uint32_t kMaxDepth = 64;
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, ',');
  std::array<std::uint16_t, 3> extents{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    if (axis >= extents.size() || parts[axis].trim().getAsInteger(10, extents[axis]) || extents[axis] == 0) {
      throw InputError("'{}' is not a block shape; write X, X,Y or X,Y,Z with numbers from 1 to {}", text,
                       kMaxThreads);
    }
  }
  const Dim3 shape{extents[0], extents[1], extents[2]};
  if (shape.volume() > kMaxThreads || shape.z > kMaxDepth)
    throw InputError("the block shape '{}' is too large: CUDA allows {} threads, and {} along z", text,
                     kMaxThreads, kMaxDepth);
  return shape;
}

project::CompilerFlags archFlags(const std::string& name) {
  if (!project::parseArch(name)) throw InputError("'{}' is not an architecture; write it like sm_80", name);
  return project::translateFlags(std::array{"-arch=" + name}, {});
}

driver::Shard parseShard(std::string_view text) {
  const auto [index, count] = llvm::StringRef(text).split('/');
  driver::Shard shard;
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) || shard.index == 0 ||
      shard.index > shard.count) {
    throw InputError("'{}' is not a shard; write I/N with I from 1 to N", text);
  }
  return shard;
}

const Rule& ruleNamed(std::string_view id, RuleTable rules) {
  std::vector<std::string_view> known;
  for (const Rule* rule : rules) {
    if (rule->id == id) return *rule;
    known.push_back(rule->id);
  }
  const std::string hint = suggestion(id, known);
  throw InputError("unknown rule '{}'{}", id, hint.empty() ? "; --list-rules shows them all" : hint);
}

void checkRuleOrGroup(std::string_view name, RuleTable rules) {
  if (name != kAll && name != kPerformance) ruleNamed(name, rules);
}

void RuleChoice::applyTo(std::set<std::string>& enabled, RuleTable rules) const {
  for (const Rule* rule : rules) {
    const std::string_view group = rule->group == RuleGroup::Performance ? kPerformance : kAll;
    for (const std::string_view name : {kAll, group, rule->id}) {
      if (llvm::is_contained(enable, name)) enabled.emplace(rule->id);
      if (llvm::is_contained(disable, name)) enabled.erase(std::string(rule->id));
    }
  }
}

std::set<std::string> defaultRules(RuleTable rules) {
  std::set<std::string> ids;
  for (const Rule* rule : rules) {
    if (rule->group == RuleGroup::Default) ids.emplace(rule->id);
  }
  return ids;
}

Severity failingSeverity(std::string_view text) {
  if (text != "error" && text != "warning")
    throw InputError("a run can fail on 'error' or 'warning', not on '{}'", text);
  return text == "error" ? Severity::Error : Severity::Warning;
}

}  // namespace smemlint::cli
