#pragma once

#include <vector>

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/exec/order.h"
#include "smemlint/ir/instr.h"

namespace smemlint::exec {

/// What a signal carries from one thread to another: all that the first has seen if it releases and the
/// second acquires, and otherwise only what their fences stand in for (PTX ISA 8.8).
class Fences {
 public:
  Fences(Order& order, std::size_t threads) : order_(order), threads_(threads) {}

  /// Needed only where some fence keeps to its own block. It comes before the access.
  void noteAccess(Thread thread, bool remote) {
    localUntil_.resize(threads_);
    Order::Time& until = localUntil_[thread];
    until = !remote ? 0 : until != 0 ? until : order_.tick(thread).time;
    anyRemote_ |= remote;
  }

  /// A clock cannot leave out an access without those after it, so a fence that keeps to its own block holds
  /// back only the thread's latest accesses to others. Returns false if it may have released too much.
  bool releaseFence(llvm::ArrayRef<Thread> threads, const ir::Instr& fence) {
    const bool holdsBack = anyRemote_ && fence.as<ir::FenceKind>() == ir::FenceKind::OwnBlock;
    released_.resize(threads_);
    const Order::Time now = order_.tick(threads.front()).time;
    for (const Thread thread : threads) {
      const Order::Time time = holdsBack && localUntil_[thread] != 0 ? localUntil_[thread] : now;
      const auto advance = [&](Snapshot& released) {
        released = {order_.knowledgeOf(thread), std::max(released.time, time)};
      };
      advance(released_[thread].inBlock);
      if (fence.reach != ir::Reach::Block) advance(released_[thread].everywhere);
    }
    return !holdsBack;
  }

  void acquireFence(llvm::ArrayRef<Thread> threads) {
    for (const Thread thread : received_.empty() ? llvm::ArrayRef<Thread>() : threads) {
      if (!received_[thread].empty()) order_.acquire(thread, std::exchange(received_[thread], {}));
    }
  }

  void send(llvm::ArrayRef<Thread> threads, bool releases, Order::Clock& signal, bool toOtherBlock = false) {
    if (releases) return order_.release(threads, signal);
    for (const Thread thread : released_.empty() ? llvm::ArrayRef<Thread>() : threads) {
      const auto& [knowledge, time] = toOtherBlock ? released_[thread].everywhere : released_[thread].inBlock;
      if (knowledge) Order::join(signal, *knowledge);
      if (time != 0) Order::join(signal, Order::Moment{thread, time});
    }
  }

  void receive(llvm::ArrayRef<Thread> threads, bool acquires, const Order::Clock& signal) {
    if (signal.empty()) return;
    if (acquires) return order_.acquire(threads, signal);
    received_.resize(threads_);
    for (const Thread thread : threads) Order::join(received_[thread], signal);
  }

 private:
  struct Snapshot {
    Order::Knowledge knowledge;
    Order::Time time = 0;
  };

  struct Released {
    Snapshot inBlock;
    Snapshot everywhere;
  };

  Order& order_;
  std::size_t threads_;
  std::vector<Released> released_;      ///< At each thread's latest fence.
  std::vector<Order::Clock> received_;  ///< Since then.
  /// By thread: when it turned to the memory of other blocks, or 0 if its latest access was to its own.
  std::vector<Order::Time> localUntil_;
  bool anyRemote_ = false;
};

}  // namespace smemlint::exec
