#include "smemlint/symbolic/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;

constexpr std::uint64_t kInstructionCost = 25;

/// Drops older accesses that cannot occur in the same execution as any new one, such as those on a path that
/// left a loop earlier.
BarrierInterval withoutExcluded(const BarrierInterval& phase, Terms& terms) {
  const llvm::ArrayRef<Access> all(phase.accesses);
  Term anyNew = kFalse;
  for (const Access& access : all.drop_front(phase.settled))
    anyNew = terms.either(anyNew, terms.uniformPart(access.guard));
  BarrierInterval kept{.assumptions = phase.assumptions};
  llvm::copy_if(all.take_front(phase.settled), std::back_inserter(kept.accesses), [&](const Access& access) {
    return terms.both(anyNew, terms.uniformPart(access.guard)) != kFalse;
  });
  kept.settled = kept.accesses.size();
  llvm::append_range(kept.accesses, all.drop_front(phase.settled));
  return kept;
}

}  // namespace

SymbolicExecutor::SymbolicExecutor(const ProofSlice& slice, const LaunchCase& launch, StrideHandling scaling,
                                   Terms& terms, PerThreadValues& lanes, ProofBudget& budget)
    : slice_(slice),
      block_(launch.block),
      scaling_(scaling),
      terms_(terms),
      lanes_(lanes),
      budget_(budget),
      parameters_(slice.program.params.size(), kNoTerm),
      registers_(slice.program.values.size(), kNoTerm),
      gaps_(slice.code.size()),
      hostMemory_(terms) {
  enter(launch);
  launchMark_ = terms.mark();
  // A launch that cannot happen has no path, and so nothing to prove.
  now_.state = {llvm::is_contained(launch_.assumptions, kFalse) ? kFalse : kTrue,
                std::vector(slice.variables.size(), kNoTerm)};
  now_.state.variables[ProofSlice::kWarpSyncs] = terms.constant(Type::I32, 0);
  for (const auto& [object, ghost] : slice.memoryOf) now_.state.variables[ghost] = hostMemory_.unknown();
}

/// Gives each operand of the launch its constant, its term from host code, or else a symbol.
void SymbolicExecutor::enter(const LaunchCase& launch) {
  const OperandValues constants = launch.operands();
  if (launch.spec) {
    std::optional<AssumedLaunch> assumed = assumeLaunch(terms_, *launch.spec, constants);
    launch_ = assumed ? std::move(*assumed) : AssumedLaunch{.assumptions = {kFalse}};
    found_.assumptions = launch_.assumptions;
  }
  const auto operand = [&](unsigned position, Type type, std::optional<Range> range = std::nullopt) {
    if (constants.contains(position))
      launch_.operands[position] = terms_.constant(type, constants.at(position));
    const auto known = launch_.operands.find(position);
    return known != launch_.operands.end() ? terms_.convert(type, known->second)
                                           : terms_.symbol(type, kOnUniform, range);
  };
  dynamicBytes_ = operand(ir::kDynamicBytes, Type::U32);
  for (const ir::Instr& instr : slice_.code) {
    if (instr.op == Op::Param && parameters_[instr.index] == kNoTerm)
      parameters_[instr.index] = operand(ir::kFirstArgument + instr.index, instr.type);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::int64_t most = axis == 0 ? INT32_MAX : UINT16_MAX;
    gridSize_.at(axis) = operand(ir::kGrid + axis, Type::U32, Range::between(1, most));
    const std::int64_t blocks = std::clamp<std::int64_t>(terms_[gridSize_.at(axis)].range.high, 1, most);
    blockIndex_.at(axis) = terms_.symbol(Type::U32, kOnUniform, Range::between(0, blocks - 1));
    found_.assumptions.push_back(terms_.apply(Op::Lt, Type::U32, blockIndex_.at(axis), gridSize_.at(axis)));
  }
}

Obligations SymbolicExecutor::trace() {
  run(0, slice_.code.size());
  closePhase(kTrue);
  return std::move(found_);
}

void SymbolicExecutor::run(Pc from, Pc to) {
  PathState& state = now_.state;
  for (Pc pc = from; pc < to && state.guard != kFalse; ++pc) {
    const ir::Instr& instr = slice_.code[pc];
    budget_.spend(kInstructionCost);
    if (slice_.isHost && !staysOnHostPath(pc)) return;
    if (writes(instr) || (isSync(instr.op) && instr.op != Op::Converge)) sharedMemory_ = kNoTerm;
    if (!probing_ && !slice_.isHost && (isAccess(instr.op) || isSync(instr.op)))
      found_.paths.try_emplace(pc, std::array{state.guard, state.guard}).first->second.back() = state.guard;
    switch (instr.op) {
      case Op::Block: run(pc + 1, slice_.structure.end(pc)); break;
      case Op::If: branch(pc); break;
      case Op::Loop:
        loop(pc);
        sharedMemory_ = kNoTerm;
        break;
      case Op::Break: jump(slice_.structure.target(pc), std::exchange(state, {})); break;
      case Op::Exit: jump(ir::kNoPc, std::exchange(state, {})); break;
      case Op::Abort: assume(pc); break;
      case Op::Barrier: barrier(pc); break;
      case Op::Converge: converge(pc); break;
      case Op::WarpSync:
        if (!slice_.onlyWarpSyncsFollow(pc)) converge(pc);
        // Count only full-mask calls: the n-th pairs up with every other lane's n-th. Ignoring other masks is
        // conservative.
        if (slice_.program.sites[instr.site].collective ||
            terms_.constantOf(terms_.convert(Type::I32, read(instr.args[0]))) == -1) {
          Term& count = state.variables[ProofSlice::kWarpSyncs];
          count = terms_.apply(Op::Add, Type::I32, count, terms_.constant(Type::I32, 1));
        }
        break;
      default:
        if (isComparison(instr.op) || instr.op == Op::Convert) measureGap(pc);
        if (slice_.isHost) {
          stepOnHost(pc);
          break;
        }
        if (isAccess(instr.op)) access(pc);
        if (instr.result != ir::kNoValue) write(instr.result, compute(instr));
    }
    if (!opensScope(instr.op)) continue;
    mergeJumps(pc);
    pc = slice_.structure.end(pc);
  }
}

