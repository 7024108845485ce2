#include "attempt.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::prove {

using facts::LaunchCase;
using ir::Op;
using ir::Type;

Attempt::Attempt(const Slice& slice, const LaunchCase& launch, SymbolicExecutor::Scaling scaling,
                 Solver& solver, Budget& budget)
    : slice_(slice),
      launch_(launch),
      solver_(solver),
      budget_(budget),
      terms_(launch.block.volume(), budget),
      lanes_(terms_, budget),
      executor_(slice, launch, scaling, terms_, lanes_, budget),
      obligations_(executor_.trace()) {}

bool Attempt::check() {
  failure_ = Checker(slice_, obligations_, terms_, lanes_, solver_, budget_).firstFailure();
  return !failure_;
}

bool Attempt::lacksValues() const {
  if (!failure_ || failure_->second == ir::kNoPc) return false;
  const ir::Instr& first = slice_.code[failure_->first];
  const ir::Instr& second = slice_.code[failure_->second];
  return first.op == Op::Store && second.op == Op::Store && first.args.size() + second.args.size() < 4;
}

ir::Ledger Attempt::explain() const {
  const Op op = slice_.code[failure_->first].op;
  const char* obstacle = failure_->second != ir::kNoPc ? "two threads might touch the same element"
                         : op == Op::Loop    ? "threads might leave this loop in different iterations"
                         : op == Op::Barrier ? "only a part of the block might reach this barrier"
                                             : "this call might lack a lane that it names or reads";
  ir::Ledger ledger;
  for (const Pc pc : {failure_->first, failure_->second}) {
    if (pc != ir::kNoPc) ledger.add(ir::LedgerKind::Obstacle, slice_.placeOf(pc), obstacle);
  }
  return ledger;
}

ir::Ledger Attempt::premises() const {
  ir::Ledger ledger;
  for (const Pc barrier : obligations_.passReturned)
    ledger.add(ir::LedgerKind::Premise, slice_.placeOf(barrier),
               "threads that have returned count as arrived at a barrier");
  for (const Pc load : obligations_.uniformLoads)
    ledger.add(ir::LedgerKind::Premise, slice_.placeOf(load),
               "this global memory is taken not to change while the threads load it");
  return ledger;
}

std::vector<std::uint32_t> Attempt::integerParameters() const {
  std::vector<std::uint32_t> indices;
  for (const auto [index, term] : llvm::enumerate(executor_.parameters())) {
    if (term != kNoTerm && !isFloat(terms_[term].type) && terms_[term].type != Type::Ptr)
      indices.push_back(index);
  }
  return indices;
}

std::optional<facts::Suspicion> Attempt::suspicion() {
  constexpr std::int64_t kLargestInput = 1 << 14;
  std::vector<Term> conditions = failure_->conditions;
  if (conditions.empty()) return std::nullopt;
  std::vector<Term> inputs(executor_.blockIndex().begin(), executor_.blockIndex().end());
  const std::vector<std::uint32_t> parameters = integerParameters();
  for (const std::uint32_t index : parameters) inputs.push_back(executor_.parameters()[index]);
  for (const Term input : inputs) {
    const Term number = terms_.convert(Type::U64, input);
    if (!terms_.constantOf(input))
      conditions.push_back(
          terms_.apply(Op::Le, Type::U64, number, terms_.constant(Type::U64, kLargestInput)));
  }
  const Answer answer = solver_.check(terms_, conditions, inputs, budget_);
  if (answer.verdict != Satisfiability::Possible) return std::nullopt;
  facts::Suspicion found{.launch = {launch_.block}};
  std::copy_n(answer.values.begin(), 3, found.blockIndex.begin());
  for (const auto [index, value] : llvm::zip(parameters, llvm::drop_begin(answer.values, 3)))
    found.launch.arguments[index] = value;
  return found;
}

std::vector<LaunchCase> Attempt::cases() {
  for (const std::uint32_t index : integerParameters()) {
    const Term parameter = executor_.parameters()[index];
    const Type type = terms_[parameter].type;
    if (terms_[parameter].kind != Node::Kind::Symbol) continue;
    std::vector<LaunchCase> allowed;
    std::vector<Term> otherValue = obligations_.assumptions;
    bool constrained = false;
    for (const std::int64_t value : zeroAndPowersOfTwo(type)) {
      const Term number = terms_.constant(type, value);
      Substitution inCase(terms_, parameter,
                          [&](Term symbol) { return symbol == parameter ? number : symbol; });
      const auto changes = [&](Term assumption) { return inCase(assumption) != assumption; };
      const auto fails = [&](Term assumption) { return inCase(assumption) == kFalse; };
      constrained |= llvm::any_of(obligations_.assumptions, changes);
      const Term equal = terms_.apply(Op::Eq, type, parameter, number);
      otherValue.push_back(terms_.negate(equal));
      if (equal != kFalse && llvm::none_of(obligations_.assumptions, fails))
        allowed.emplace_back(launch_).arguments[index] = value;
    }
    if (constrained && solver_.check(terms_, otherValue, {}, budget_).verdict == Satisfiability::Impossible)
      return allowed;
  }
  return {};
}

}  // namespace smemlint::prove
