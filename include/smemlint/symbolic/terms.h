#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>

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
  bool narrowed = false;  ///< `range` rests on an assumption about this very node.
  bool onData = false;    ///< The value depends on the contents of memory.
  std::uint32_t depth = 0;
  Term newestSymbol = 0;
  Range range;

  [[nodiscard]] bool isNumber() const { return !isFloat(type) && type != ir::Type::Ptr; }
  auto operator<=>(const Node&) const = default;
};

/// A comparison and its outcome.
struct Literal {
  Term test = kNoTerm;
  bool holds = true;

  auto operator<=>(const Literal&) const = default;
};

/// An interval in which a term lies.
struct TermInterval {
  Term term = kNoTerm;
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
};

class Terms {
 public:
  Terms(unsigned threads, ProofBudget& budget);
  /// A copy that spends another budget.
  Terms(const Terms& other, ProofBudget& budget);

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
  /// A symbol for a value that comes from memory or from other threads.
  Term dataSymbol(ir::Type type, Dependence dependence);
  /// A new symbol with the type, range and origin of `symbol`.
  Term symbolLike(Node symbol, Dependence dependence);
  Term apply(ir::Op op, ir::Type type, Term a, Term b = kNoTerm, std::uint8_t mode = 0);
  Term convert(ir::Type type, Term term) { return apply(ir::Op::Convert, type, term); }
  Term select(Term condition, Term then, Term otherwise);
  /// Applies the operation of a node to other operands. The test of a Choice may be a bare comparison.
  Term rebuild(Node node, std::array<Term, 3> args);
  Term equals(Term term, std::int64_t value);
  /// The condition that `term`, read as a 64-bit number, lies in [low, high].
  Term isBetween(Term term, std::int64_t low, std::int64_t high);
  /// `roots` and all terms under them, oldest first.
  [[nodiscard]] std::vector<Term> termsUnder(llvm::ArrayRef<Term> roots) const;

  /// Narrows the ranges of the uniform terms over symbols older than `before`, given that `condition` holds
  /// from now on. Returns false if it cannot hold.
  [[nodiscard]] bool assume(Term condition, Term before);
  /// The outcomes of comparisons that follow from `condition`, oldest first.
  const std::vector<Literal>& literalsOf(Term condition);
  /// What a literal says of its operands, whose ranges are `left` and `right`.
  [[nodiscard]] llvm::SmallVector<TermInterval, 2> consequences(Literal literal, Range left,
                                                                Range right) const;

  Term negate(Term a) { return choose(a, kFalse, kTrue); }
  Term both(Term a, Term b) { return choose(a, b, kFalse); }
  Term either(Term a, Term b) { return choose(a, kTrue, b); }
  Term without(Term a, Term b) { return choose(b, kFalse, a); }
  /// A usually simpler condition that equals `condition` wherever `context` holds.
  Term simplifyUnder(Term condition, Term context);
  /// A condition implied by `condition` that has only the tests in `kept`.
  Term project(Term condition, const llvm::DenseSet<Term>& kept);
  /// A condition implied by `condition` that is the same for all threads: drops its per-thread tests.
  Term uniformPart(Term condition);

 private:
  using Key = std::tuple<std::uint32_t, Term, Term, Term>;

  bool narrow(TermInterval interval);
  Term project(Term condition, llvm::function_ref<bool(Term)> keeps, llvm::DenseMap<Term, Term>& done);
  Term add(Node node);
  Term findOrAdd(auto& table, const auto& key, const Node& node);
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
  std::unordered_map<Term, std::vector<Literal>> literals_;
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