void SymbolicExecutor::branch(Pc pc) {
  const Pc middle = slice_.structure.middle(pc);
  const Pc end = slice_.structure.end(pc);
  const Term condition = terms_.convert(Type::Bool, read(slice_.code[pc].args[0]));
  const Term taken = terms_.both(now_.state.guard, condition);
  const Term skipped = terms_.without(now_.state.guard, condition);
  if (!possible(taken)) return run(middle + 1, end);
  if (!possible(skipped)) return run(pc + 1, middle);
  if (slice_.isHost && slice_.reachesLaunch[pc + 1] != slice_.reachesLaunch[middle + 1]) {
    now_.state.guard = slice_.reachesLaunch[pc + 1] ? taken : skipped;
    return slice_.reachesLaunch[pc + 1] ? run(pc + 1, middle) : run(middle + 1, end);
  }

  budget_.spend(now_.state.variables.size());
  const llvm::SaveAndRestore forked(forks_, forks_ + 1);
  PathState other{skipped, now_.state.variables};
  const Term memory = sharedMemory_;
  now_.state.guard = taken;
  run(pc + 1, middle);
  std::swap(now_.state, other);
  const bool unchanged = std::exchange(sharedMemory_, memory) == memory;
  run(middle + 1, end);
  if (!unchanged) sharedMemory_ = kNoTerm;
  merge(now_.state, std::move(other), end);
}

void SymbolicExecutor::jump(Pc scope, PathState state) {
  if (scope == ir::kNoPc) now_.returned = terms_.either(now_.returned, state.guard);
  merge(now_.jumps[scope], std::move(state),
        scope == ir::kNoPc ? ir::kNoPc : slice_.structure.end(scope) + 1);
}

void SymbolicExecutor::mergeJumps(Pc scope) {
  if (auto jumped = now_.jumps.extract(scope))
    merge(now_.state, std::move(jumped.mapped()), slice_.structure.end(scope) + 1);
}

void SymbolicExecutor::merge(PathState& into, PathState other, Pc where) {
  if (other.guard == kFalse) return;
  if (into.guard == kFalse) {
    into = std::move(other);
    return;
  }
  into.guard = terms_.either(into.guard, other.guard);
  const Term fromOther = terms_.simplifyUnder(other.guard, into.guard);
  for (std::size_t i = 0; i < into.variables.size(); ++i) {
    Term& mine = into.variables[i];
    Term& theirs = other.variables[i];
    if (mine == theirs) continue;
    const ProofSlice::Variable& variable = slice_.variables[i];
    if (where < variable.first || where > variable.last) {
      mine = kNoTerm;
      continue;
    }
    for (Term* side : {&mine, &theirs}) {
      if (*side == kNoTerm) *side = terms_.symbol(variable.type, kOnPrivate);
    }
    mine = terms_.select(fromOther, theirs, mine);
  }
}

/// Takes a failing assertion to be unreachable. Execution continues past it, to keep path conditions simple.
void SymbolicExecutor::assume(Pc pc) {
  if (summaries_ != 0) return;
  const Term assumption = terms_.negate(now_.state.guard);
  if (lanes_.mayHold(assumption).count() < terms_.threads())
    throw ProofDeclined{"this precondition fails for the launch", slice_.code[pc].site, true};
  found_.assumptions.push_back(assumption);
  if (!terms_.assume(assumption, launchMark_))
    throw ProofDeclined{"its preconditions contradict each other", 0, true};
}

/// Requires all expected threads to reach `pc` if any does. Returns the condition that they do.
Term SymbolicExecutor::requireArrival(Pc pc, Term expected) {
  const Term guard = now_.state.guard;
  const Term absent = terms_.without(expected, guard);
  const Term somebody = terms_.uniformPart(guard);
  if (!possible(terms_.both(somebody, absent))) return somebody;
  found_.convergence.push_back({pc, guard, absent, found_.assumptions.size()});
  return guard;
}

void SymbolicExecutor::barrier(Pc pc) {
  const Term passed = requireArrival(pc, terms_.negate(now_.returned));
  if (!probing_ && terms_.both(terms_.uniformPart(now_.state.guard), now_.returned) != kFalse)
    found_.passReturned.insert(pc);
  closePhase(passed);
  now_.unsynchronized = terms_.without(now_.unsynchronized, passed);
  now_.state.variables[ProofSlice::kWarpSyncs] = terms_.constant(Type::I32, 0);
  const ir::Instr& instr = slice_.code[pc];
  if (instr.result != ir::kNoValue)
    write(instr.result, terms_.dataSymbol(slice_.program.typeOf(instr.result), kOnUniform));
}

/// Queues the pending accesses for a race check. They stay pending on paths where `when` is false.
void SymbolicExecutor::closePhase(Term when) {
  BarrierInterval& open = now_.open;
  budget_.spend(kInstructionCost * open.accesses.size());
  open.assumptions = found_.assumptions.size();
  if (open.settled < open.accesses.size()) found_.phases.push_back(withoutExcluded(open, terms_));
  for (Access& access : open.accesses) access.guard = terms_.without(access.guard, when);
  std::erase_if(open.accesses, [&](const Access& access) { return !possible(access.guard); });
  open.settled = open.accesses.size();
}

}  // namespace smemlint::symbolic
