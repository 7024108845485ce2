#include "smemlint/symbolic/launch_case.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::symbolic {

LaunchSpec LaunchSpec::of(const Terms& terms, const LaunchTerms& original) {
  std::vector<Term> roots{original.condition};
  llvm::append_range(roots, llvm::make_second_range(original.operands));
  const std::vector<Term> used = terms.termsUnder(roots);
  const auto renumbered = [&](Term term) {
    return term == kNoTerm ? term : static_cast<Term>(llvm::lower_bound(used, term) - used.begin());
  };
  LaunchSpec spec{.launch = {renumbered(original.condition)}};
  for (const auto& [position, term] : original.operands) spec.launch.operands[position] = renumbered(term);
  for (const Term term : used) {
    Node& node = spec.nodes.emplace_back(terms[term]);
    node.newestSymbol = 0;
    std::ranges::transform(node.args, node.args.begin(), renumbered);
  }
  return spec;
}

std::optional<AssumedLaunch> assumeLaunch(Terms& terms, const LaunchSpec& spec, const OperandValues& fixed) {
  // One guard may bound what another one compares with, so each pass builds on the ranges of the last.
  constexpr unsigned kPasses = 3;
  AssumedLaunch assumed;
  std::vector<Term> copies(spec.nodes.size());
  for (unsigned pass = 0; pass < kPasses; ++pass) {
    for (const auto [node, copy] : llvm::zip(spec.nodes, copies)) {
      if (node.kind == Node::Kind::Constant) {
        copy = terms.constant(node.type, node.range.low);
      } else if (node.kind != Node::Kind::Symbol) {
        std::array<Term, 3> args = node.args;
        for (Term& arg : args) arg = arg == kNoTerm ? arg : copies[arg];
        copy = terms.rebuild(node, args);
      } else if (pass == 0) {
        assumed.symbols.push_back(copy = terms.symbol(node.type, kOnUniform, node.range));
      }
    }
    std::vector<Term> conditions{copies[spec.launch.condition]};
    for (const auto& [position, term] : spec.launch.operands) {
      assumed.operands[position] = copies[term];
      if (fixed.contains(position)) conditions.push_back(terms.equals(copies[term], fixed.at(position)));
    }
    for (const Term condition : conditions) {
      if (!terms.assume(condition, terms.mark())) return std::nullopt;
      if (pass == 0) assumed.assumptions.push_back(condition);
    }
  }
  return assumed;
}

OperandValues LaunchCase::operands() const {
  OperandValues values;
  for (unsigned axis = 0; axis < 3; ++axis) {
    values[ir::kBlock + axis] = block[axis];
    if (grid) values[ir::kGrid + axis] = (*grid)[axis];
  }
  if (dynamicBytes) values[ir::kDynamicBytes] = *dynamicBytes;
  for (const auto& [index, value] : arguments) values[ir::kFirstArgument + index] = value;
  return values;
}

}  // namespace smemlint::symbolic
