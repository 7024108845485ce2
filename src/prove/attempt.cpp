#include "attempt.h"

namespace smemlint::prove {

using ir::LedgerKind;
using ir::Type;

std::optional<UnprovedObligation> ProofAttempt::checkOrder() {
  return firstFailure(slice_, obligations_, terms_, lanes_, answers_, budget_);
}

UnprovedBounds ProofAttempt::checkBounds() {
  const std::map<unsigned, Term>& operands = executor_.launch().operands;
  const auto bytes = operands.find(ir::kDynamicBytes);
  return prove::checkBounds(slice_, obligations_,
                            bytes != operands.end() ? terms_.convert(Type::U32, bytes->second) : kNoTerm,
                            terms_, lanes_, answers_, budget_);
}

ir::Ledger ProofAttempt::premises() const {
  ir::Ledger ledger;
  for (const Pc barrier : obligations_.passReturned)
    ledger.add(LedgerKind::Premise, slice_.placeOf(barrier),
               "threads that have returned count as arrived at a barrier");
  for (const Pc load : obligations_.uniformLoads)
    ledger.add(LedgerKind::Premise, slice_.placeOf(load),
               "this global memory is taken not to change while the threads load it");
  return ledger;
}

std::vector<LaunchCase> ProofAttempt::cases() {
  for (const auto [index, parameter] : llvm::enumerate(executor_.parameters())) {
    if (parameter == kNoTerm || terms_[parameter].kind != Node::Kind::Symbol ||
        sizeOf(terms_[parameter].type) == 1 || !terms_[parameter].isNumber())
      continue;
    const Type type = terms_[parameter].type;
    const auto isAllowed = [&](std::int64_t value) {
      const Term number = terms_.constant(type, value);
      Substitution inCase(terms_, parameter,
                          [&](Term symbol) { return symbol == parameter ? number : symbol; });
      return terms_.equals(parameter, value) != kFalse &&
             llvm::none_of(obligations_.assumptions,
                           [&](Term assumption) { return inCase(assumption) == kFalse; });
    };
    // Most arguments can be three times a power of two, which needs no solver to see.
    const std::vector<std::int64_t> powers = zeroAndPowersOfTwo(type);
    if (llvm::any_of(powers, [&](std::int64_t power) {
          return power > 0 && power < INT32_MAX / 3 && isAllowed(3 * power);
        }))
      continue;
    std::vector<LaunchCase> allowed;
    std::vector<Term> otherValue = obligations_.assumptions;
    for (const std::int64_t value : powers) {
      otherValue.push_back(terms_.negate(terms_.equals(parameter, value)));
      if (isAllowed(value)) allowed.emplace_back(launch_).arguments[index] = value;
    }
    if (checkSat(terms_, otherValue, answers_, budget_) == Satisfiability::Impossible) return allowed;
  }
  return {};
}

}  // namespace smemlint::prove
