#include "scheduler.h"

#include "smemlint/support/assert.h"

namespace smemlint::exec {

Scheduler::Scheduler(const ThreadLayout& layout, std::uint64_t& work)
    : layout_(layout),
      work_(work),
      departures_(layout.blocks),
      liveLanes_((layout.count() + kWarpSize - 1) / kWarpSize) {
  for (unsigned block = 0; block < layout.blocks; ++block)
    llvm::append_range(running, layout.threadsOf(block));
  liveLanes_ = lanesOf(running);
}

Threads Scheduler::liveThreads() const {
  Threads live;
  for (std::size_t thread = 0; thread < layout_.count(); ++thread) {
    if (isLive(thread)) live.push_back(thread);
  }
  return live;
}

LaneSets Scheduler::lanesOf(ThreadSpan threads) const {
  LaneSets lanes(liveLanes_.size());
  for (std::size_t next = 0; next < threads.size();) {
    const std::size_t warp = threads[next] / kWarpSize;
    std::uint32_t found = 0;
    for (; next < threads.size() && threads[next] / kWarpSize == warp; ++next)
      found |= 1U << (threads[next] % kWarpSize);
    lanes[warp] |= found;
  }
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

bool Scheduler::runsWhole(std::size_t team) const {
  if (running.size() % team != 0) return false;
  for (std::size_t first = 0; first < running.size(); first += team) {
    if (running[first] % team != 0 || running[first + team - 1] != running[first] + team - 1) return false;
  }
  return true;
}

bool Scheduler::othersWithin(Pc first, Pc last) const {
  const auto isWithin = [&](const ThreadGroup& group) { return first <= group.pc && group.pc <= last; };
  return (!ready_.empty() && ready_.back().pc <= last && std::ranges::any_of(ready_, isWithin)) ||
         std::ranges::any_of(waiting_, isWithin);
}

void Scheduler::makeReady(ThreadGroup group) {
  SMEMLINT_ASSERT(!group.threads.empty());
  const auto place = std::ranges::lower_bound(ready_, group.pc, std::greater<>(), &ThreadGroup::pc);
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
  std::optional<unsigned> block;
  for (const Thread thread : running) {
    SMEMLINT_ASSERT(isLive(thread));
    if (std::exchange(block, layout_.blockOf(thread)) != layout_.blockOf(thread))
      departures_[*block].push_back({exit, thread, work_});
    liveLanes_[thread / kWarpSize] &= ~(1U << (thread % kWarpSize));
  }
  running.clear();
}

void Scheduler::park(Test waits) {
  if (Threads parked = extract(running, waits); !parked.empty())
    waiting_.push_back({pc, std::move(parked), work_});
}

void Scheduler::parkAll() {
  SMEMLINT_ASSERT(!running.empty());
  waiting_.push_back({pc, std::exchange(running, {}), work_});
}

Threads Scheduler::resume(llvm::function_ref<bool(Pc)> at, llvm::function_ref<bool(Pc, Thread)> passes) {
  Threads all;
  for (ThreadGroup& group : waiting_) {
    if (!at(group.pc)) continue;
    Threads passed = extract(group.threads, [&](Thread thread) { return passes(group.pc, thread); });
    llvm::append_range(all, passed);
    if (!passed.empty()) makeReady({group.pc + 1, std::move(passed)});
  }
  std::erase_if(waiting_, [](const ThreadGroup& group) { return group.threads.empty(); });
  llvm::sort(all);
  return all;
}

void Scheduler::resumeBlock(unsigned block, llvm::function_ref<void()> finish) {
  for (std::size_t position = waiting_.size(); position-- != 0;) {
    Threads& threads = waiting_[position].threads;
    pc = waiting_[position].pc;
    running = layout_.blocks == 1
                  ? std::exchange(threads, {})
                  : extract(threads, [&](Thread thread) { return layout_.blockOf(thread) == block; });
    if (threads.empty()) waiting_.erase(waiting_.begin() + position);
    if (running.empty()) continue;
    finish();
    makeReady({pc + 1, std::exchange(running, {})});
  }
}

}  // namespace smemlint::exec
