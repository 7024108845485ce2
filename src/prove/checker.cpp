#include "checker.h"

#include <llvm/ADT/DenseSet.h>

#include <numeric>

#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using ir::Op;
using ir::Type;

/// A block-uniform counter whose value modulo `period` selects a buffer.
struct BufferRotation {
  Term counter = kNoTerm;
  std::int64_t period = 1;
};

void findRotation(const Terms& terms, Term term, llvm::DenseSet<Term>& seen, BufferRotation& rotation) {
  if (term == kNoTerm || (terms[term].dependence & kOnUniform) == 0 || !seen.insert(term).second) return;
  const Node& node = terms[term];
  if (node.op == Op::Load) return;
  for (const Term arg : node.args) findRotation(terms, arg, seen, rotation);
  if ((node.op != Op::Rem && node.op != Op::And) || !terms.isUniform(term)) return;
  const Range operand = terms[node.args[1]].range;
  const Node& counter = terms[node.newestSymbol];
  if (!operand.isPoint() || !operand.within(1, limits::kBufferCases) || counter.type != Type::I32 ||
      counter.range.low < 0)
    return;
  const std::int64_t period = std::lcm(rotation.period, operand.low + (node.op == Op::And ? 1 : 0));
  if (period <= limits::kBufferCases &&
      (rotation.counter == kNoTerm || rotation.counter == node.newestSymbol))
    rotation = {node.newestSymbol, period};
}

bool readsGlobal(const Terms& terms, Term term, llvm::DenseSet<Term>& seen) {
  if (term == kNoTerm || !seen.insert(term).second) return false;
  const Node& node = terms[term];
  return (node.op == Op::Load && node.mode == kFromGlobal) ||
         llvm::any_of(node.args, [&](Term arg) { return readsGlobal(terms, arg, seen); });
}

std::vector<BarrierInterval> byObject(const BarrierInterval& phase) {
  std::map<std::uint32_t, BarrierInterval> parts;
  for (const Access& access : phase.accesses) {
    if (access.kind != Access::Kind::Read) parts[access.object].assumptions = phase.assumptions;
  }
  std::set<Access> seen;
  for (const auto [i, access] : llvm::enumerate(phase.accesses)) {
    const auto part = parts.find(access.object);
    if (i == phase.settled) seen.clear();
    if (part == parts.end() || !seen.insert(access).second) continue;
    part->second.accesses.push_back(access);
    if (i < phase.settled) ++part->second.settled;
  }
  std::vector<BarrierInterval> result;
  for (auto& [object, part] : parts) {
    if (part.settled < part.accesses.size()) result.push_back(std::move(part));
  }
  return result;
}

class ObligationChecker {
 public:
  ObligationChecker(const ProofSlice& slice, const Obligations& obligations, Terms& terms,
                    PerThreadValues& lanes, Memo& answers, ProofBudget& budget)
      : slice_(slice),
        obligations_(obligations),
        terms_(terms),
        lanes_(lanes),
        answers_(answers),
        budget_(budget),
        otherThread_(terms, kRank, [&terms](Term symbol) {
          return terms.isUniform(symbol) ? symbol : terms.symbolLike(terms[symbol], kOnPrivate);
        }) {}

