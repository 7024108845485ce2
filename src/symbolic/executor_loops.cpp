#include <llvm/Support/SaveAndRestore.h>

#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/executor.h"

/// Loops that will end soon are unrolled exactly. Other loops are summarised by an arbitrary iteration.
namespace smemlint::symbolic {
namespace {

constexpr std::uint64_t kMaxGap = 1 << 16;

/// Predicts whether a loop test flips within `limit` iterations. `gaps` has its operands' past distances.
bool flipsSoon(llvm::ArrayRef<std::uint64_t> gaps, std::uint64_t limit) {
  const std::size_t count = gaps.size();
  const std::uint64_t gap = gaps.back();
  if (gap > kMaxGap || count > limit) return false;
  if (count == 1) return true;
  const std::uint64_t earlier = gaps[count - 2];
  if (gap == earlier) return false;
  const bool steady = count > 2 && gaps[count - 3] - earlier == earlier - gap;
  return !steady || (gap < earlier ? count + gap / (earlier - gap) <= limit : gaps[0] < limit);
}

}  // namespace

void SymbolicExecutor::measureGap(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  const Range left = terms_[read(instr.args[0])].range;
  const Range right = instr.args.size() > 1 ? terms_[read(instr.args[1])].range : Range{};
  gaps_[pc] = Range::between(std::min(left.low, right.low), std::max(left.high, right.high)).width();
}

SymbolicExecutor::Checkpoint SymbolicExecutor::checkpoint() const {
  budget_.spend(4 * now_.open.accesses.size() + now_.state.variables.size() * (1 + now_.jumps.size()));
  return {now_,
          found_.phases.size(),
          found_.convergence.size(),
          found_.assumptions.size(),
          found_.inBounds.size(),
          found_.launches.size()};
}

void SymbolicExecutor::restore(const Checkpoint& checkpoint) {
  now_ = checkpoint.execution;
  found_.phases.resize(checkpoint.phases);
  found_.convergence.resize(checkpoint.convergence);
  found_.assumptions.resize(checkpoint.assumptions);
  found_.inBounds.resize(checkpoint.inBounds);
  found_.launches.resize(checkpoint.launches);
}

void SymbolicExecutor::iterate(Pc start) {
  sharedMemory_ = kNoTerm;
  run(start + 1, slice_.structure.end(start));
}

/// Whether the iteration that began in `before` has doubled or halved a number that is known for each thread.
bool SymbolicExecutor::scalesKnownNumber(const ProofSlice::Loop& shape, const PathState& before) {
  return llvm::any_of(shape.scaled, [&](std::uint32_t variable) {
    const Term old = before.variables[variable];
    const Term value = now_.state.variables[variable];
    return old != kNoTerm && value != kNoTerm && (terms_[value].dependence & ~kOnRank) == 0 &&
           !lanes_.agree(old, value);
  });
}

void SymbolicExecutor::loop(Pc start) {
  const ProofSlice::Loop& shape = slice_.loop(start);
  if (probing_ && !shape.affectsRest) return;
  const llvm::SaveAndRestore forked(forks_, forks_ + 1);
  Checkpoint entry = checkpoint();
  iterate(start);
  // Peel at most 64 iterations, which shift every bit out of any number.
  for (unsigned peeled = 0; peeled < 64 && now_.state.guard != kFalse && scaling_ == StrideHandling::Peel &&
                            scalesKnownNumber(shape, entry.execution.state);
       ++peeled) {
    entry = checkpoint();
    iterate(start);
  }
  if (now_.state.guard == kFalse) return;
  const bool scales = scalesKnownNumber(shape, entry.execution.state);
  const Checkpoint afterFirst = checkpoint();
  std::vector<std::vector<std::uint64_t>> gaps(shape.exitTests.size());
  for (std::uint64_t count = 0; now_.state.guard != kFalse; ++count) {
    bool endsSoon = false;
    for (const auto [test, history] : llvm::zip(shape.exitTests, gaps)) {
      history.push_back(gaps_[test]);
      endsSoon |= flipsSoon(
          history, shape.hasBarrier ? limits::kUnrolledIterationsWithBarrier : limits::kUnrolledIterations);
    }
    // No thread has left yet, so constants decide the exit, though it is far off or its counter is a float.
    const bool isCounted =
        !shape.hasBarrier && !slice_.isHost && now_.state.guard == entry.execution.state.guard;
    if (!endsSoon && !(isCounted && scaling_ == StrideHandling::Peel && count < limits::kPeeledIterations)) {
      found_.couldPeel |= scales || isCounted;
      return summarize(start, entry, afterFirst);
    }
    iterate(start);
  }
}

void SymbolicExecutor::summarize(Pc start, const Checkpoint& entry, const Checkpoint& afterFirst) {
  const llvm::SaveAndRestore depth(summaries_, summaries_ + 1);
  const bool hasBarrier = slice_.loop(start).hasBarrier;
  // With a barrier, keep the first iteration as executed: only it can race with code before the loop.
  restore(hasBarrier ? afterFirst : entry);
  now_.state.variables = entry.execution.state.variables;
  Invariants invariants = findInvariants(start);
  ExecutionState before{.state = {now_.state.guard},
                        .jumps = std::exchange(now_.jumps, {}),
                        .returned = now_.returned,
                        .unsynchronized = now_.unsynchronized};
  if (hasBarrier)
    summarizeSynchronized(start, invariants);
  else
    summarizeUnsynchronized(start, invariants);
  leave(start, std::move(before));
}

/// Makes the block-uniform symbols numbered `since` or higher per-thread, as threads' iterations may differ.
Substitution SymbolicExecutor::privatizer(Term since) {
  return {terms_, since, [this](Term symbol) {
            return terms_.isUniform(symbol) ? terms_.symbolLike(terms_[symbol], kOnPrivate) : symbol;
          }};
}

/// Summarises a barrier-free loop. Two threads may be in any two iterations, and exit together only if the
/// exit condition is uniform.
void SymbolicExecutor::summarizeUnsynchronized(Pc start, Invariants& invariants) {
  const Term since = terms_.mark();
  const Term entered = now_.state.guard;
  const std::size_t earlier = now_.open.accesses.size();
  const unsigned outerTeam = std::exchange(widestTeam_, 0);
  iterateAnywhere(start, invariants);
  // Require lanes to exit together, since the body's collectives were traced with all lanes present.
  if (const Term gone = terms_.without(entered, now_.state.guard);
      widestTeam_ != 0 && possible(terms_.both(terms_.uniformPart(now_.state.guard), gone)))
    found_.convergence.push_back({start, now_.state.guard, gone, found_.assumptions.size(), widestTeam_});
  widestTeam_ = std::max(widestTeam_, outerTeam);
  if (slice_.isHost) return;
  Substitution anyIteration = privatizer(since);
  for (Access& access : llvm::drop_begin(now_.open.accesses, earlier)) access.substitute(anyIteration);

  if (terms_.both(entered, terms_.uniformPart(now_.state.guard)) == now_.state.guard) return;
  Substitution lastIteration = privatizer(since);
  for (PathState& state : llvm::make_second_range(now_.jumps)) {
    state.guard = lastIteration(state.guard);
    for (Term& variable : state.variables) variable = lastIteration(variable);
  }
}

/// Models an arbitrary iteration of a loop with a barrier, in two passes: the first collects the accesses
/// after its last barrier, and the second checks the next iteration against them.
void SymbolicExecutor::summarizeSynchronized(Pc start, Invariants& invariants) {
  const Term entered = now_.state.guard;
  closePhase(kFalse);
  const Checkpoint before = checkpoint();
  const Term since = terms_.mark();
  now_.open = {};
  now_.unsynchronized = entered;
  iterateAnywhere(start, invariants);
  requireArrival(start, entered);
  const bool alwaysSynchronizes = !possible(terms_.both(now_.unsynchronized, now_.state.guard));
  closePhase(terms_.negate(now_.state.guard));
  std::vector<Access> leftOpen = std::move(now_.open.accesses);

  if (alwaysSynchronizes) {
    // Every iteration has a barrier, so `leftOpen` can race only with the next one. First queue iteration 0's
    // pending accesses for their race check.
    now_.jumps.clear();
    now_.open = before.execution.open;
    closePhase(entered);
  } else {
    Substitution anyIteration = privatizer(since);
    for (Access& access : leftOpen) access.substitute(anyIteration);
    restore(before);
  }
  llvm::append_range(now_.open.accesses, leftOpen);
  now_.open.settled = now_.open.accesses.size();
  if (alwaysSynchronizes) {
    iterate(start);
  } else {
    iterateAnywhere(start, invariants);
    requireArrival(start, entered);
  }
  closePhase(now_.state.guard);
}

/// Treats the arbitrary iteration as the last: every thread that entered takes one of its exits.
void SymbolicExecutor::leave(Pc start, ExecutionState before) {
  Jumps exits = std::exchange(now_.jumps, std::move(before.jumps));
  now_.state = {};
  now_.returned = before.returned;
  now_.unsynchronized = before.unsynchronized;
  if (exits.empty()) return;
  PathState& usual = exits.contains(start) ? exits.at(start) : exits.begin()->second;
  usual.guard = before.state.guard;
  for (const PathState& state : llvm::make_second_range(exits)) {
    if (&state != &usual) usual.guard = terms_.without(usual.guard, state.guard);
  }
  for (auto& [scope, state] : exits) jump(scope, std::move(state));
}

}  // namespace smemlint::symbolic
