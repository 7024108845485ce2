#pragma once

#include <llvm/ADT/MapVector.h>
#include <z3++.h>

#include "query.h"

namespace smemlint::symbolic {

/// One Z3 solver that holds the conditions of a query, in linear integer arithmetic. Other operations are
/// functions of which only the range is known.
class SolverSession {
 public:
  /// Gives a query to `use` in a fresh context, since earlier queries would affect the search. Tries a second
  /// arithmetic solver if the first does not decide.
  static SolverResult solve(const Query& query, llvm::function_ref<SolverResult(SolverSession&)> use);

  z3::expr condition(Term term);
  z3::expr number(Term term);
  z3::expr literal(std::int64_t value) { return z3_.int_val(value); }
  z3::expr within(const z3::expr& value, Range range);

  /// Undecided once the session has used up its resources.
  Satisfiability check(const z3::expr_vector& assumptions);
  z3::solver& solver() { return solver_; }

  /// The terms so far for which the solver has only a function.
  [[nodiscard]] const std::vector<Term>& inexact() const { return inexact_; }
  /// Tells the solver what an inexact term is if its operand at `position` has `value`. False if that is not
  /// linear either.
  bool defineWhere(Term term, unsigned position, std::int64_t value);

 private:
  /// Values of Z3's `arith.solver`. Simplex is usually several times faster; Lra handles remainders better.
  enum class Arithmetic : std::uint8_t { Simplex = 2, Lra = 6 };

  SolverSession(Query query, Arithmetic arithmetic, unsigned resources);

  [[nodiscard]] std::uint64_t resourcesUsed() const;
  z3::expr power(unsigned bits);
  z3::expr bit(const z3::expr& value, unsigned position);
  [[nodiscard]] bool isSmall(Term term) const;
  z3::expr translated(Term term);
  z3::expr translate(Term term);
  std::optional<z3::expr> exactly(const Node& node);
  z3::expr wrapped(ir::Type type, const z3::expr& value);
  z3::expr uninterpreted(const Node& node, const z3::expr& a, const z3::expr& b);
  std::optional<z3::expr> arithmetic(const Node& node, const z3::expr& a, const z3::expr& b);
  z3::expr equality(const Node& node, const z3::expr& a, const z3::expr& b);
  z3::expr overBits(Term small, llvm::function_ref<z3::expr(unsigned)> part);
  std::optional<z3::expr> product(const Node& node, const z3::expr& a, const z3::expr& b);
  std::optional<z3::expr> commonBits(const Node& node, const z3::expr& a, const z3::expr& b);
  z3::expr masked(const z3::expr& value, std::uint64_t mask);

  Query terms_;
  unsigned resources_;
  z3::context z3_;
  z3::solver solver_;
  llvm::MapVector<Term, z3::expr> done_;  ///< Ordered, since Z3's search depends on destruction order.
  std::vector<Term> inexact_;
};

}  // namespace smemlint::symbolic
