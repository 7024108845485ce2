#include "solver_session.h"

#include <fmt/format.h>

#include <bit>

#include "smemlint/ir/limits.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;
using z3::expr;

constexpr std::uint64_t kStepsPerResource = 60;
constexpr std::uint64_t kStepsPerSession = 150'000;
/// Operands below this limit are split into bits, to keep products and masks linear.
constexpr std::int64_t kSmall = 1 << 11;

/// A division is split into cases if its divisor has at most this many values.
constexpr std::uint64_t kFewDivisors = 16;

}  // namespace

SolverResult SolverSession::solve(const Query& query, llvm::function_ref<SolverResult(SolverSession&)> use) {
  SolverResult answer;
  std::uint64_t steps = 0;
  for (const Arithmetic arithmetic : {Arithmetic::Simplex, Arithmetic::Lra}) {
    if (answer.verdict != Satisfiability::Undecided || steps >= query.steps ||
        (arithmetic == Arithmetic::Lra && query.nodes.size() > limits::kRetriedTerms))
      break;
    const std::uint64_t share = std::min(query.steps - steps, limits::kSolverSteps / 2);
    steps += kStepsPerSession;
    try {
      SolverSession session(query, arithmetic, share / kStepsPerResource + 1);
      answer = use(session);
      steps += std::min(kStepsPerResource * session.resourcesUsed(), share);
    } catch (const z3::exception&) {
      // Some Z3 versions throw at the resource limit.
      answer = {};
    }
  }
  answer.steps = steps;
  return answer;
}

SolverSession::SolverSession(Query query, Arithmetic arithmetic, unsigned resources)
    : terms_(std::move(query)), resources_(resources), solver_(z3_, z3::solver::simple()) {
  solver_.set("rlimit", resources_);
  solver_.set("arith.solver", static_cast<unsigned>(arithmetic));
  // Disable Hermite normal form cuts: they can take seconds that the resource limit does not count.
  solver_.set("arith.enable_hnf", false);
  for (const Term term : terms_.conditions) solver_.add(condition(term));
}

Satisfiability SolverSession::check(const z3::expr_vector& assumptions) {
  const z3::check_result result = resourcesUsed() < resources_ ? solver_.check(assumptions) : z3::unknown;
  return result == z3::sat     ? Satisfiability::Possible
         : result == z3::unsat ? Satisfiability::Impossible
                               : Satisfiability::Undecided;
}

std::uint64_t SolverSession::resourcesUsed() const {
  const z3::stats statistics = solver_.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count")
      return statistics.is_uint(i) ? statistics.uint_value(i)
                                   : static_cast<std::uint64_t>(statistics.double_value(i));
  }
  return 0;
}

expr SolverSession::condition(Term term) {
  return term <= kTrue ? z3_.bool_val(term == kTrue) : translated(term);
}

expr SolverSession::number(Term term) {
  if (const auto constant = terms_.constantOf(term); constant && terms_[term].kind == Node::Kind::Constant)
    return literal(*constant);
  const expr value = translated(term);
  return value.is_bool() ? z3::ite(value, literal(1), literal(0)) : value;
}

expr SolverSession::power(unsigned bits) {
  return bits < 63 ? literal(std::int64_t{1} << bits) : (power(bits - 32) * power(32)).simplify();
}

expr SolverSession::within(const expr& value, Range range) {
  return value >= literal(range.low) && value <= literal(range.high);
}

expr SolverSession::bit(const expr& value, unsigned position) {
  return z3::mod(value / power(position), 2) == 1;
}

bool SolverSession::isSmall(Term term) const { return terms_[term].range.within(0, kSmall - 1); }

expr SolverSession::translated(Term term) {
  if (const auto* known = done_.find(term); known != done_.end()) return known->second;
  const expr value = translate(term);
  if (terms_[term].narrowed && value.is_int()) solver_.add(within(value, terms_[term].range));
  return done_.try_emplace(term, value).first->second;
}

