#include "attempt.h"

#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using ir::LedgerKind;
using ir::Op;
using ir::Type;

bool isNumber(const Node& node) { return !isFloat(node.type) && node.type != Type::Ptr; }

}  // namespace

ProofAttempt::ProofAttempt(const ProofSlice& slice, const LaunchCase& launch,
                           SymbolicExecutor::StrideHandling scaling, Memo& answers, ProofBudget& budget)
    : slice_(slice),
      launch_(launch),
      answers_(answers),
      budget_(budget),
      terms_(launch.block.volume(), budget),
      lanes_(terms_, budget),
      executor_(slice, launch, scaling, terms_, lanes_, budget),
      obligations_(executor_.trace()) {}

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

std::optional<Counterexample> ProofAttempt::counterexample(std::vector<Term> conditions) {
  if (conditions.empty()) return std::nullopt;
  const std::vector<Term> used = terms_.termsUnder(conditions);
  const auto matters = [&](Term term) {
    const Node& node = terms_[term];
    return isNumber(node) && !node.range.isPoint() && std::ranges::binary_search(used, node.newestSymbol);
  };
  Counterexample found{.operands = launch_.operands(),
                       .readsGrid = llvm::any_of(slice_.code, [](const ir::Instr& instr) {
                         return instr.op == Op::Builtin && instr.as<ir::Builtin>() == ir::Builtin::GridDim;
                       })};
  std::vector<Term> wanted;
  std::vector<std::int64_t*> results;
  const auto ask = [&](Term term, std::int64_t& result) {
    wanted.push_back(term);
    results.push_back(&result);
  };
  std::vector<Term> sizes = executor_.launch().symbols;
  for (unsigned axis = 0; axis < 3; ++axis) {
    ask(executor_.blockIndex().at(axis), found.blockIndex.at(axis));
    conditions.push_back(terms_.isBetween(wanted.back(), 0, limits::kLargestSolvedInput));
    sizes.push_back(executor_.gridSize().at(axis));
    ask(sizes.back(), found.operands[ir::kGrid + axis]);
  }
  for (const auto& [position, term] : executor_.launch().operands) {
    if (position >= ir::kDynamicBytes && matters(term)) ask(term, found.operands[position]);
  }
  for (const auto& [pc, term] : obligations_.inputs) {
    if (const auto constant = terms_.constantOf(term); constant && isNumber(terms_[term]))
      found.inputs[pc] = *constant;
    if (!matters(term) || found.inputs.contains(pc)) continue;
    ask(term, found.inputs[pc]);
    if (!launch_.spec || slice_.code[pc].op != Op::Param) sizes.push_back(term);
  }
  for (const std::int64_t least : {std::int64_t{1}, -limits::kLargestSolvedInput}) {
    std::vector<Term> modest = conditions;
    for (const Term size : llvm::make_filter_range(sizes, matters))
      modest.push_back(
          terms_.isBetween(size, sizeOf(terms_[size].type) > 1 ? least : 0, limits::kLargestSolvedInput));
    const SolverResult model = findModel(terms_, modest, wanted, answers_, budget_);
    if (model.verdict == Satisfiability::Undecided) break;
    if (model.verdict == Satisfiability::Impossible) continue;
    for (const auto [result, value] : llvm::zip(results, model.values)) *result = value;
    found.isDegenerate = least < 0;
    return found;
  }
  return std::nullopt;
}

std::vector<LaunchCase> ProofAttempt::cases() {
  for (const auto [index, parameter] : llvm::enumerate(executor_.parameters())) {
    if (parameter == kNoTerm || terms_[parameter].kind != Node::Kind::Symbol ||
        sizeOf(terms_[parameter].type) == 1 || !isNumber(terms_[parameter]))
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
    if (checkSat(terms_, otherValue, {}, answers_, budget_).verdict == Satisfiability::Impossible)
      return allowed;
  }
  return {};
}

}  // namespace smemlint::prove
