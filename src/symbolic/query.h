#pragma once

#include "smemlint/symbolic/solver.h"

namespace smemlint::symbolic {

/// A question for the solver. It has a renumbered copy of its terms, and so serves as the key of its answer.
struct Query {
  static Query of(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted = {},
                  llvm::ArrayRef<Preference> preferences = {});

  const Node& operator[](Term term) const { return nodes[term]; }
  [[nodiscard]] std::optional<std::int64_t> constantOf(Term term) const {
    return nodes[term].range.isPoint() ? std::optional(nodes[term].range.low) : std::nullopt;
  }
  [[nodiscard]] bool isInteger(const Node& node) const {
    return isArithmetic(node.op) && node.op != ir::Op::Math && !isFloat(node.type) &&
           !isFloat(nodes[node.args[0]].type);
  }

  std::vector<Node> nodes;
  std::vector<Term> conditions;
  std::vector<Term> wanted;
  std::vector<Preference> preferences;
  std::uint64_t steps = 0;  ///< The most that an answer may cost.
};

}  // namespace smemlint::symbolic
