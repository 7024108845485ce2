#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <array>
#include <deque>
#include <functional>
#include <optional>

#include "smemlint/symbolic/budget.h"
#include "smemlint/symbolic/range.h"

namespace smemlint::symbolic {

/// A hash-consed symbolic value of one arbitrary thread.
using Term = std::uint32_t;
inline constexpr Term kFalse = 0;
inline constexpr Term kTrue = 1;
inline constexpr Term kRank = 2;  ///< The thread's linear index in its block.
inline constexpr Term kNoTerm = UINT32_MAX - 2;

enum Dependence : std::uint8_t {
  kOnRank = 1,
  kOnUniform = 2,  ///< A symbol with one value for the whole block.
  kOnPrivate = 4,  ///< A symbol with a value for each thread.
};

/// Node::mode of a Load from global memory.
inline constexpr std::uint8_t kFromGlobal = 1;

struct Node {
  /// Every condition is a constant or a Choice: a node of an ordered binary decision diagram over
  /// comparisons. So path conditions cancel out where paths rejoin.
  enum class Kind : std::uint8_t { Constant, Symbol, Apply, Choice };

  Kind kind = Kind::Constant;
  ir::Op op = ir::Op::Copy;        ///< Load and Unknown are uninterpreted functions.
  ir::Type type = ir::Type::Bool;  ///< The result type, or a comparison's operand type.
  std::uint8_t mode = 0;
  std::array<Term, 3> args{kNoTerm, kNoTerm, kNoTerm};
  std::uint8_t dependence = 0;
  bool wraps = false;
  std::uint32_t depth = 0;
  Term newestSymbol = 0;
  Range range;
};

class Terms {
 public:
  Terms(unsigned threads, ProofBudget& budget);

  const Node& operator[](Term term) const { return nodes_[term]; }
  /// The number that the next new term gets, which separates older symbols from newer ones.
  [[nodiscard]] Term mark() const { return static_cast<Term>(nodes_.size()); }
  [[nodiscard]] unsigned threads() const { return static_cast<unsigned>(nodes_[kRank].range.high) + 1; }
  [[nodiscard]] bool isUniform(Term term) const { return (nodes_[term].dependence & ~kOnUniform) == 0; }
  [[nodiscard]] std::optional<std::int64_t> constantOf(Term term) const;
  /// True for integer arithmetic, which ranges and the solver can interpret.
  [[nodiscard]] bool isInteger(const Node& node) const;

  Term constant(ir::Type type, std::int64_t bits);
  Term symbol(ir::Type type, Dependence dependence, std::optional<Range> range = std::nullopt);
  Term apply(ir::Op op, ir::Type type, Term a, Term b = kNoTerm, std::uint8_t mode = 0);
  Term convert(ir::Type type, Term term) { return apply(ir::Op::Convert, type, term); }
  Term select(Term condition, Term then, Term otherwise);
  /// Records that a term lies in [low, high] whenever the preconditions hold.
  void narrow(Term term, std::int64_t low, std::int64_t high);

  Term negate(Term a) { return choose(a, kFalse, kTrue); }
  Term both(Term a, Term b) { return choose(a, b, kFalse); }
  Term either(Term a, Term b) { return choose(a, kTrue, b); }
  Term without(Term a, Term b) { return choose(b, kFalse, a); }
  /// A usually simpler condition that equals `condition` wherever `context` holds.
  Term simplifyUnder(Term condition, Term context);
  /// A condition implied by `condition` that is the same for all threads: drops its per-thread tests.
  Term uniformPart(Term condition);

 private:
  using Key = std::tuple<std::uint32_t, Term, Term, Term>;

  Term add(Node node);
  Term intern(Node node);
  Term application(ir::Op op, ir::Type type, Term a, Term b, std::uint8_t mode);
  std::optional<Term> reduce(ir::Op op, ir::Type type, Term a, Term b, std::uint8_t mode);
  std::optional<Term> withConstant(ir::Op op, ir::Type type, Term a, Term b);
  std::optional<Term> logical(ir::Op op, ir::Type type, Term a, Term b);
  Term choice(Term test, Term then, Term otherwise);
  Term choose(Term condition, Term then, Term otherwise);
  [[nodiscard]] Term topTest(Term condition) const;
  [[nodiscard]] Term cofactor(Term condition, Term test, bool outcome) const;

  ProofBudget& budget_;
  std::deque<Node> nodes_;
  llvm::DenseMap<Key, Term> interned_;
  llvm::DenseMap<std::pair<unsigned, std::int64_t>, Term> constants_;
  llvm::DenseMap<std::tuple<Term, Term, Term>, Term> chosen_;
  llvm::DenseMap<std::pair<Term, Term>, Term> simplified_;
  llvm::DenseMap<Term, Term> uniformParts_;
};

class Substitution {
 public:
  /// `replace` is asked once about each symbol that is numbered `since` or higher.
  Substitution(Terms& terms, Term since, std::function<Term(Term)> replace)
      : terms_(terms), since_(since), replace_(std::move(replace)) {}

  Term operator()(Term term);

 private:
  Terms& terms_;
  Term since_;
  std::function<Term(Term)> replace_;
  llvm::DenseMap<Term, Term> done_;
};

}  // namespace smemlint::symbolic
