#pragma once

#include <map>

#include "smemlint/exec/order.h"

namespace smemlint::exec {

/// The order that atomic and volatile accesses to global memory pass on, with the fences around them.
///
/// A write carries all that fences have published and that its thread knows of, so a barrier may stand
/// between the fence and the write. Until the reader has a fence of its own, it has only *heard of* those
/// accesses: they are done, but a plain load may still find an older value in its cache.
class Signals {
 public:
  /// `work` is the run's count of steps.
  Signals(Order& order, const ThreadLayout& threadLayout, bool isCluster, std::uint64_t& work)
      : order_(order), threadLayout_(threadLayout), isCluster_(isCluster), work_(work) {}

  void fence(llvm::ArrayRef<Thread> threads, const ir::Instr& fence);
  void send(Thread thread, std::int64_t address, const ir::Instr& write);
  void receive(Thread thread, std::int64_t address, const ir::Instr& read);

  [[nodiscard]] bool hasHeardOf(Order::Moment earlier, Thread later) const;
  /// Whether an atomic or a fence counts for the other blocks of the run.
  [[nodiscard]] bool crossesBlocks(const ir::Instr& instr) const {
    return instr.reach == ir::Reach::Device || (instr.reach == ir::Reach::Cluster && isCluster_);
  }

 private:
  enum Scope : std::uint8_t { kInBlock, kEverywhere };

  /// A thread's latest fence of one scope or a wider one.
  struct Publication {
    Order::Time time = 0;
    Order::Knowledge knowledge;
  };

  struct Signal {
    Order::Knowledge everywhere;
    std::map<unsigned, Order::Knowledge> inBlock;
  };

  /// What a thread has read at one address. It has the time of the first read and the contents of the last.
  struct Receipt {
    Order::Moment when;
    std::array<Order::Knowledge, 2> byScope;
  };
  using Receipts = std::map<std::pair<Thread, std::int64_t>, Receipt>;

  /// All that a thread has heard of, by signals up to a scope.
  Order::Clock heardBy(Thread thread, Scope widest);
  Order::Clock publishedFor(Thread thread, Scope scope);
  void add(Order::Knowledge& into, const Order::Clock& more);

  Order& order_;
  const ThreadLayout& threadLayout_;
  bool isCluster_;
  std::uint64_t& work_;
  std::vector<std::array<Publication, 2>> publications_;  ///< By thread and scope.
  std::map<std::int64_t, Signal> signals_;
  std::map<unsigned, Receipts> receipts_;  ///< By block.
};

}  // namespace smemlint::exec
