#include "alternatives.h"

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::launch {
namespace {

using namespace symbolic;
using ir::Op;

/// The condition under which a term has each constant value, and under nullopt any other.
using Partition = std::map<std::optional<std::int64_t>, Term>;

/// Finds the constants that terms can be: by the arms of a choice, or by a guard such as `case 64:`.
class Partitioner {
 public:
  /// `roots` are the operands to be split, and last the launch's condition.
  Partitioner(Terms& terms, llvm::ArrayRef<Term> roots)
      : terms_(terms), condition_(roots.back()), tests_(testsOf(terms, roots.back())) {
    for (const Term term : terms.termsUnder(roots)) {
      const Node& node = terms[term];
      if (node.kind != Node::Kind::Apply || !isComparison(node.op)) continue;
      testsBySymbol_.emplace(node.newestSymbol, term);
      const auto value =
          node.op == Op::Eq && terms.isInteger(node) ? terms.constantOf(node.args[1]) : std::nullopt;
      if (value && tests_.contains(term)) guarded_[node.args[0]].insert(*value);
    }
  }

  /// What follows for other tests once a guard fixes a term. A decision diagram does not know that.
  Term implications() {
    Term all = kTrue;
    for (const auto& [term, values] : guarded_) {
      for (const std::int64_t value : values)
        all = terms_.both(all, terms_.select(terms_.equals(term, value), outcomesGiven(term, value), kTrue));
    }
    return all;
  }

  const Partition& of(Term term) {
    if (const auto known = partitions_.find(term); known != partitions_.end()) return known->second;
    Partition partition = compute(term);
    if (partition.size() > limits::kLaunchAlternatives) partition = {{std::nullopt, kTrue}};
    for (auto& [value, condition] : partition) {
      if (value && guarded_.contains(term)) condition = terms_.both(condition, outcomesGiven(term, *value));
    }
    if (const auto open = partition.extract(std::nullopt)) {
      Term rest = open.mapped();
      for (const std::int64_t value :
           guarded_.contains(term) ? guarded_.at(term) : std::set<std::int64_t>()) {
        add(partition, value, terms_.both(rest, terms_.equals(term, value)));
        rest = terms_.without(rest, terms_.equals(term, value));
      }
      add(partition, std::nullopt, rest);
    }
    return partitions_[term] = std::move(partition);
  }

 private:
  using KnownValues = llvm::DenseMap<Term, std::optional<std::int64_t>>;

  [[nodiscard]] bool isWidening(Term term) const {
    const Node& node = terms_[term];
    return node.op == Op::Convert && terms_.isInteger(node) && !node.wraps;
  }

  /// The outcomes of the tests that are decided once `term` has `value`.
  Term outcomesGiven(Term term, std::int64_t value) {
    KnownValues known{{term, value}};
    for (Term wide = term; isWidening(wide); known[wide] = value) wide = terms_[wide].args[0];
    Term outcomes = kTrue;
    for (const auto& [symbol, test] :
         llvm::make_range(testsBySymbol_.equal_range(terms_[term].newestSymbol))) {
      if (const std::optional<std::int64_t> outcome = valueOf(test, known)) {
        const Term holds = terms_.rebuild(terms_[test], terms_[test].args);
        outcomes = terms_.both(outcomes, *outcome != 0 ? holds : terms_.negate(holds));
      }
    }
    return outcomes;
  }

  /// The value of a term, if plain arithmetic on the `known` ones gives it.
  std::optional<std::int64_t> valueOf(Term term, KnownValues& known) const {
    if (term == kNoTerm) return 0;
    if (const auto entry = known.find(term); entry != known.end()) return entry->second;
    const Node& node = terms_[term];
    std::optional<std::int64_t> value = terms_.constantOf(term);
    if (!value && node.kind == Node::Kind::Apply && isArithmetic(node.op) && node.op != Op::Select) {
      const auto a = valueOf(node.args[0], known);
      if (const auto b = a ? valueOf(node.args[1], known) : std::nullopt) value = evaluate(node, *a, *b);
    }
    return known[term] = value;
  }

  [[nodiscard]] std::int64_t evaluate(const Node& node, std::int64_t a, std::int64_t b) const {
    return ir::evaluate({.op = node.op, .type = node.type, .mode = node.mode}, terms_[node.args[0]].type, a,
                        b, 0);
  }

  void add(Partition& partition, std::optional<std::int64_t> value, Term condition) {
    if (condition == kFalse) return;
    Term& known = partition.try_emplace(value, kFalse).first->second;
    known = terms_.either(known, condition);
  }

  /// Whether a term is a constant under no condition.
  bool isOpen(Term term) { return term != kNoTerm && of(term).size() == of(term).count(std::nullopt); }

  Partition compute(Term term) {
    if (const auto constant = terms_.constantOf(term)) return {{constant, kTrue}};
    const Node node = terms_[term];
    Partition result;
    if (node.kind == Node::Kind::Choice) {
      // A flag counts only if host code branches on it.
      const auto isTested = [&](Term test) { return tests_.contains(test); };
      if (llvm::all_of(testsOf(terms_, term), isTested)) return {{1, term}, {0, terms_.negate(term)}};
    } else if (node.op == Op::Select) {
      // The launch's condition often leaves one arm, as when the same tests pick the kernel.
      if (terms_.without(condition_, node.args[0]) == kFalse) return of(node.args[1]);
      if (terms_.both(condition_, node.args[0]) == kFalse) return of(node.args[2]);
      if (isOpen(node.args[1]) && isOpen(node.args[2])) return {{std::nullopt, kTrue}};
      for (const auto& [value, condition] : of(node.args[1]))
        add(result, value, terms_.both(node.args[0], condition));
      for (const auto& [value, condition] : of(node.args[2]))
        add(result, value, terms_.without(condition, node.args[0]));
      return result;
    } else if (node.kind == Node::Kind::Apply && isArithmetic(node.op) && !isOpen(node.args[0]) &&
               !isOpen(node.args[1])) {
      for (const auto& [a, first] : of(node.args[0])) {
        for (const auto& [b, second] :
             node.args[1] != kNoTerm && a ? of(node.args[1]) : Partition{{0, kTrue}})
          add(result, a && b ? std::optional(evaluate(node, *a, *b)) : std::nullopt,
              terms_.both(first, second));
      }
      return result;
    }
    return {{std::nullopt, kTrue}};
  }

  Terms& terms_;
  Term condition_;
  std::set<Term> tests_;                            ///< Those of the launch's condition.
  std::multimap<Term, Term> testsBySymbol_;         ///< All tests, by their newest symbol.
  std::map<Term, std::set<std::int64_t>> guarded_;  ///< The constants that a guard compares each term with.
  std::map<Term, Partition> partitions_;
};

}  // namespace

std::set<Term> testsOf(const Terms& terms, Term condition) {
  std::set<Term> tests;
  llvm::DenseSet<Term> seen{kFalse, kTrue};
  for (std::vector<Term> pending{condition}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    const auto [test, then, otherwise] = terms[next].args;
    tests.insert(test);
    pending.insert(pending.end(), {then, otherwise});
  }
  return tests;
}

std::vector<Term> symbolsUnder(const Terms& terms, llvm::ArrayRef<Term> roots) {
  std::vector<Term> found = terms.termsUnder(roots);
  std::erase_if(found, [&](Term term) { return terms[term].kind != Node::Kind::Symbol; });
  return found;
}

Term partBearingOn(Terms& terms, Term condition, llvm::ArrayRef<Term> operands) {
  std::map<Term, std::vector<Term>> pending;
  for (const Term test : testsOf(terms, condition)) pending[test] = symbolsUnder(terms, test);
  llvm::DenseSet<Term> symbols(llvm::from_range, symbolsUnder(terms, operands));
  llvm::DenseSet<Term> kept;
  const auto keepIfRelated = [&](const auto& entry) {
    if (llvm::none_of(entry.second, [&](Term symbol) { return symbols.contains(symbol); })) return false;
    symbols.insert_range(entry.second);
    return kept.insert(entry.first).second;
  };
  while (std::erase_if(pending, keepIfRelated) != 0) {
  }
  return terms.project(condition, kept);
}

std::vector<LaunchAlternative> splitByConstants(Terms& terms, const LaunchTerms& launch,
                                                llvm::ArrayRef<unsigned> positions) {
  std::vector<LaunchAlternative> alternatives{{.terms = launch}};
  for (const unsigned position : positions) {
    if (const auto constant = terms.constantOf(launch.operands.at(position)))
      alternatives.front().constants[position] = *constant;
  }
  try {
    std::vector<Term> roots;
    for (const unsigned position : positions) roots.push_back(launch.operands.at(position));
    // Guards on other inputs can neither fix an operand nor rule out one of its values.
    alternatives.front().terms.condition = roots.emplace_back(partBearingOn(terms, launch.condition, roots));
    Partitioner partitioner(terms, roots);
    const Term implied = partitioner.implications();
    for (const unsigned position : positions) {
      std::vector<LaunchAlternative> finer;
      for (const LaunchAlternative& alternative : alternatives) {
        for (const auto& [value, when] : partitioner.of(launch.operands.at(position))) {
          const Term condition = terms.both(alternative.terms.condition, when);
          if (terms.both(condition, implied) == kFalse) continue;
          finer.push_back(alternative);
          finer.back().terms.condition = condition;
          if (value) finer.back().constants[position] = *value;
        }
      }
      if (finer.size() <= limits::kLaunchAlternatives) alternatives = std::move(finer);
    }
  } catch (const ProofDeclined&) {
    // Out of steps: the remaining operands stay open, which covers more launches and not fewer.
    return alternatives;
  }
  return alternatives;
}

}  // namespace smemlint::launch
