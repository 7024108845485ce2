#include "model_search.h"

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"
#include "solver_session.h"

namespace smemlint::symbolic {
namespace {

/// How far a size may stray from its usual value, step by step.
constexpr std::array<std::int64_t, 3> kFactors{2, 4, 16};

/// The true values of a query's terms, given those of its symbols and loads.
class Evaluation {
 public:
  Evaluation(const Query& query, std::function<std::int64_t(Term)> unknown)
      : query_(query), unknown_(std::move(unknown)), values_(query.nodes.size()) {}

  std::int64_t operator()(Term term) {
    if (term == kNoTerm) return 0;
    if (!values_[term]) values_[term] = compute(term);
    return *values_[term];
  }

  bool meetsConditions() {
    return llvm::all_of(query_.conditions, [&](Term condition) { return (*this)(condition) != 0; });
  }

  SolverResult result() {
    SolverResult model{Satisfiability::Possible};
    for (const Term term : query_.wanted) model.values.push_back((*this)(term));
    return model;
  }

 private:
  std::int64_t compute(Term term) {
    const Node& node = query_[term];
    const auto [a, b, c] = node.args;
    if (node.kind == Node::Kind::Constant) return node.range.low;
    if (c != kNoTerm) return (*this)((*this)(a) != 0 ? b : c);
    if (node.kind == Node::Kind::Symbol || !isArithmetic(node.op)) return unknown_(term);
    return ir::evaluate({.op = node.op, .type = node.type, .mode = node.mode}, query_[a].type, (*this)(a),
                        (*this)(b), 0);
  }

  const Query& query_;
  std::function<std::int64_t(Term)> unknown_;
  std::vector<std::optional<std::int64_t>> values_;
};

/// The ranges in which a term should lie, best first.
std::vector<Range> rangesFor(const Node& node, std::optional<std::int64_t> usual) {
  std::vector<Range> ranges;
  const auto add = [&](std::int64_t low, std::int64_t high) {
    if (Range part = node.range; part.clip(low, high) && !llvm::is_contained(ranges, part))
      ranges.push_back(part);
  };
  if (usual) add(*usual, *usual);
  if (!node.isNumber()) return ranges;
  const bool isSize = sizeOf(node.type) > 1 && usual.value_or(1) > 0;
  const std::int64_t largest = std::max(usual.value_or(0), limits::kLargestSolvedInput);
  for (const std::int64_t factor : kFactors) {
    if (!isSize || !usual) break;
    // The solver would pick the edge of a range, and so leave little work. Try round values first.
    const std::int64_t more = std::min(*usual, largest / factor) * factor;
    const std::int64_t less = std::max<std::int64_t>(*usual / factor, 1);
    add(more, more);
    add(less, less);
    if (factor != kFactors.front()) add(less, more);
  }
  if (isSize) add(1, largest);
  add(0, largest);
  return ranges;
}

/// Gives up preferences, one range at a time, until the conditions can hold. Where the model then gets a
/// product or the like wrong, tells the solver the truth about those operands and goes on.
class ModelSearch {
 public:
  ModelSearch(const Query& query, SolverSession& session) : query_(query), session_(session) {
    for (const auto& [term, usual] : query.preferences)
      wishes_.push_back({term, rangesFor(query[term], usual)});
    for (const Term term : query.wanted) session.number(term);
  }

  SolverResult run() {
    SolverResult latest;
    for (unsigned round = 0; round <= limits::kModelRefinements; ++round) {
      if (const Satisfiability verdict = check(); verdict != Satisfiability::Possible)
        return round == 0 || verdict == Satisfiability::Impossible ? SolverResult{verdict} : latest;
      const z3::model model = session_.solver().get_model();
      const auto inModel = [&](Term term) {
        std::int64_t value = 0;
        model.eval(session_.number(term), true).is_numeral_i64(value);
        return value;
      };
      Evaluation truth(query_, inModel);
      latest = truth.result();
      if (truth.meetsConditions()) break;
      bool hasLearnt = false;
      for (const Term term : std::vector(session_.inexact())) {
        if (truth(term) == inModel(term)) continue;
        correct(term, truth);
        hasLearnt = true;
      }
      if (!hasLearnt) break;
    }
    return latest;
  }

 private:
  struct Wish {
    Term term;
    std::vector<Range> ranges;
    std::size_t firmness = 0;  ///< Grows with each range that is given up.
  };

  Satisfiability check() {
    while (true) {
      z3::expr_vector assumptions(session_.solver().ctx());
      std::multimap<unsigned, Wish*> wishesBehind;
      for (Wish& wish : wishes_) {
        if (wish.ranges.empty()) continue;
        assumptions.push_back(session_.within(session_.number(wish.term), wish.ranges.front()));
        wishesBehind.emplace(assumptions.back().id(), &wish);
      }
      const Satisfiability verdict = session_.check(assumptions);
      if (verdict != Satisfiability::Impossible) return verdict;
      // Of the wishes that clash, the least firm gives way, and of those the latest.
      Wish* loser = nullptr;
      for (const z3::expr& assumption : session_.solver().unsat_core()) {
        Wish* wish = wishesBehind.find(assumption.id())->second;
        if (loser == nullptr || std::pair(wish->firmness, loser) < std::pair(loser->firmness, wish))
          loser = wish;
      }
      if (loser == nullptr) return verdict;
      loser->ranges.erase(loser->ranges.begin());
      ++loser->firmness;
    }
  }

  void correct(Term term, Evaluation& truth) {
    const Node& node = query_[term];
    const auto [left, right, none] = node.args;
    if (right != kNoTerm && session_.defineWhere(term, 1, truth(right))) {
      if (has(node.op, ir::kCommutes)) session_.defineWhere(term, 0, truth(left));
      if (node.op == ir::Op::Mul && !node.wraps) addTangentPlane(term, truth(left), truth(right));
      // Keep that operand while other inputs can give way, so that the next model uses the definition.
      wishes_.push_back({right, {Range::point(truth(right))}, 3 * kFactors.size()});
      return;
    }
    const auto isTrue = [&](Term some) { return session_.number(some) == session_.literal(truth(some)); };
    session_.solver().add(
        z3::implies(right != kNoTerm ? isTrue(left) && isTrue(right) : isTrue(left), isTrue(term)));
  }

  /// Bounds a product all around the point (a, b), since the sign of (x - a) * (y - b) is known.
  void addTangentPlane(Term product, std::int64_t a, std::int64_t b) {
    const z3::expr x = session_.number(query_[product].args[0]) - session_.literal(a);
    const z3::expr y = session_.number(query_[product].args[1]) - session_.literal(b);
    const z3::expr excess = session_.number(product) - session_.literal(a) * session_.literal(b) -
                            x * session_.literal(b) - y * session_.literal(a);
    session_.solver().add(z3::ite((x >= 0) == (y >= 0), excess >= 0, excess <= 0));
  }

  const Query& query_;
  SolverSession& session_;
  std::vector<Wish> wishes_;
};

}  // namespace

SolverResult searchModel(const Query& query) {
  std::map<Term, std::int64_t> usual;
  for (const auto& [term, value] : query.preferences) {
    if (value) usual[term] = *value;
  }
  bool isComplete = true;
  Evaluation ordinary(query, [&](Term term) {
    isComplete &= usual.contains(term);
    return isComplete ? usual.at(term) : 0;
  });
  if (const SolverResult model = ordinary.result(); ordinary.meetsConditions() && isComplete) return model;
  return SolverSession::solve(query,
                              [&](SolverSession& session) { return ModelSearch(query, session).run(); });
}

}  // namespace smemlint::symbolic
