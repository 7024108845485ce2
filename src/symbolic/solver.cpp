#include "smemlint/symbolic/solver.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <z3++.h>

#include <bit>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;
using z3::expr;

constexpr std::uint64_t kStepsPerResource = 60;
constexpr std::uint64_t kStepsPerNode = 500;
constexpr std::uint64_t kStepsPerQuery = 150'000;
/// Operands below this limit are split into bits, to keep products and masks linear.
constexpr std::int64_t kSmall = 1 << 11;

/// A division is split into cases if its divisor has at most this many values.
constexpr std::uint64_t kFewDivisors = 16;

/// Values of Z3's `arith.solver`. Simplex is usually several times faster; Lra handles remainders better.
enum class Z3ArithmeticSolver : std::uint8_t { Simplex = 2, Lra = 6 };

/// A self-contained, renumbered copy of a query's terms, which serves as the memo key.
struct Query {
  std::vector<Node> nodes;
  std::vector<Term> conditions;
  std::vector<Term> wanted;

  const Node& operator[](Term term) const { return nodes[term]; }
  [[nodiscard]] std::optional<std::int64_t> constantOf(Term term) const {
    return nodes[term].range.isPoint() ? std::optional(nodes[term].range.low) : std::nullopt;
  }
  [[nodiscard]] bool isInteger(const Node& node) const {
    return isArithmetic(node.op) && node.op != Op::Math && !isFloat(node.type) &&
           !isFloat(nodes[node.args[0]].type);
  }
};

Query queryOf(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted) {
  Query query{{terms[kFalse], terms[kTrue]}};
  llvm::DenseMap<Term, Term> numbers{{kFalse, kFalse}, {kTrue, kTrue}, {kNoTerm, kNoTerm}};
  const auto number = [&](Term term) {
    const auto [entry, isNew] = numbers.try_emplace(term, query.nodes.size());
    if (isNew) query.nodes.emplace_back(terms[term]).newestSymbol = 0;
    return entry->second;
  };
  std::ranges::transform(conditions, std::back_inserter(query.conditions), number);
  std::ranges::transform(wanted, std::back_inserter(query.wanted), number);
  for (std::size_t next = 0; next < query.nodes.size(); ++next) {
    auto args = query.nodes[next].args;
    std::ranges::transform(args, args.begin(), number);
    query.nodes[next].args = args;
  }
  return query;
}

class Z3Translator {
 public:
  Z3Translator(const Query& terms, z3::solver& solver) : terms_(terms), solver_(solver), z3_(solver.ctx()) {}

  expr condition(Term term) { return term <= kTrue ? z3_.bool_val(term == kTrue) : translated(term); }

  expr number(Term term) {
    if (const auto constant = terms_.constantOf(term); constant && terms_[term].kind == Node::Kind::Constant)
      return literal(*constant);
    const expr value = translated(term);
    return value.is_bool() ? z3::ite(value, literal(1), literal(0)) : value;
  }

 private:
  expr literal(std::int64_t value) { return z3_.int_val(value); }
  expr power(unsigned bits) {
    return bits < 63 ? literal(std::int64_t{1} << bits) : (power(bits - 32) * power(32)).simplify();
  }
  expr within(const expr& value, Range range) {
    return value >= literal(range.low) && value <= literal(range.high);
  }
  expr bit(const expr& value, unsigned position) { return z3::mod(value / power(position), 2) == 1; }
  [[nodiscard]] bool isSmall(Term term) const { return terms_[term].range.within(0, kSmall - 1); }

  expr translated(Term term) {
    if (const auto* known = done_.find(term); known != done_.end()) return known->second;
    const expr value = translate(term);
    if (terms_[term].narrowed && value.is_int()) solver_.add(within(value, terms_[term].range));
    return done_.try_emplace(term, value).first->second;
  }

  expr translate(Term term) {
    const Node& node = terms_[term];
    if (node.kind == Node::Kind::Symbol) {
      const expr symbol = z3_.constant(z3_.int_symbol(static_cast<int>(done_.size())), z3_.int_sort());
      solver_.add(within(symbol, node.range));
      if (node.range.stride > 1)
        solver_.add(z3::mod(symbol - literal(node.range.low), literal(node.range.stride)) == 0);
      return symbol;
    }
    if (node.args[2] != kNoTerm) {
      const bool logical = node.kind == Node::Kind::Choice;
      const expr test = condition(node.args[0]);
      const expr then = logical ? condition(node.args[1]) : number(node.args[1]);
      return z3::ite(test, then, logical ? condition(node.args[2]) : number(node.args[2]));
    }
    const expr a = number(node.args[0]);
    const expr b = node.args[1] == kNoTerm ? literal(0) : number(node.args[1]);
    if (const auto exact = terms_.isInteger(node) ? arithmetic(node, a, b) : std::nullopt)
      return node.wraps ? wrapped(node.type, *exact) : *exact;
    const expr result = uninterpreted(node, a, b);
    return isComparison(node.op) ? result == 1 : result;
  }

