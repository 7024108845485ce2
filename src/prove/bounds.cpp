#include "bounds.h"

#include <llvm/ADT/Sequence.h>

#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using ir::Op;
using ir::Type;

/// The ranges of terms in the threads that pass a guard.
class GuardedRanges {
 public:
  GuardedRanges(Terms& terms, Term guard, const ThreadMask& active) : terms_(terms) {
    Range ranks = terms[kRank].range;
    while (ranks.low < ranks.high && !active[ranks.low]) ++ranks.low;
    while (ranks.low < ranks.high && !active[ranks.high]) --ranks.high;
    ranges_[kRank] = Range::between(ranks.low, ranks.high);
    for (const Literal literal : terms.literalsOf(guard)) {
      const Node& test = terms[literal.test];
      for (const auto& [term, low, high] : terms.consequences(literal, of(test.args[0]), of(test.args[1]))) {
        of(term);
        ranges_[term].clip(low, high);
        narrowConverted(term);
      }
    }
    // Terms that were evaluated before a later test narrowed their operands are evaluated again.
    std::swap(tested_, ranges_);
  }

  Range of(Term term) {
    if (term == kNoTerm) return {};
    if (const auto known = ranges_.find(term); known != ranges_.end()) return known->second;
    const Node& node = terms_[term];
    Range range = node.range;
    if (node.kind == Node::Kind::Apply && terms_.isInteger(node))
      range = node.op == Op::Select ? join(of(node.args[1]), of(node.args[2]))
                                    : bound(node.op, node.type, of(node.args[0]), of(node.args[1])).range;
    const Range known = tested_.lookup_or(term, node.range);
    range.clip(known.low, known.high);
    return ranges_[term] = range;
  }

 private:
  /// Passes a term's range on to what it was converted from, as in `i < blockDim.x` for a signed `i`.
  void narrowConverted(Term term) {
    const Node& node = terms_[term];
    const Range range = ranges_[term];
    if (node.op != Op::Convert || !terms_.isInteger(node) || !range.within(0, INT32_MAX) ||
        sizeOf(node.type) < sizeOf(terms_[node.args[0]].type))
      return;
    ranges_[node.args[0]].clip(range.low, range.high);
    narrowConverted(node.args[0]);
  }

  const Terms& terms_;
  llvm::DenseMap<Term, Range> ranges_;
  llvm::DenseMap<Term, Range> tested_;
};

/// Splits an access through `c ? p : q` in two, and leaves out an arm that is in a variable of the thread.
void addArms(const Access& access, Terms& terms, std::vector<Access>& accesses) {
  const Node address = terms[access.address];
  if (address.op == Op::Select && terms[address.args[1]].op != Op::Select) {
    for (const bool holds : {true, false}) {
      Access arm = access;
      arm.guard = terms.both(access.guard, holds ? address.args[0] : terms.negate(address.args[0]));
      arm.address = address.args[holds ? 1 : 2];
      if (arm.guard != kFalse) addArms(arm, terms, accesses);
    }
  } else if (!address.range.isPoint() || ir::decode(address.range.low).space != ir::Space::Variable) {
    accesses.push_back(access);
  }
}

/// The symbols that a term computes with, but not those that only say where it loads from.
void addOwnSymbols(const Terms& terms, Term term, llvm::DenseSet<Term>& seen, std::set<Term>& symbols) {
  if (term == kNoTerm || terms[term].op == Op::Load || !seen.insert(term).second) return;
  if (terms[term].kind == Node::Kind::Symbol) symbols.insert(term);
  for (const Term operand : terms[term].args) addOwnSymbols(terms, operand, seen, symbols);
}

std::set<Term> ownSymbolsOf(const Terms& terms, Term term) {
  llvm::DenseSet<Term> seen;
  std::set<Term> symbols;
  addOwnSymbols(terms, term, seen, symbols);
  return symbols;
}

/// Whether the guard of an access compares a part of its index with data, as `i < length[row]` does.
bool isLimitedByData(const Terms& terms, const Access& access) {
  const std::set<Term> ofIndex = ownSymbolsOf(terms, access.address);
  return llvm::any_of(terms.termsUnder(access.guard), [&](Term test) {
    return terms[test].onData && terms[test].kind == Node::Kind::Apply && isComparison(terms[test].op) &&
           llvm::any_of(ownSymbolsOf(terms, test), [&](Term symbol) { return ofIndex.contains(symbol); });
  });
}

class BoundsChecker {
 public:
  BoundsChecker(const ProofSlice& slice, Term dynamicBytes, Terms& terms, PerThreadValues& lanes)
      : slice_(slice), dynamicBytes_(dynamicBytes), terms_(terms), lanes_(lanes) {}

  [[nodiscard]] bool isSizeKnown(const Access& access) const {
    return llvm::all_of(objectsOf(access), [&](std::uint32_t object) {
      return dynamicBytes_ != kNoTerm || !slice_.program.shared[object].dynamic;
    });
  }

  /// Whether an access may go to global memory, or its index rests on data.
  [[nodiscard]] bool restsOnData(const Access& access) const {
    return terms_[access.address].onData || slice_.targetsOf(slice_.code[access.pc]).global;
  }

  bool fitsByRanges(const Access& access) {
    if (fits(access, terms_[access.address].range) || fits(access, guardedRange(access))) return true;
    const ThreadMask& active = lanes_.mayHold(access.guard);
    const PerThreadValues::PerThreadRanges addresses = lanes_.column(access.address);
    return llvm::all_of(llvm::seq(terms_.threads()),
                        [&](unsigned rank) { return !active[rank] || fits(access, addresses[rank]); });
  }

