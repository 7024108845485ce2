#include "alternatives.h"
#include "narrowed_launch.h"
#include "smemlint/launch/formula.h"
#include "smemlint/symbolic/solver.h"

/// Finds the inputs of host code under which it makes a launch.
namespace smemlint::launch {
namespace {

using namespace symbolic;
using SymbolValues = std::map<Term, std::int64_t>;

Substitution withValues(Terms& terms, const SymbolValues& values) {
  return {terms, kRank, [&](Term symbol) {
            return values.contains(symbol) ? terms.constant(terms[symbol].type, values.at(symbol)) : symbol;
          }};
}

/// The fewest tests that must turn out otherwise than under `values` for a condition to hold.
class FailedTests {
 public:
  FailedTests(Terms& terms, const SymbolValues& values)
      : terms_(terms), outcomeOf_(withValues(terms, values)) {}

  std::vector<Term> of(Term condition) {
    std::vector<Term> failed;
    while (condition > kTrue) {
      const auto [test, then, otherwise] = terms_[condition].args;
      const bool holds = costIf(condition, true) <= costIf(condition, false);
      if (outcomeOf_(test) != (holds ? kTrue : kFalse)) failed.push_back(test);
      condition = holds ? then : otherwise;
    }
    return failed;
  }

 private:
  static constexpr unsigned kNever = 1U << 30U;

  unsigned cost(Term condition) {
    if (condition <= kTrue) return condition == kTrue ? 0 : kNever;
    if (const auto known = costs_.find(condition); known != costs_.end()) return known->second;
    const unsigned least = std::min(costIf(condition, true), costIf(condition, false));
    return costs_[condition] = least;
  }

  unsigned costIf(Term condition, bool holds) {
    const auto [test, then, otherwise] = terms_[condition].args;
    return cost(holds ? then : otherwise) + (outcomeOf_(test) == (holds ? kFalse : kTrue) ? 1 : 0);
  }

  Terms& terms_;
  Substitution outcomeOf_;
  llvm::DenseMap<Term, unsigned> costs_;
};

struct Solution {
  Satisfiability verdict = Satisfiability::Undecided;
  SymbolValues values;
};

/// Values near the `usual` ones under which `condition` holds.
Solution solveNear(Terms& terms, Term condition, const SymbolValues& usual, Memo& answers,
                   ProofBudget& budget) {
  const std::vector<Term> symbols = symbolsUnder(terms, condition);
  // Narrow ranges spare the solver wrapping conversions, and make more products exact.
  LaunchSpec spec = LaunchSpec::of(terms, {condition});
  for (Node& node : spec.nodes) {
    if (node.kind == Node::Kind::Symbol && node.isNumber())
      node.range.clip(isSigned(node.type) ? INT32_MIN : 0, INT32_MAX);
  }
  const NarrowedLaunch narrowed(spec);
  if (!narrowed.launch) return {Satisfiability::Impossible};
  std::vector<Preference> preferences;
  for (const auto [symbol, copy] : llvm::zip(symbols, narrowed.launch->symbols)) {
    if (usual.contains(symbol)) preferences.push_back({copy, usual.at(symbol)});
  }
  const SolverResult model = findModel(narrowed.terms, narrowed.launch->assumptions, narrowed.launch->symbols,
                                       preferences, answers, budget);
  Solution solution{model.verdict};
  for (const auto [symbol, value] : llvm::zip(symbols, model.values)) solution.values.emplace(symbol, value);
  return solution;
}

/// Like solveNear, but sets free only the symbols of failed tests, and then those that share a test with
/// them. The rest stay constants, which keeps the queries small.
std::optional<SymbolValues> solveLocally(Terms& terms, Term condition, const SymbolValues& usual,
                                         Memo& answers, ProofBudget& budget) {
  SymbolValues fixed = usual;
  for (const Term symbol : symbolsUnder(terms, FailedTests(terms, usual).of(condition))) fixed.erase(symbol);
  for (unsigned round = 0; round < limits::kWidenings; ++round) {
    const Term rest = withValues(terms, fixed)(condition);
    if (terms.termsUnder(rest).size() > limits::kSolvedTerms) break;
    Solution solution = solveNear(terms, rest, usual, answers, budget);
    if (solution.verdict == Satisfiability::Possible) return std::move(solution.values);
    if (solution.verdict == Satisfiability::Undecided) break;
    const SymbolValues before = fixed;
    for (const Term test : testsOf(terms, condition)) {
      const std::vector<Term> symbols = symbolsUnder(terms, test);
      if (llvm::all_of(symbols, [&](Term symbol) { return before.contains(symbol); })) continue;
      for (const Term symbol : symbols) fixed.erase(symbol);
    }
    // With no neighbours left, another path to the launch may need other inputs.
    if (before.empty()) break;
    if (fixed.size() == before.size()) fixed.clear();
  }
  return std::nullopt;
}

}  // namespace

std::optional<InputValues> LaunchFormula::solve(const OperandValues& wanted, const UsualInputs& usual,
                                                Memo& answers, std::uint64_t steps) try {
  if (isTooLargeToSolve_) return std::nullopt;
  ProofBudget solverBudget(steps);
  budget_ = ProofBudget(limits::kNarrowingSteps);
  // A proof allows for memory that changes between two reads, but in a run they are one input.
  std::map<std::uint64_t, Term> symbolWithKey;
  std::map<Term, Term> representatives;
  SymbolValues values;
  for (const auto& [pc, symbol] : inputs_) {
    const auto input = usual.find(pc);
    if (input == usual.end() || representatives.contains(symbol)) continue;
    const Term first = symbolWithKey.try_emplace(input->second.key, symbol).first->second;
    representatives[symbol] = terms_[first].type == terms_[symbol].type ? first : symbol;
    values.emplace(representatives[symbol], input->second.value);
  }
  Substitution asInRun(terms_, kRank, [&](Term symbol) {
    return representatives.contains(symbol) ? representatives.at(symbol) : symbol;
  });
  std::optional<SymbolValues> solution;
  for (const LaunchTerms& launch : launches_) {
    Term made = launch.condition;
    for (const auto& [position, value] : wanted) {
      if (launch.operands.contains(position))
        made = terms_.both(made, terms_.equals(launch.operands.at(position), value));
    }
    if (made != kFalse) solution = solveLocally(terms_, asInRun(made), values, answers, solverBudget);
    if (solution) break;
  }
  if (!solution) return std::nullopt;

  InputValues inputs;
  for (const auto& [pc, symbol] : inputs_) {
    const auto value = solution->find(asInRun(symbol));
    // A pointer keeps the address of its buffer, unless it must be null.
    if (value != solution->end() &&
        (terms_[symbol].isNumber() || (terms_[symbol].type == ir::Type::Ptr && value->second == 0)))
      inputs.emplace(pc, value->second);
  }
  return inputs;
} catch (const ProofDeclined&) {
  isTooLargeToSolve_ = budget_.isSpent();
  return std::nullopt;
}

}  // namespace smemlint::launch
