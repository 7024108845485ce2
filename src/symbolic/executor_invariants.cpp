#include <llvm/Support/SaveAndRestore.h>

#include "smemlint/symbolic/executor.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;

/// The longest period detected in a loop variable's values, enough for a ring buffer's stage index.
constexpr std::size_t kMaxPeriod = 4;

}  // namespace

/// Finds how an iteration changes the carried variables, guessing that uniform ones stay uniform. If the
/// guess fails in a loop with shuffles, probes again, since shuffle results relied on it.
SymbolicExecutor::Invariants SymbolicExecutor::findInvariants(Pc start) {
  Invariants invariants;
  for (const std::uint32_t variable : slice_.loop(start).carried) {
    const Term value = now_.state.variables[variable];
    invariants.push_back(
        {.variable = variable, .initial = value, .uniform = value != kNoTerm && terms_.isUniform(value)});
  }
  while (!probeIteration(start, invariants) && slice_.loop(start).hasExchange) {
  }
  return invariants;
}

/// Runs the body once with a symbol in each carried variable. Returns whether the uniform ones stayed so.
bool SymbolicExecutor::probeIteration(Pc start, Invariants& invariants) {
  const Checkpoint before = checkpoint();
  const llvm::SaveAndRestore probing(probing_, true);
  const Term since = terms_.mark();
  std::vector<Term> symbols;
  for (Invariant& invariant : invariants) {
    const Type type = slice_.variables[invariant.variable].type;
    invariant = {.variable = invariant.variable,
                 .initial = invariant.initial,
                 .range = Range::of(type),
                 .uniform = invariant.uniform};
    symbols.push_back(terms_.symbol(type, invariant.uniform ? kOnUniform : kOnPrivate));
    now_.state.variables[invariant.variable] = symbols.back();
  }
  now_.open = {};
  iterate(start);

  bool stayedUniform = true;
  std::vector<Term> next(invariants.size(), kNoTerm);
  for (const auto [invariant, symbol, value] : llvm::zip(invariants, symbols, next)) {
    if (now_.state.guard != kFalse && invariant.initial != kNoTerm)
      value = now_.state.variables[invariant.variable];
    if (invariant.uniform && (value == kNoTerm || !terms_.isUniform(value)))
      invariant.uniform = stayedUniform = false;
    if (value == kNoTerm) continue;
    const Node& node = terms_[value];
    const Range first = terms_[invariant.initial].range;
    invariant.onData = node.onData || terms_[invariant.initial].onData;
    const bool shrinks = node.args[0] == symbol && first.low >= 0 &&
                         (node.op == Op::Shr || node.op == Op::Div) && terms_[node.args[1]].range.low > 0;
    if (!isFloat(node.type))
      invariant.range = shrinks ? Range::between(0, first.high) : join(first, node.range);
    if (!isFloat(node.type) && sizeOf(node.type) >= 4) invariant.step = stepFrom(symbol, value, since);
  }
  findCycles(invariants, symbols, next, since);
  restore(before);
  return stayedUniform;
}

/// The loop-invariant difference `next - symbol`, or kNoTerm.
Term SymbolicExecutor::stepFrom(Term symbol, Term next, Term since) {
  const Type type = terms_[symbol].type;
  if (next == symbol) return terms_.constant(type, 0);
  const Node& node = terms_[next];
  if (node.kind != Node::Kind::Apply || !terms_.isInteger(node) || sizeOf(node.type) != sizeOf(type))
    return kNoTerm;
  if (node.op == Op::Convert) return stepFrom(symbol, node.args[0], since);
  if (node.op != Op::Add && node.op != Op::Sub) return kNoTerm;
  Term rest = node.args[0];
  Term amount = node.args[1];
  if (node.op == Op::Add && terms_[amount].newestSymbol >= since) std::swap(rest, amount);
  const Term step = terms_[amount].newestSymbol < since ? stepFrom(symbol, rest, since) : kNoTerm;
  return step == kNoTerm ? kNoTerm : terms_.apply(node.op, type, step, terms_.convert(type, amount));
}