expr SolverSession::translate(Term term) {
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
  if (const std::optional<expr> exact = exactly(node)) return *exact;
  const expr a = number(node.args[0]);
  const expr result = uninterpreted(node, a, node.args[1] == kNoTerm ? literal(0) : number(node.args[1]));
  inexact_.push_back(term);
  return isComparison(node.op) ? result == 1 : result;
}

std::optional<expr> SolverSession::exactly(const Node& node) {
  if (!terms_.isInteger(node)) return std::nullopt;
  const expr a = number(node.args[0]);
  const auto exact = arithmetic(node, a, node.args[1] == kNoTerm ? literal(0) : number(node.args[1]));
  return exact && node.wraps ? wrapped(node.type, *exact) : exact;
}

bool SolverSession::defineWhere(Term term, unsigned position, std::int64_t value) {
  Node special = terms_[term];
  const Term operand = std::exchange(special.args.at(position), terms_.nodes.size());
  terms_.nodes.push_back({.type = terms_[operand].type, .range = Range::point(value)});
  const std::optional<expr> exact = exactly(special);
  if (exact) solver_.add(z3::implies(number(operand) == literal(value), number(term) == *exact));
  return exact.has_value();
}

expr SolverSession::wrapped(Type type, const expr& value) {
  const expr low = literal(Range::of(type).low);
  return z3::ite(within(value, Range::of(type)), value, z3::mod(value - low, power(sizeOf(type) * 8)) + low);
}

/// Clamps the function to the node's range rather than asserting the range, which may fail on untaken
/// paths.
expr SolverSession::uninterpreted(const Node& node, const expr& a, const expr& b) {
  const std::string name = fmt::format("f{}.{}.{}.{}", ir::mode(node.op), ir::mode(node.type),
                                       ir::mode(terms_[node.args[0]].type), node.mode);
  const expr value = z3_.function(name.c_str(), z3_.int_sort(), z3_.int_sort(), z3_.int_sort())(a, b);
  expr bounded = z3::ite(within(value, node.range), value, literal(node.range.low));
  if (node.op != Op::Rem || !terms_.isInteger(node)) return bounded;
  return z3::ite(a >= 0 && b > 0, z3::ite(a < b, a, z3::ite(value >= 0 && value < b, value, literal(0))),
                 bounded);
}

std::optional<expr> SolverSession::arithmetic(const Node& node, const expr& a, const expr& b) {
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
expr SolverSession::equality(const Node& node, const expr& a, const expr& b) {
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
expr SolverSession::overBits(Term small, llvm::function_ref<expr(unsigned)> part) {
  expr sum = literal(0);
  for (unsigned i = 0; (terms_[small].range.high >> i) != 0; ++i)
    sum = sum + z3::ite(bit(number(small), i), part(i), literal(0));
  return sum;
}

std::optional<expr> SolverSession::product(const Node& node, const expr& a, const expr& b) {
  if (a.is_numeral() || b.is_numeral()) return a * b;
  if (isSmall(node.args[0])) return overBits(node.args[0], [&](unsigned i) { return b * power(i); });
  if (isSmall(node.args[1])) return overBits(node.args[1], [&](unsigned i) { return a * power(i); });
  return std::nullopt;
}

std::optional<expr> SolverSession::commonBits(const Node& node, const expr& a, const expr& b) {
  if (const auto mask = terms_.constantOf(node.args[1]))
    return *mask < 0 ? a - masked(a, ~*mask) : masked(a, *mask);
  for (const unsigned side : {0, 1}) {
    if (isSmall(node.args.at(side)))
      return overBits(node.args.at(side),
                      [&](unsigned i) { return z3::ite(bit(side == 0 ? b : a, i), power(i), literal(0)); });
  }
  return std::nullopt;
}

expr SolverSession::masked(const expr& value, std::uint64_t mask) {
  expr sum = literal(0);
  while (mask != 0) {
    const unsigned from = std::countr_zero(mask);
    const unsigned to = from + std::countr_one(mask >> from);
    sum = sum + z3::mod(value / power(from), power(to - from)) * power(from);
    mask = mask >> to << to;
  }
  return sum;
}

}  // namespace smemlint::symbolic
