#include "smemlint/exec/signals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace smemlint::exec {
namespace {

/// Joining this many clock entries costs one step.
constexpr std::size_t kEntriesPerStep = 8;

}  // namespace

void GlobalFlagOrder::add(HappensBefore::Knowledge& into, const HappensBefore::Clock& more) {
  if (more.empty()) return;
  auto joined = std::make_shared<HappensBefore::Clock>(more);
  if (into) HappensBefore::join(*joined, *into);
  work_ += joined->size() / kEntriesPerStep;
  into = std::move(joined);
}

HappensBefore::Clock GlobalFlagOrder::heardBy(Thread thread, Scope widest) {
  HappensBefore::Clock heard;
  llvm::SmallPtrSet<const HappensBefore::Clock*, 4> joined;
  for (const FlagRead& receipt : llvm::make_second_range(receipts_[layout_.blockOf(thread)])) {
    ++work_;
    if (!order_.ordered(receipt.when, thread)) continue;
    for (const HappensBefore::Knowledge& contents : llvm::ArrayRef(receipt.byScope).take_front(widest + 1)) {
      if (!contents || !joined.insert(contents.get()).second) continue;
      HappensBefore::join(heard, *contents);
      work_ += contents->size() / kEntriesPerStep;
    }
  }
  return heard;
}

/// Runs a fence, once for each run of threads that have equal clocks and have read no flag.
void GlobalFlagOrder::fence(ThreadSpan threads, const ir::Instr& fence) {
  const Scope scope = crossesBlocks(fence) ? kEverywhere : kInBlock;
  const auto hasRead = [&](Thread thread) {
    const FlagReads& receipts = receipts_[layout_.blockOf(thread)];
    const auto next = receipts.lower_bound({thread, INT64_MIN});
    return next != receipts.end() && next->first.first == thread;
  };
  publications_.resize(layout_.count());
  const HappensBefore::Time now = order_.tick(threads.front()).time;
  while (!threads.empty()) {
    const Thread leader = threads.front();
    const auto alike = threads.take_while([&](Thread thread) {
      return thread == leader || (layout_.blockOf(thread) == layout_.blockOf(leader) &&
                                  order_.knowledgeOf(thread) == order_.knowledgeOf(leader) &&
                                  !hasRead(thread) && !hasRead(leader));
    });
    threads = threads.drop_front(alike.size());
    if (const HappensBefore::Clock heard = heardBy(leader, scope); acquires(fence) && !heard.empty())
      order_.acquire(alike, heard);
    if (!releases(fence)) continue;
    HappensBefore::Knowledge knowledge = order_.knowledgeOf(leader);
    if (scope == kInBlock || !acquires(fence)) add(knowledge, heardBy(leader, kEverywhere));
    for (const Thread thread : alike)
      std::fill_n(publications_[thread].begin(), scope + 1, FenceSnapshot{now, knowledge});
  }
}

HappensBefore::Clock GlobalFlagOrder::publishedFor(Thread thread, Scope scope) {
  HappensBefore::Clock published;
  const HappensBefore::Clock* latest = nullptr;
  for (const Thread other : publications_.empty() ? Threads{} : layout_.threadsOf(layout_.blockOf(thread))) {
    const auto& [time, knowledge] = publications_[other].at(scope);
    if (time == 0 || !order_.ordered({other, time}, thread)) continue;
    HappensBefore::join(published, HappensBefore::Moment{other, time});
    if (!knowledge || std::exchange(latest, knowledge.get()) == knowledge.get()) continue;
    HappensBefore::join(published, *knowledge);
    work_ += knowledge->size() / kEntriesPerStep;
  }
  work_ += publications_.empty() ? 0 : layout_.blockSize;
  return published;
}

/// Adds the writer's clocks to a flag, which accumulates them like a release sequence (PTX ISA 8.9.1).
void GlobalFlagOrder::send(Thread thread, std::int64_t address, const ir::Instr& write) {
  HappensBefore::Clock released;
  if (releases(write)) order_.release(thread, released);
  for (const Scope scope : {kInBlock, kEverywhere}) {
    if (scope == kEverywhere && !crossesBlocks(write)) return;
    HappensBefore::Clock contents = publishedFor(thread, scope);
    HappensBefore::join(contents, released);
    if (contents.empty()) continue;
    FlagClocks& signal = signals_[address];
    add(scope == kEverywhere ? signal.everywhere : signal.inBlock[layout_.blockOf(thread)], contents);
  }
}

void GlobalFlagOrder::receive(Thread thread, std::int64_t address, const ir::Instr& read) {
  const auto found = signals_.find(address);
  if (found == signals_.end()) return;
  const unsigned block = layout_.blockOf(thread);
  const std::array contents{found->second.inBlock[block],
                            crossesBlocks(read) ? found->second.everywhere : nullptr};
  if (!acquires(read)) {
    receipts_[block]
        .try_emplace({thread, address}, HappensBefore::Moment{thread, order_.now()})
        .first->second.byScope = contents;
    return;
  }
  for (const HappensBefore::Knowledge& clock : contents) {
    if (!clock) continue;
    order_.acquire(thread, *clock);
    work_ += clock->size() / kEntriesPerStep;
  }
}

bool GlobalFlagOrder::hasHeardOf(HappensBefore::Moment earlier, Thread later) const {
  const auto found = receipts_.find(layout_.blockOf(later));
  return found != receipts_.end() &&
         llvm::any_of(llvm::make_second_range(found->second), [&](const FlagRead& receipt) {
           ++work_;
           return order_.ordered(receipt.when, later) &&
                  (HappensBefore::covers(receipt.byScope[kInBlock], earlier) ||
                   HappensBefore::covers(receipt.byScope[kEverywhere], earlier));
         });
}

}  // namespace smemlint::exec