/// Finds variables that return to their initial values periodically, as toggled or rotated buffers do.
void SymbolicExecutor::findCycles(Invariants& invariants, const std::vector<Term>& symbols,
                                  const std::vector<Term>& next, Term since) {
  for (std::size_t period = 2; period <= kMaxPeriod; ++period) {
    std::map<std::size_t, std::vector<Term>> cycles;
    for (const auto [i, invariant] : llvm::enumerate(invariants)) {
      const bool simple = next[i] != kNoTerm && terms_[next[i]].newestSymbol <= symbols.back();
      if (simple && invariant.step == kNoTerm && invariant.cycle.empty()) cycles[i] = {invariant.initial};
    }
    const auto breaksOut = [&](const auto& entry) {
      const std::vector<Term>& values = entry.second;
      return !lanes_.agree(values.back(), values.front()) ||
             llvm::any_of(values, [&](Term value) { return terms_[value].newestSymbol >= since; });
    };
    do {
      for (std::size_t turn = 0; turn < period; ++turn) {
        Substitution current(terms_, since, [&](Term symbol) {
          const auto known = cycles.find(llvm::find(symbols, symbol) - symbols.begin());
          return known != cycles.end() ? known->second[turn] : symbol;
        });
        for (auto& [i, values] : cycles) {
          values.resize(period + 1, kNoTerm);
          values[turn + 1] = current(next[i]);
        }
      }
    } while (std::erase_if(cycles, breaksOut) != 0);
    for (const auto& [i, values] : cycles) invariants[i].cycle.assign(values.begin(), values.end() - 1);
  }
}

Term SymbolicExecutor::valueIn(const Invariant& invariant, Term iteration) {
  const Type type = slice_.variables[invariant.variable].type;
  if (invariant.step != kNoTerm) {
    // Compute `iteration * step` in 64 bits, since it may overflow the variable's type.
    const Type wide = type == Type::U64 ? type : Type::I64;
    const Term step =
        terms_.convert(wide, terms_.convert(sizeOf(type) == 4 ? Type::I32 : wide, invariant.step));
    return terms_.apply(Op::Add, type, invariant.initial,
                        terms_.apply(Op::Mul, wide, terms_.convert(wide, iteration), step));
  }
  if (invariant.cycle.empty())
    return terms_.symbolLike({.type = type, .onData = invariant.onData, .range = invariant.range},
                             invariant.uniform ? kOnUniform : kOnPrivate);
  const auto number = [&](std::size_t value) {
    return terms_.constant(Type::I32, static_cast<std::int64_t>(value));
  };
  const Term turn = terms_.apply(Op::Rem, Type::I32, iteration, number(invariant.cycle.size()));
  Term value = invariant.cycle.front();
  for (std::size_t i = 1; i < invariant.cycle.size(); ++i)
    value = terms_.select(terms_.apply(Op::Eq, Type::I32, turn, number(i)), invariant.cycle[i], value);
  return value;
}

/// Runs an arbitrary iteration. Retries if a variable taken to be equal in all threads does not stay so.
void SymbolicExecutor::iterateAnywhere(Pc start, Invariants& invariants) {
  const Checkpoint before = checkpoint();
  for (bool inductive = false; !inductive;) {
    const Term iteration = terms_.symbol(Type::I32, kOnUniform, Range::between(0, INT32_MAX));
    for (const Invariant& invariant : invariants)
      now_.state.variables[invariant.variable] = valueIn(invariant, iteration);
    iterate(start);
    inductive = true;
    for (Invariant& invariant : invariants) {
      if (now_.state.guard == kFalse || !invariant.uniform || invariant.step != kNoTerm ||
          !invariant.cycle.empty())
        continue;
      const Term value = now_.state.variables[invariant.variable];
      invariant.uniform = value != kNoTerm && terms_.isUniform(value);
      inductive = inductive && invariant.uniform;
    }
    if (!inductive) restore(before);
  }
}

}  // namespace smemlint::symbolic
