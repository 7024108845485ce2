#include "smemlint/explore/symbolic_run.h"

#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::explore {

using namespace symbolic;
using ir::Op;

SymbolicRun::SymbolicRun(const ProofSlice& slice, const LaunchCase& launch,
                         SymbolicExecutor::StrideHandling scaling, Memo& answers, ProofBudget& budget)
    : slice_(slice),
      launch_(launch),
      answers_(answers),
      budget_(budget),
      terms_(launch.block.volume(), budget),
      lanes_(terms_, budget),
      executor_(slice, launch, scaling, terms_, lanes_, budget),
      obligations_(executor_.trace()) {}

std::optional<Counterexample> SymbolicRun::solve(std::vector<Term> conditions,
                                                 std::optional<std::int64_t> usualSize) {
  if (conditions.empty()) return std::nullopt;
  const std::vector<Term> used = terms_.termsUnder(conditions);
  const auto matters = [&](Term term) {
    const Node& node = terms_[term];
    return node.isNumber() && !node.range.isPoint() && std::ranges::binary_search(used, node.newestSymbol);
  };
  Counterexample found{.operands = launch_.operands()};
  std::vector<Term> wanted;
  std::vector<std::int64_t*> results;
  const auto ask = [&](Term term, std::int64_t& result) {
    wanted.push_back(term);
    results.push_back(&result);
  };
  std::vector<Term> sizes = executor_.launch().symbols;
  for (unsigned axis = 0; axis < 3; ++axis) {
    ask(executor_.blockIndex().at(axis), found.blockIndex.at(axis));
    conditions.push_back(terms_.isBetween(wanted.back(), 0, limits::kLargestSolvedInput));
    sizes.push_back(executor_.gridSize().at(axis));
    ask(sizes.back(), found.operands[ir::kGrid + axis]);
  }
  std::map<unsigned, Term> operands = executor_.launch().operands;
  for (const auto [index, term] : llvm::enumerate(executor_.parameters())) {
    if (term != kNoTerm) operands.emplace(ir::kFirstArgument + index, term);
  }
  for (const auto& [position, term] : operands) {
    if (position >= ir::kDynamicBytes && matters(term)) ask(term, found.operands[position]);
  }
  for (const auto& [pc, term] : obligations_.inputs) {
    if (const auto constant = terms_.constantOf(term); constant && terms_[term].isNumber())
      found.inputs[pc] = *constant;
    if (!matters(term) || found.inputs.contains(pc)) continue;
    ask(term, found.inputs[pc]);
    if (!launch_.spec || slice_.code[pc].op != Op::Param) sizes.push_back(term);
  }
  std::erase_if(sizes, std::not_fn(matters));
  std::vector<Preference> preferences;
  for (const Term size : sizes) {
    conditions.push_back(terms_.isBetween(size, -limits::kLargestSolvedInput, limits::kLargestSolvedInput));
    preferences.push_back({size, sizeOf(terms_[size].type) > 1 ? usualSize : std::nullopt});
    wanted.push_back(size);
  }
  const SolverResult model = findModel(terms_, conditions, wanted, preferences, answers_, budget_);
  if (model.verdict != Satisfiability::Possible) return std::nullopt;
  for (const auto [result, value] : llvm::zip(results, model.values)) *result = value;
  for (const auto [size, value] : llvm::zip(sizes, llvm::drop_begin(model.values, results.size())))
    found.isDegenerate |= value < (sizeOf(terms_[size].type) > 1 ? 1 : 0);
  return found;
}

}  // namespace smemlint::explore