  expr wrapped(Type type, const expr& value) {
    const expr low = literal(Range::of(type).low);
    return z3::ite(within(value, Range::of(type)), value,
                   z3::mod(value - low, power(sizeOf(type) * 8)) + low);
  }

  /// Clamps the function to the node's range rather than asserting the range, which may fail on untaken
  /// paths.
  expr uninterpreted(const Node& node, const expr& a, const expr& b) {
    const std::string name = fmt::format("f{}.{}.{}.{}", ir::mode(node.op), ir::mode(node.type),
                                         ir::mode(terms_[node.args[0]].type), node.mode);
    const expr value = z3_.function(name.c_str(), z3_.int_sort(), z3_.int_sort(), z3_.int_sort())(a, b);
    expr bounded = z3::ite(within(value, node.range), value, literal(node.range.low));
    if (node.op != Op::Rem || !terms_.isInteger(node)) return bounded;
    return z3::ite(a >= 0 && b > 0, z3::ite(a < b, a, z3::ite(value >= 0 && value < b, value, literal(0))),
                   bounded);
  }

  std::optional<expr> arithmetic(const Node& node, const expr& a, const expr& b) {
    const Range left = terms_[node.args[0]].range;
    const Range right = node.args[1] == kNoTerm ? Range{} : terms_[node.args[1]].range;
    const bool plain = isSigned(node.type) || (left.low >= 0 && right.low >= 0);
    const auto less = [&] { return plain ? a < b : z3::ite((a < 0) == (b < 0), a < b, b < 0); };
    const bool shifts = right.isPoint() && right.within(0, sizeOf(node.type) * 8 - 1);
    switch (node.op) {
      case Op::Convert: return a;
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return product(node, a, b);
      case Op::Eq: return equality(node, a, b);
      case Op::Lt: return less();
      case Op::Min: return z3::ite(less(), a, b);
      case Op::Max: return z3::ite(less(), b, a);
      case Op::Shl: return shifts ? std::optional(a * power(right.low)) : std::nullopt;
      case Op::Shr: return shifts && plain ? std::optional(a / power(right.low)) : std::nullopt;
      case Op::Div:
      case Op::Rem: {
        if (!plain || right.low <= 0 || right.steps() >= kFewDivisors) return std::nullopt;
        const auto by = [&](std::int64_t number) {
          const auto of = [&](const expr& value) {
            return node.op == Op::Div ? value / literal(number) : z3::mod(value, literal(number));
          };
          return left.low >= 0 ? of(a) : z3::ite(a >= 0, of(a), -of(-a));
        };
        expr result = by(right.low);
        for (std::int64_t divisor = right.high; divisor > right.low; divisor -= right.stride)
          result = z3::ite(b == literal(divisor), by(divisor), result);
        return result;
      }
      case Op::And:
      case Op::Or:
      case Op::Xor: {
        auto common = commonBits(node, a, b);
        if (!common || node.op == Op::And) return common;
        return a + b - *common * (node.op == Op::Or ? 1 : 2);
      }
      default: return std::nullopt;
    }
  }

  /// Translates `a == b`, and expands the non-linear test `(x & (x - 1)) == 0` into cases.
  expr equality(const Node& node, const expr& a, const expr& b) {
    const Node& masked = terms_[node.args[0]];
    if (masked.kind != Node::Kind::Apply || masked.op != Op::And || terms_.constantOf(node.args[1]) != 0)
      return a == b;
    for (const unsigned side : {0, 1}) {
      const Node& less = terms_[masked.args.at(1 - side)];
      if (less.op != Op::Sub || less.args[0] != masked.args.at(side) || terms_.constantOf(less.args[1]) != 1)
        continue;
      z3::expr_vector cases(z3_);
      for (const std::int64_t value : zeroAndPowersOfTwo(masked.type))
        cases.push_back(number(less.args[0]) == literal(value));
      return z3::mk_or(cases);
    }
    return a == b;
  }

  /// The sum of `part(i)` over the bits that are set in a small term.
  template <typename Part>
  expr overBits(Term small, Part part) {
    expr sum = literal(0);
    for (unsigned i = 0; (terms_[small].range.high >> i) != 0; ++i)
      sum = sum + z3::ite(bit(number(small), i), part(i), literal(0));
    return sum;
  }

  std::optional<expr> product(const Node& node, const expr& a, const expr& b) {
    if (a.is_numeral() || b.is_numeral()) return a * b;
    if (isSmall(node.args[0])) return overBits(node.args[0], [&](unsigned i) { return b * power(i); });
    if (isSmall(node.args[1])) return overBits(node.args[1], [&](unsigned i) { return a * power(i); });
    return std::nullopt;
  }

  std::optional<expr> commonBits(const Node& node, const expr& a, const expr& b) {
    if (const auto mask = terms_.constantOf(node.args[1]))
      return *mask < 0 ? a - masked(a, ~*mask) : masked(a, *mask);
    for (const unsigned side : {0, 1}) {
      if (isSmall(node.args.at(side)))
        return overBits(node.args.at(side),
                        [&](unsigned i) { return z3::ite(bit(side == 0 ? b : a, i), power(i), literal(0)); });
    }
    return std::nullopt;
  }

