#pragma once

#include <array>
#include <deque>
#include <map>

#include "smemlint/exec/events.h"

namespace smemlint::exec {

/// An asynchronous access. It is under way until some thread learns that it has ended.
struct Operation {
  Access access;
  /// Its place among those that end together: the number of its group, or of its credit at an mbarrier.
  std::optional<std::uint32_t> batch;
};

/// The operations that are under way, oldest first.
class Operations {
 public:
  using Queue = std::deque<Operation>;

  explicit Operations(std::size_t threads) : threads_(threads) {}

  /// Those that no mbarrier has taken over.
  Queue& of(ir::Transfer transfer, Thread thread) {
    std::vector<Queue>& queues = ofThread_.at(ir::mode(withoutTensor(transfer)));
    queues.resize(threads_);
    return queues[thread];
  }
  Queue& ofMbarrier(std::int64_t address) { return ofMbarrier_[address]; }

  /// Puts those that are in no batch yet into one.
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
  std::array<std::vector<Queue>, ir::mode(ir::Transfer::TensorCore) + 1> ofThread_;
  std::map<std::int64_t, Queue> ofMbarrier_;
};

}  // namespace smemlint::exec
