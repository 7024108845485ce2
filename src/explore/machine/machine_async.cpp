#include "machine.h"

namespace smemlint::explore {

using ir::Op;

void Machine::startCopy(const ir::Instr& instr, const Access& access) {
  races_->startCopy(access);
  if (instr.mode != 0) maybeInitialized_.insert(access.object);
  if (instr.args.size() == 3) return track(mbarriers_[operand(instr, 2)[access.thread]], {access});
  copies_.resize(threadCount_);
  committed_.resize(threadCount_);
  copies_[access.thread].push_back({access, committed_[access.thread]});
}

void Machine::finishCopy(const Copy& copy, Clocks::Time when) { races_->finishCopy(copy.access, when); }

void Machine::track(Mbarrier& barrier, Copy copy) {
  copy.released = races_->clocks.now();
  barrier.copies.push_back(copy);
}

void Machine::asyncControl(const ir::Instr& instr) {
  copies_.resize(threadCount_);
  committed_.resize(threadCount_);
  const Operand first = operand(instr, 0);
  for (const Thread thread : threads_) {
    std::deque<Copy>& pending = copies_[thread];
    if (instr.op == Op::AsyncCommit) {
      ++committed_[thread];
    } else if (instr.op == Op::AsyncWait) {
      for (; !pending.empty() && pending.front().group + first[thread] < committed_[thread];
           pending.pop_front())
        finishCopy(pending.front(), races_->clocks.now());
    } else {
      Mbarrier& barrier = mbarriers_[first[thread]];
      for (const Copy& copy : std::exchange(pending, {})) track(barrier, copy);
      if (operand(instr, 1)[thread] != 0) arrive(barrier, thread, 1);
    }
  }
}

void Machine::arrive(Mbarrier& barrier, Thread thread, std::int64_t count) {
  barrier.arrivals.push_back(thread);
  barrier.missing -= count;
  const bool completes = barrier.missing <= 0;
  if (completes || thread == threads_.back() || operand(plan_.code[pc_], 0).mask != 0)
    races_->clocks.release(std::exchange(barrier.arrivals, {}), barrier.arriving);
  if (!completes) return;
  Clocks::join(barrier.completed, barrier.arriving);
  barrier.parity ^= 1;
  barrier.missing = barrier.expected;
}

bool Machine::passMbarrier(const ir::Instr& instr, Thread thread, bool acquires) {
  Mbarrier& barrier = mbarriers_[operand(instr, 0)[thread]];
  if (barrier.expected == 0) {
    // It was set up by code that this run did not see.
    forgetHistory();
    return true;
  }
  if (barrier.parity == (operand(instr, 1)[thread] & 1)) return false;
  barrier.completed.resize(threadCount_);
  for (const Copy& copy : std::exchange(barrier.copies, {})) {
    finishCopy(copy, copy.released);
    Clocks::Time& known = barrier.completed[copy.access.thread];
    known = std::max(known, copy.released);
  }
  if (acquires) races_->clocks.acquire(thread, barrier.completed);
  return true;
}

void Machine::mbarrier(const ir::Instr& instr) {
  const Operand addresses = operand(instr, 0);
  const Operand counts = operand(instr, 1);
  if (instr.op == Op::MbarrierWait) {
    const bool together = agreed(addresses) && agreed(counts);
    Threads blocked;
    std::erase_if(threads_, [&](Thread thread) {
      return !passMbarrier(instr, thread, !together) && (blocked.push_back(thread), true);
    });
    if (together && !threads_.empty())
      races_->clocks.acquire(threads_, mbarriers_[addresses[threads_.front()]].completed);
    if (!blocked.empty()) waiting_.push_back({pc_, std::move(blocked), run_.work});
    return;
  }
  for (const Thread thread : threads_) {
    Mbarrier& barrier = mbarriers_[addresses[thread]];
    if (instr.op == Op::MbarrierInit) {
      barrier = {.expected = counts[thread], .missing = counts[thread]};
      continue;
    }
    scratch_[thread] = barrier.parity;
    if (operand(instr, 2)[thread] != 0) barrier.expected -= counts[thread];
    arrive(barrier, thread, counts[thread]);
  }
  assignScratch(instr.result, 0);
}

}  // namespace smemlint::explore
