#include "machine.h"

namespace smemlint::explore {

using ir::Op;
using Kind = facts::Hazard::Kind;

namespace {

/// Whether a condition orders two numbers somewhere, as a test of an index against a size does.
bool comparesSizes(const Plan& plan, ir::Value condition) {
  const ir::Instr* source = plan.definition(condition);
  if (source == nullptr) return true;
  if (source->op == Op::Lt || source->op == Op::Le) return true;
  return source->type == ir::Type::Bool && isArithmetic(source->op) &&
         llvm::any_of(source->args,
                      [&](ir::Value arg) { return !plan.values[arg].constant && comparesSizes(plan, arg); });
}

bool inOppositeArms(const Plan& plan, Pc a, Pc b) {
  Pc scope = plan.structure.parent(a);
  while (scope != ir::kNoPc && !plan.structure.contains(scope, b)) scope = plan.structure.parent(scope);
  return scope != ir::kNoPc && (a < plan.structure.middle(scope)) != (b < plan.structure.middle(scope));
}

}  // namespace

void Machine::synchronize(const ir::Instr& instr) {
  if (!races_) {
    // A lone thread hears only its own vote.
    assign(instr.result, {instr.op == Op::Barrier ? operand(instr, 0)[0] : 0, taintOf(instr)});
    return;
  }
  run_.work += threads_.size();
  switch (instr.op) {
    case Op::Barrier: return wait();
    case Op::WarpSync: return warpSync(instr);
    case Op::NamedBarrier: return namedBarrier(instr);
    case Op::AsyncCommit:
    case Op::AsyncWait:
    case Op::AsyncArrive: return asyncControl(instr);
    default: return mbarrier(instr);
  }
}

void Machine::wait() { waiting_.push_back({pc_, std::exchange(threads_, {}), run_.work}); }

/// Lets those threads go on that wait at such an instruction and pass the test.
Machine::Threads Machine::takeWaiting(Op op, llvm::function_ref<bool(const ir::Instr&, Thread)> passes) {
  Threads all;
  for (Group& group : waiting_) {
    if (plan_.code[group.pc].op != op) continue;
    Threads passed;
    std::erase_if(group.threads, [&](Thread thread) {
      return passes(plan_.code[group.pc], thread) && (passed.push_back(thread), true);
    });
    llvm::append_range(all, passed);
    if (!passed.empty()) makeReady({group.pc + 1, std::move(passed)});
  }
  std::erase_if(waiting_, [](const Group& group) { return group.threads.empty(); });
  llvm::sort(all);
  return all;
}

/// No thread can move, so some of those that wait must be due.
bool Machine::wake() {
  if (waiting_.empty()) return false;
  if (!takeWaiting(Op::MbarrierWait, [&](const ir::Instr& instr, Thread thread) {
         return passMbarrier(instr, thread);
       }).empty())
    return true;

  std::vector<std::uint32_t> masks(threadCount_);
  const Threads atWarpSync = takeWaiting(Op::WarpSync, [&](const ir::Instr& instr, Thread thread) {
    masks[thread] = operand(instr, 0)[thread];
    return true;
  });
  synchronizeWarps(atWarpSync, [&](Thread thread) { return masks[thread]; });
  if (!atWarpSync.empty()) return true;

  if (llvm::all_of(waiting_, [&](const Group& group) { return plan_.code[group.pc].op == Op::Barrier; })) {
    releaseBlock();
    return true;
  }
  // The threads that a named barrier lacks have left, or the assumed block is not the one it was written for.
  if (!takeWaiting(Op::NamedBarrier, [](const ir::Instr&, Thread) { return true; }).empty()) {
    namedBarriers_.clear();
    forgetHistory();
    return true;
  }
  stop(true);
  return false;
}

void Machine::releaseBlock() {
  checkConvergence();
  std::int64_t votes = 0;
  std::int64_t voters = 0;
  Taint taint = 0;
  for (const Group& group : waiting_) {
    const ir::Instr& instr = plan_.code[group.pc];
    if (instr.args.empty()) continue;
    votes += llvm::count_if(
        group.threads, [predicate = operand(instr, 0)](Thread thread) { return predicate[thread] != 0; });
    voters += static_cast<std::int64_t>(group.threads.size());
    taint |= taintOf(instr);
  }
  while (!waiting_.empty()) {
    const Pc pc = waiting_.back().pc;
    threads_ = std::move(waiting_.back().threads);
    waiting_.pop_back();
    const auto kind = plan_.code[pc].as<ir::Vote>();
    const bool verdict = kind == ir::Vote::All ? votes == voters : votes != 0;
    assign(plan_.code[pc].result, {kind == ir::Vote::Count ? votes : std::int64_t{verdict}, taint});
    makeReady({pc + 1, std::exchange(threads_, {})});
  }
  races_->barrier();
}

void Machine::checkConvergence() {
  const Group& first = waiting_.front();
  const auto elsewhere = llvm::find_if(waiting_, [&](const Group& group) { return group.pc != first.pc; });
  if (elsewhere != waiting_.end()) {
    // Barriers that face each other in the arms of one branch keep the block in step.
    const bool paired = inOppositeArms(plan_, first.pc, elsewhere->pc);
    reportDivergence(first, Kind::Divergence, elsewhere->pc, elsewhere->threads.front());
    if (!paired && !soundObservations_) soundObservations_ = run_.observations.size();
  }
  for (const Departure& gone : std::exchange(departures_, {})) {
    const bool returned =
        gone.pc != ir::kNoPc && (gone.when <= first.since || inOppositeArms(plan_, first.pc, gone.pc));
    reportDivergence(first, returned ? Kind::EarlyExit : Kind::Divergence, returned ? gone.pc : ir::kNoPc,
                     gone.thread);
    if (returned) continue;
    barriersUnbalanced_ = true;
    if (!soundObservations_) soundObservations_ = run_.observations.size();
  }
}

void Machine::reportDivergence(const Group& waiter, Kind kind, Pc otherPc, Thread other) {
  const auto [observation, added] = run_.observe(kind, waiter.pc, otherPc);
  if (!added) return;
  facts::Hazard& hazard = observation.hazard;
  hazard.first = {.thread = waiter.threads.front()};
  hazard.second = {.thread = other};
  hazard.withinWarp = llvm::all_of(waiter.threads, [&](Thread thread) {
    const auto warp = std::ranges::equal_range(waiter.threads, thread / kWarpSize, {},
                                               [](Thread t) { return t / kWarpSize; });
    return static_cast<int>(warp.size()) == std::popcount(liveLanes_[thread / kWarpSize]);
  });

  const auto controllers = plan_.controllers(kind == Kind::EarlyExit ? otherPc : waiter.pc);
  const auto cause =
      std::ranges::max_element(controllers, {}, [&](Pc branch) { return run_.coverage[branch].splitAt; });
  if (cause == controllers.end()) return;
  hazard.cause = plan_.code[*cause].site;
  observation.taint = run_.coverage[*cause].taint;
  hazard.byData = (observation.taint & kThreadData) != 0;
  observation.provided = comparesSizes(plan_, plan_.code[*cause].args[0]);
}

void Machine::warpSync(const ir::Instr& instr) {
  const Operand masks = operand(instr, 0);
  llvm::SmallVector<std::uint32_t, 32> present(liveLanes_.size());
  for (const Thread thread : threads_) present[thread / kWarpSize] |= 1U << (thread % kWarpSize);
  Threads early;
  std::erase_if(threads_, [&](Thread thread) {
    const std::size_t warp = thread / kWarpSize;
    return (masks[thread] & liveLanes_[warp] & ~present[warp]) != 0 && (early.push_back(thread), true);
  });
  synchronizeWarps(threads_, [&](Thread thread) { return static_cast<std::uint32_t>(masks[thread]); });
  // The rest of their mask may be heading for another __syncwarp.
  if (!early.empty()) waiting_.push_back({pc_, std::move(early), run_.work});
}

void Machine::synchronizeWarps(const Threads& threads, llvm::function_ref<std::uint32_t(Thread)> maskOf) {
  llvm::SmallMapVector<std::pair<unsigned, std::uint32_t>, llvm::SmallVector<Thread, kWarpSize>, 8> sets;
  for (const Thread thread : threads) sets[{thread / kWarpSize, maskOf(thread)}].push_back(thread);
  for (const auto& [key, members] : sets) races_->clocks.synchronize(members);
  run_.work += sets.size() * threadCount_ / 4;
}

void Machine::namedBarrier(const ir::Instr& instr) {
  std::map<std::int64_t, Threads> arrivals;
  for (const Thread thread : threads_) arrivals[operand(instr, 0)[thread]].push_back(thread);
  if (operand(instr, 2)[0] != 0) wait();
  for (const auto& [id, threads] : arrivals) {
    NamedBarrier& barrier = namedBarriers_[id];
    races_->clocks.release(threads, barrier.clock);
    barrier.arrived += static_cast<std::int64_t>(threads.size());
    if (barrier.arrived < operand(instr, 1)[threads.front()]) continue;
    const Threads released = takeWaiting(Op::NamedBarrier, [&](const ir::Instr& other, Thread thread) {
      return operand(other, 0)[thread] == id;
    });
    races_->clocks.acquire(released, barrier.clock);
    namedBarriers_.erase(id);
  }
}

void Machine::forgetHistory() {
  if (!races_) return;
  for (auto& pending : copies_) {
    for (const Copy& copy : std::exchange(pending, {})) finishCopy(copy, races_->clocks.now());
  }
  for (auto& [address, barrier] : mbarriers_) {
    for (const Copy& copy : std::exchange(barrier.copies, {})) finishCopy(copy, copy.released);
  }
  races_->barrier();
}

}  // namespace smemlint::explore
