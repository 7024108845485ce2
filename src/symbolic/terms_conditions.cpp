#include <algorithm>

#include "smemlint/symbolic/terms.h"

/// The decision diagrams. The newest comparison stands at the root, so that a branch adds a single node.
namespace smemlint::symbolic {

Term Terms::choice(Term test, Term then, Term otherwise) {
  if (then == otherwise) return then;
  return intern({.kind = Node::Kind::Choice, .args = {test, then, otherwise}, .range = Range::between(0, 1)});
}

Term Terms::topTest(Term condition) const { return condition <= kTrue ? 0 : nodes_[condition].args[0]; }

Term Terms::cofactor(Term condition, Term test, bool outcome) const {
  return topTest(condition) == test ? nodes_[condition].args[outcome ? 1 : 2] : condition;
}

Term Terms::choose(Term condition, Term then, Term otherwise) {
  constexpr std::uint64_t kCost = 50;
  if (then == condition) then = kTrue;
  if (otherwise == condition) otherwise = kFalse;
  if (condition == kTrue || then == otherwise) return then;
  if (condition == kFalse) return otherwise;
  if (then == kTrue && otherwise == kFalse) return condition;
  if (const auto known = chosen_.find({condition, then, otherwise}); known != chosen_.end())
    return known->second;
  budget_.spend(kCost);
  const Term test = std::max({topTest(condition), topTest(then), topTest(otherwise)});
  const auto arm = [&](bool outcome) {
    return choose(cofactor(condition, test, outcome), cofactor(then, test, outcome),
                  cofactor(otherwise, test, outcome));
  };
  const Term holds = arm(true);
  const Term result = choice(test, holds, arm(false));
  return chosen_[{condition, then, otherwise}] = result;
}

Term Terms::simplifyUnder(Term condition, Term context) {
  if (condition <= kTrue || context <= kTrue) return condition;
  if (const auto known = simplified_.find({condition, context}); known != simplified_.end())
    return known->second;
  const Term test = std::max(topTest(condition), topTest(context));
  const Term holds = cofactor(context, test, true);
  const Term fails = cofactor(context, test, false);
  Term result = kNoTerm;
  if (test != topTest(condition)) {
    result = simplifyUnder(condition, either(holds, fails));
  } else if (holds == kFalse || fails == kFalse) {
    result = simplifyUnder(cofactor(condition, test, fails == kFalse), either(holds, fails));
  } else {
    const Term then = simplifyUnder(cofactor(condition, test, true), holds);
    result = choice(test, then, simplifyUnder(cofactor(condition, test, false), fails));
  }
  return simplified_[{condition, context}] = result;
}

Term Terms::uniformPart(Term condition) {
  if (isUniform(condition)) return condition;
  if (const auto known = uniformParts_.find(condition); known != uniformParts_.end()) return known->second;
  const auto [test, then, otherwise] = nodes_[condition].args;
  const Term holds = uniformPart(then);
  const Term fails = uniformPart(otherwise);
  const Term result = isUniform(test) ? choice(test, holds, fails) : either(holds, fails);
  return uniformParts_[condition] = result;
}

}  // namespace smemlint::symbolic