  expr masked(const expr& value, std::uint64_t mask) {
    expr sum = literal(0);
    while (mask != 0) {
      const unsigned from = std::countr_zero(mask);
      const unsigned to = from + std::countr_one(mask >> from);
      sum = sum + z3::mod(value / power(from), power(to - from)) * power(from);
      mask = mask >> to << to;
    }
    return sum;
  }

  const Query& terms_;
  z3::solver& solver_;
  z3::context& z3_;
  llvm::MapVector<Term, expr> done_;  ///< Ordered, since Z3's search depends on destruction order.
};

std::uint64_t resourcesUsed(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count")
      return statistics.is_uint(i) ? statistics.uint_value(i)
                                   : static_cast<std::uint64_t>(statistics.double_value(i));
  }
  return 0;
}

SolverResult ask(z3::context& z3, Z3ArithmeticSolver arithmetic, const Query& query) {
  SolverResult answer{.steps = kStepsPerQuery};
  try {
    z3::solver solver(z3, z3::solver::simple());
    solver.set("rlimit", limits::kSolverResources);
    solver.set("arith.solver", static_cast<unsigned>(arithmetic));
    // Disable Hermite normal form cuts: they can take seconds that the resource limit does not count.
    solver.set("arith.enable_hnf", false);
    Z3Translator translator(query, solver);
    for (const Term condition : query.conditions) solver.add(translator.condition(condition));
    std::vector<expr> numbers;
    for (const Term term : query.wanted) numbers.push_back(translator.number(term));
    const z3::check_result result = solver.check();
    answer.steps +=
        kStepsPerResource * std::min<std::uint64_t>(resourcesUsed(solver), limits::kSolverResources);
    if (result == z3::unsat) answer.verdict = Satisfiability::Impossible;
    if (result != z3::sat) return answer;

    const z3::model model = solver.get_model();
    for (const expr& number : numbers) model.eval(number, true).is_numeral_i64(answer.values.emplace_back());
    answer.verdict = Satisfiability::Possible;
  } catch (const z3::exception&) {
    // Some Z3 versions throw at the resource limit.
    answer.values.clear();
  }
  return answer;
}

/// Uses a fresh Z3 context for each try, since earlier queries would affect the search.
SolverResult solve(const Query& query) {
  SolverResult answer;
  for (const Z3ArithmeticSolver arithmetic : {Z3ArithmeticSolver::Simplex, Z3ArithmeticSolver::Lra}) {
    if (answer.verdict != Satisfiability::Undecided) break;
    z3::context z3;
    const std::uint64_t spent = answer.steps;
    answer = ask(z3, arithmetic, query);
    answer.steps += spent;
  }
  return answer;
}

bool isNonLinear(const Terms& terms, const Node& node) {
  return node.kind == Node::Kind::Apply &&
         llvm::is_contained({Op::Mul, Op::Div, Op::Rem, Op::Shl, Op::Shr, Op::And, Op::Or, Op::Xor},
                            node.op) &&
         terms.isInteger(node) && !terms.constantOf(node.args[1]);
}

}  // namespace

SolverResult checkSat(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
                      Memo& answers, ProofBudget& budget) {
  const Query query = queryOf(terms, conditions, wanted);
  budget.spend(kStepsPerNode * query.nodes.size());
  SolverResult answer = answers.call<solve>(query);
  budget.spend(answer.steps);
  return answer;
}

SolverResult findModel(Terms& terms, std::vector<Term> conditions, llvm::ArrayRef<Term> wanted, Memo& answers,
                       ProofBudget& budget) {
  std::vector<Term> inexact = terms.termsUnder(conditions);
  std::erase_if(inexact, [&](Term term) { return !isNonLinear(terms, terms[term]); });
  std::vector<Term> asked = wanted;
  for (const Term term : inexact) asked.insert(asked.end(), {term, terms[term].args[0], terms[term].args[1]});
  SolverResult model = checkSat(terms, conditions, asked, answers, budget);
  for (unsigned round = 0; round < limits::kModelRefinements && model.verdict == Satisfiability::Possible;
       ++round) {
    const std::size_t known = conditions.size();
    for (const auto [index, term] : llvm::enumerate(inexact)) {
      const Node node = terms[term];
      const std::int64_t* values = &model.values[wanted.size() + 3 * index];
      if (ir::evaluateBinary(node.op, node.type, values[1], values[2]) == values[0]) continue;
      // With its right operand fixed, the operation is linear.
      const Term fixed = terms.constant(terms[node.args[1]].type, values[2]);
      conditions.push_back(terms.equals(node.args[1], values[2]));
      conditions.push_back(
          terms.apply(Op::Eq, node.type, term, terms.apply(node.op, node.type, node.args[0], fixed)));
    }
    if (conditions.size() == known) break;
    SolverResult better = checkSat(terms, conditions, asked, answers, budget);
    if (better.verdict != Satisfiability::Possible) break;
    model = std::move(better);
  }
  model.values.resize(std::min(model.values.size(), wanted.size()));
  return model;
}

}  // namespace smemlint::symbolic
