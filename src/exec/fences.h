#pragma once

#include "smemlint/exec/order.h"
#include "smemlint/ir/instr.h"

namespace smemlint::exec {

/// Passes vector clocks through flags and arrivals: whole for release and acquire, and otherwise only as far
/// as fences allow (PTX ISA 8.8).
class FenceClocks {
 public:
  FenceClocks(HappensBefore& order, std::size_t threads) : order_(order), threads_(threads) {}

  /// Tracks accesses to other blocks, for FenceKind::OwnBlock. Call it before each access.
  void noteAccess(Thread thread, bool remote) {
    localUntil_.resize(threads_);
    HappensBefore::Time& until = localUntil_[thread];
    until = !remote ? 0 : until != 0 ? until : order_.tick(thread).time;
    anyRemote_ |= remote;
  }

  /// Snapshots the threads' clocks. An OwnBlock fence excludes only a thread's trailing remote accesses,
  /// since a clock cannot have gaps. Returns false if it may have released too much.
  bool releaseFence(ThreadSpan threads, const ir::Instr& fence) {
    const bool holdsBack = anyRemote_ && fence.as<ir::FenceKind>() == ir::FenceKind::OwnBlock;
    released_.resize(threads_);
    const HappensBefore::Time now = order_.tick(threads.front()).time;
    for (const Thread thread : threads) {
      const HappensBefore::Time time = holdsBack && localUntil_[thread] != 0 ? localUntil_[thread] : now;
      const auto advance = [&](Snapshot& released) {
        released = {order_.knowledgeOf(thread), std::max(released.time, time)};
      };
      advance(released_[thread].inBlock);
      if (fence.reach != ir::MemoryScope::Block) advance(released_[thread].everywhere);
    }
    return !holdsBack;
  }

  void acquireFence(ThreadSpan threads) {
    for (const Thread thread : received_.empty() ? ThreadSpan() : threads) {
      if (!received_[thread].empty()) order_.acquire(thread, std::exchange(received_[thread], {}));
    }
  }

  void send(ThreadSpan threads, bool releases, HappensBefore::Clock& signal, bool toOtherBlock = false) {
    if (releases) return order_.release(threads, signal);
    for (const Thread thread : released_.empty() ? ThreadSpan() : threads) {
      const auto& [knowledge, time] = toOtherBlock ? released_[thread].everywhere : released_[thread].inBlock;
      if (knowledge) HappensBefore::join(signal, *knowledge);
      if (time != 0) HappensBefore::join(signal, HappensBefore::Moment{thread, time});
    }
  }

  void receive(ThreadSpan threads, bool acquires, const HappensBefore::Clock& signal) {
    if (signal.empty()) return;
    if (acquires) return order_.acquire(threads, signal);
    received_.resize(threads_);
    for (const Thread thread : threads) HappensBefore::join(received_[thread], signal);
  }

 private:
  struct Snapshot {
    HappensBefore::Knowledge knowledge;
    HappensBefore::Time time = 0;
  };

  struct ReleasedClocks {
    Snapshot inBlock;
    Snapshot everywhere;
  };

  HappensBefore& order_;
  std::size_t threads_;
  std::vector<ReleasedClocks> released_;        ///< Each thread's clock at its latest release fence.
  std::vector<HappensBefore::Clock> received_;  ///< The clocks that each thread's next fence acquires.
  /// When each thread's trailing remote accesses began, or 0 if its latest access was local.
  std::vector<HappensBefore::Time> localUntil_;
  bool anyRemote_ = false;
};

}  // namespace smemlint::exec