  std::optional<UnprovedObligation> firstFailure() {
    for (const ConvergenceObligation& obligation : obligations_.convergence) {
      UnprovedObligation divergence{.first = obligation.pc,
                                    .conditions = {obligation.arrives, otherThread_(obligation.absent)}};
      if (obligation.team != 0) divergence.conditions.push_back(inOneTeam(obligation.team));
      if (auto failure = refute(divergence, obligation.assumptions)) return failure;
    }
    for (const BarrierInterval& phase : obligations_.phases) {
      for (const BarrierInterval& part : byObject(phase)) {
        if (!checked_.emplace(part.settled, part.accesses).second) continue;
        if (auto failure = check(part)) return failure;
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<UnprovedObligation> check(const BarrierInterval& phase) {
    for (const auto& [i, j] : suspects(phase)) {
      const Access& first = phase.accesses[i];
      const Access& second = phase.accesses[j];
      if (auto failure = refute({first.pc, second.pc, clash(first, second)}, phase.assumptions))
        return failure;
    }
    return std::nullopt;
  }

  /// The access pairs that may touch the same byte. With double buffering, checks each buffer index
  /// separately, since address ranges alone forget that all threads use the same index.
  Pairs suspects(const BarrierInterval& phase) {
    const ir::SharedObject& object = slice_.program.shared[phase.accesses.front().object];
    BufferRotation rotation;
    llvm::DenseSet<Term> seen;
    for (const Access& access : phase.accesses) findRotation(terms_, access.address, seen, rotation);
    if (rotation.period == 1) return overlaps(phase, object, terms_, lanes_, budget_);

    Pairs pairs;
    const Term rounds = terms_.symbol(Type::I32, kOnUniform, Range::between(0, INT32_MAX / rotation.period));
    const Term whole = terms_.apply(Op::Mul, Type::I32, rounds, terms_.constant(Type::I32, rotation.period));
    for (std::int64_t residue = 0; residue < rotation.period; ++residue) {
      const Term counter = terms_.apply(Op::Add, Type::I32, whole, terms_.constant(Type::I32, residue));
      Substitution inCase(terms_, rotation.counter,
                          [&](Term symbol) { return symbol == rotation.counter ? counter : symbol; });
      BarrierInterval copy = phase;
      for (Access& access : copy.accesses) access.substitute(inCase);
      pairs.merge(overlaps(copy, object, terms_, lanes_, budget_));
    }
    return pairs;
  }

  Term inOneTeam(unsigned lanes) {
    const Term team = terms_.apply(Op::Div, Type::U32, kRank, terms_.constant(Type::U32, lanes));
    return terms_.apply(Op::Eq, Type::I64, team, otherThread_(team));
  }

  std::vector<Term> clash(const Access& mine, Access theirs) {
    theirs.substitute(otherThread_);
    const auto number = [&](std::int64_t value) { return terms_.constant(Type::I64, value); };
    const auto less = [&](Term a, Term b) { return terms_.apply(Op::Lt, Type::I64, a, b); };
    const auto equal = [&](Term a, Term b) { return terms_.apply(Op::Eq, Type::I64, a, b); };
    const auto end = [&](const Access& access) {
      return terms_.apply(Op::Add, Type::Ptr, access.address, number(access.bytes));
    };

    const Term rank = otherThread_(kRank);
    std::vector<Term> conditions{terms_.negate(equal(kRank, rank)), mine.guard, theirs.guard,
                                 less(mine.address, end(theirs)), less(theirs.address, end(mine))};
    const std::int64_t base = addressOf(ir::Space::Shared, mine.object);
    for (const Term address : {mine.address, theirs.address}) {
      conditions.push_back(less(number(base - 1), address));
      conditions.push_back(less(address, number(base + capacityOf(slice_.program.shared[mine.object]))));
    }
    const Term sameWarp = inOneTeam(kWarpSize);
    conditions.push_back(terms_.negate(terms_.without(sameWarp, equal(mine.warpSyncs, theirs.warpSyncs))));
    // Excuse two stores of provably equal values, unless a value was loaded from global memory.
    llvm::DenseSet<Term> seen;
    if (mine.value != kNoTerm && theirs.value != kNoTerm && mine.bytes == theirs.bytes &&
        !readsGlobal(terms_, mine.value, seen) && !readsGlobal(terms_, theirs.value, seen)) {
      const auto bits = [&](Term value) { return terms_.apply(Op::Bitcast, Type::I64, value); };
      const Term sameValue = equal(bits(mine.value), bits(theirs.value));
      conditions.push_back(terms_.negate(terms_.both(equal(mine.address, theirs.address), sameValue)));
    }
    return conditions;
  }

  std::optional<UnprovedObligation> refute(UnprovedObligation failure, std::size_t assumptions) {
    std::vector<Term>& conditions = failure.conditions;
    if (llvm::is_contained(conditions, kFalse) || !refuted_.insert(conditions).second) return std::nullopt;
    for (const Term assumption : llvm::ArrayRef(obligations_.assumptions).take_front(assumptions)) {
      conditions.push_back(assumption);
      if (!terms_.isUniform(assumption)) conditions.push_back(otherThread_(assumption));
    }
    const Satisfiability verdict = checkSat(terms_, conditions, answers_, budget_);
    if (verdict == Satisfiability::Impossible) return std::nullopt;
    if (verdict == Satisfiability::Undecided) conditions.clear();
    return failure;
  }

  const ProofSlice& slice_;
  const Obligations& obligations_;
  Terms& terms_;
  PerThreadValues& lanes_;
  Memo& answers_;
  ProofBudget& budget_;
  Substitution otherThread_;
  std::set<std::pair<std::size_t, std::vector<Access>>> checked_;
  std::set<std::vector<Term>> refuted_;
};

}  // namespace

std::optional<UnprovedObligation> firstFailure(const ProofSlice& slice, const Obligations& obligations,
                                               Terms& terms, PerThreadValues& lanes, Memo& answers,
                                               ProofBudget& budget) {
  return ObligationChecker(slice, obligations, terms, lanes, answers, budget).firstFailure();
}

}  // namespace smemlint::prove
