#include "scheduler.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

#include "smemlint/ir/architecture.h"

namespace smemlint::exec {

Scheduler::Scheduler(std::size_t threads, std::uint64_t& work)
    : running(threads), work_(work), liveLanes_((threads + kWarpSize - 1) / kWarpSize) {
  std::iota(running.begin(), running.end(), 0);
  liveLanes_ = lanesOf(running);
}

LaneSets Scheduler::lanesOf(llvm::ArrayRef<Thread> threads) const {
  LaneSets lanes(liveLanes_.size());
  for (const Thread thread : threads) lanes[thread / kWarpSize] |= 1U << (thread % kWarpSize);
  return lanes;
}

bool Scheduler::nextTurn() {
  if (!running.empty()) makeReady({pc, std::exchange(running, {})});
  if (ready_.empty()) return false;
  pc = ready_.back().pc;
  running = std::move(ready_.back().threads);
  ready_.pop_back();
  return true;
}

bool Scheduler::othersWithin(Pc first, Pc last) const {
  const auto isWithin = [&](const Group& group) { return first <= group.pc && group.pc <= last; };
  return (!ready_.empty() && ready_.back().pc <= last && std::ranges::any_of(ready_, isWithin)) ||
         std::ranges::any_of(waiting_, isWithin);
}

void Scheduler::makeReady(Group group) {
  const auto place = std::ranges::lower_bound(ready_, group.pc, std::greater<>(), &Group::pc);
  if (place == ready_.end() || place->pc != group.pc) {
    ready_.insert(place, std::move(group));
    return;
  }
  Threads merged(place->threads.size() + group.threads.size());
  std::ranges::merge(place->threads, group.threads, merged.begin());
  work_ += merged.size() / 2;
  place->threads = std::move(merged);
}

void Scheduler::retire(Pc exit) {
  departures_.push_back({exit, running.front(), work_});
  for (const Thread thread : running) liveLanes_[thread / kWarpSize] &= ~(1U << (thread % kWarpSize));
  running.clear();
}

void Scheduler::park(Test waits) {
  if (Threads parked = extract(running, waits); !parked.empty())
    waiting_.push_back({pc, std::move(parked), work_});
}

void Scheduler::parkAll() { waiting_.push_back({pc, std::exchange(running, {}), work_}); }

Threads Scheduler::resume(llvm::function_ref<bool(Pc)> at, llvm::function_ref<bool(Pc, Thread)> passes) {
  Threads all;
  for (Group& group : waiting_) {
    if (!at(group.pc)) continue;
    Threads passed = extract(group.threads, [&](Thread thread) { return passes(group.pc, thread); });
    llvm::append_range(all, passed);
    if (!passed.empty()) makeReady({group.pc + 1, std::move(passed)});
  }
  std::erase_if(waiting_, [](const Group& group) { return group.threads.empty(); });
  llvm::sort(all);
  return all;
}

void Scheduler::resumeAll(llvm::function_ref<void()> finish) {
  while (!waiting_.empty()) {
    pc = waiting_.back().pc;
    running = std::move(waiting_.back().threads);
    waiting_.pop_back();
    finish();
    makeReady({pc + 1, std::exchange(running, {})});
  }
}

}  // namespace smemlint::exec
