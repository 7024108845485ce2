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

  void releaseFence(llvm::ArrayRef<Thread> threads, ir::Reach reach) {
    released_.resize(threads_);
    const Order::Time now = order_.tick(threads.front()).time;
    for (const Thread thread : threads) {
      released_[thread].inBlock = {order_.knowledgeOf(thread), now};
      if (reach != ir::Reach::Block) released_[thread].everywhere = released_[thread].inBlock;
    }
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
};

}  // namespace smemlint::exec
