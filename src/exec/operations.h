#pragma once

#include <deque>

#include "smemlint/exec/events.h"

namespace smemlint::exec {

/// An asynchronous access. It is pending until some thread learns that it has ended.
struct AsyncOp {
  Access access;
  /// The number of the access's commit group, or its position among an mbarrier's copies.
  std::optional<std::uint32_t> batch;
};

/// The pending asynchronous accesses, oldest first.
class AsyncOps {
 public:
  using Queue = std::deque<AsyncOp>;

  explicit AsyncOps(std::size_t threads) : threads_(threads) {}

  /// A thread's pending accesses that no mbarrier tracks.
  Queue& of(ir::AsyncKind transfer, Thread thread) {
    std::vector<Queue>& queues = ofThread_.at(ir::mode(withoutTensor(transfer)));
    queues.resize(threads_);
    return queues[thread];
  }
  Queue& ofMbarrier(std::int64_t address) { return ofMbarrier_[address]; }

  /// Assigns `batch` to the accesses that have none yet.
  static void close(Queue& queue, std::uint32_t batch) {
    for (auto last = queue.rbegin(); last != queue.rend() && !last->batch; ++last) last->batch = batch;
  }

  template <typename Visit>
  void forEachQueue(Visit visit) {
    for (std::vector<Queue>& queues : ofThread_) std::ranges::for_each(queues, visit);
    for (auto& [address, queue] : ofMbarrier_) visit(queue);
  }

 private:
  std::size_t threads_;
  std::array<std::vector<Queue>, ir::mode(ir::AsyncKind::TensorCore) + 1> ofThread_;
  std::map<std::int64_t, Queue> ofMbarrier_;
};

}  // namespace smemlint::exec