  /// How many dynamic bytes the accesses need, of those whose range tells.
  std::int64_t dynamicExtentOf(llvm::ArrayRef<Access> accesses) {
    std::int64_t extent = 0;
    for (const Access& access : accesses) {
      if (objectsOf(access).size() != 1 || objectsOf(access).front() != slice_.program.dynamicObject())
        continue;
      const std::int64_t start = addressOf(ir::Space::Shared, objectsOf(access).front());
      if (const Range addresses = guardedRange(access); addresses.within(start, start + kMoreThanAnyGpuHas))
        extent = std::max(extent, addresses.high + access.bytes - start);
    }
    return extent;
  }

  void setLeastDynamicBytes(std::int64_t bytes) { leastDynamicBytes_ = bytes; }

  /// The condition that an access lies outside all its objects.
  Term overruns(const Access& access) {
    const auto number = [&](std::int64_t value) { return terms_.constant(Type::I64, value); };
    Term inside = kFalse;
    for (const std::uint32_t object : objectsOf(access)) {
      const Term start = number(addressOf(ir::Space::Shared, object));
      const Term size = terms_.convert(Type::I64, sizeOf(object));
      const Term last =
          terms_.apply(Op::Add, Type::I64, size, number(*terms_.constantOf(start) - access.bytes));
      const Term isAbove = terms_.apply(Op::Le, Type::I64, start, access.address);
      inside =
          terms_.either(inside, terms_.both(isAbove, terms_.apply(Op::Le, Type::I64, access.address, last)));
    }
    return terms_.without(access.guard, inside);
  }

 private:
  [[nodiscard]] llvm::ArrayRef<std::uint32_t> objectsOf(const Access& access) const {
    return slice_.targetsOf(slice_.code[access.pc]).objects;
  }

  Range guardedRange(const Access& access) {
    return guarded_.try_emplace(access.guard, terms_, access.guard, lanes_.mayHold(access.guard))
        .first->second.of(access.address);
  }

  Term sizeOf(std::uint32_t object) {
    const ir::SharedObject& shared = slice_.program.shared[object];
    return shared.dynamic ? dynamicBytes_ : terms_.constant(Type::U32, capacityOf(shared));
  }

  bool fits(const Access& access, Range addresses) {
    return llvm::any_of(objectsOf(access), [&](std::uint32_t object) {
      const std::int64_t start = addressOf(ir::Space::Shared, object);
      const std::int64_t least = std::max(terms_[sizeOf(object)].range.low,
                                          slice_.program.shared[object].dynamic ? leastDynamicBytes_ : 0);
      return addresses.within(start, start + least - access.bytes);
    });
  }

  const ProofSlice& slice_;
  Term dynamicBytes_;
  std::int64_t leastDynamicBytes_ = 0;
  Terms& terms_;
  PerThreadValues& lanes_;
  std::map<Term, GuardedRanges> guarded_;
};

}  // namespace

UnprovedBounds checkBounds(const ProofSlice& slice, const Obligations& obligations, Term dynamicBytes,
                           Terms& terms, PerThreadValues& lanes, Memo& answers, ProofBudget& budget) {
  BoundsChecker checker(slice, dynamicBytes, terms, lanes);
  UnprovedBounds unproved;
  // The accesses that one place in the source makes share a query.
  std::map<Location, std::vector<const Access*>> undecided;
  std::vector<Access> accesses;
  for (const Access& access : obligations.inBounds) addArms(access, terms, accesses);
  const auto isSettled = [&](const Access& access) {
    return !checker.isSizeKnown(access) || checker.fitsByRanges(access);
  };
  std::erase_if(accesses, isSettled);
  // One question about the launch's bytes may settle many accesses.
  if (const std::int64_t extent = checker.dynamicExtentOf(accesses);
      extent != 0 && !terms.constantOf(dynamicBytes)) {
    std::vector<Term> tooFew = obligations.assumptions;
    tooFew.push_back(terms.isBetween(dynamicBytes, 0, extent - 1));
    if (checkSat(terms, tooFew, answers, budget) == Satisfiability::Impossible) {
      checker.setLeastDynamicBytes(extent);
      std::erase_if(accesses, isSettled);
    }
  }
  for (const Access& access : accesses) {
    if (checker.restsOnData(access))
      unproved.onData.insert(access.pc);
    else
      undecided[slice.placeOf(access.pc)].push_back(&access);
  }
  unsigned queries = 0;
  for (const auto& [where, group] : undecided) {
    std::vector<Term> conditions = obligations.assumptions;
    Term isAnyOutside = terms.constant(Type::U8, 0);
    for (const Access* access : group)
      isAnyOutside = terms.select(checker.overruns(*access), terms.constant(Type::U8, 1), isAnyOutside);
    conditions.push_back(terms.equals(isAnyOutside, 1));
    const Satisfiability verdict = ++queries <= limits::kBoundsQueries
                                       ? checkSat(terms, conditions, answers, budget)
                                       : Satisfiability::Undecided;
    if (verdict == Satisfiability::Impossible) continue;
    const Pc pc = group.front()->pc;
    if (llvm::all_of(group, [&](const Access* access) { return isLimitedByData(terms, *access); }))
      unproved.onData.insert(pc);
    else
      unproved.open = {pc, ir::kNoPc, verdict == Satisfiability::Possible ? conditions : std::vector<Term>()};
    if (unproved.open) break;
  }
  return unproved;
}

}  // namespace smemlint::prove
