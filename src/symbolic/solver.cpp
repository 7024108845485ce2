#include "smemlint/symbolic/solver.h"

#include "model_search.h"
#include "smemlint/ir/limits.h"
#include "solver_session.h"

namespace smemlint::symbolic {
namespace {

constexpr std::uint64_t kStepsPerNode = 500;

SolverResult decide(const Query& query) {
  return SolverSession::solve(query, [](SolverSession& session) {
    return SolverResult{session.check(z3::expr_vector(session.solver().ctx()))};
  });
}

template <auto kSolve>
SolverResult ask(Query query, Memo& answers, ProofBudget& budget) {
  query.steps = std::min(budget.limit() / 2, limits::kSolverSteps);
  budget.spend(kStepsPerNode * query.nodes.size());
  SolverResult answer = answers.call<kSolve>(query);
  budget.spend(answer.steps);
  return answer;
}

}  // namespace

Satisfiability checkSat(const Terms& terms, llvm::ArrayRef<Term> conditions, Memo& answers,
                        ProofBudget& budget) {
  return ask<decide>(Query::of(terms, conditions), answers, budget).verdict;
}

SolverResult findModel(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
                       llvm::ArrayRef<Preference> preferences, Memo& answers, ProofBudget& budget) {
  return ask<searchModel>(Query::of(terms, conditions, wanted, preferences), answers, budget);
}

}  // namespace smemlint::symbolic
