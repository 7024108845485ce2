#pragma once

#include "smemlint/exec/order.h"

namespace smemlint::exec {

/// Tracks the happens-before order that flags in global memory and their fences create. A flag write carries
/// all that was fenced before it. Until the reader fences too, it has only *heard of* those accesses: they
/// are done, but a plain load may still hit a stale cache.
class GlobalFlagOrder {
 public:
  GlobalFlagOrder(HappensBefore& order, const ThreadLayout& threadLayout, bool isCluster, std::uint64_t& work)
      : order_(order), layout_(threadLayout), isCluster_(isCluster), work_(work) {}

  void fence(ThreadSpan threads, const ir::Instr& fence);
  void send(Thread thread, std::int64_t address, const ir::Instr& write);
  void receive(Thread thread, std::int64_t address, const ir::Instr& read);

  [[nodiscard]] bool hasHeardOf(HappensBefore::Moment earlier, Thread later) const;
  /// True if the scope of an atomic or a fence includes the run's other blocks.
  [[nodiscard]] bool crossesBlocks(const ir::Instr& instr) const {
    return instr.reach == ir::MemoryScope::Device || (instr.reach == ir::MemoryScope::Cluster && isCluster_);
  }

 private:
  enum Scope : std::uint8_t { kInBlock, kEverywhere };

  /// A thread's latest fence of one scope or a wider one.
  struct FenceSnapshot {
    HappensBefore::Time time = 0;
    HappensBefore::Knowledge knowledge;
  };

  struct FlagClocks {
    HappensBefore::Knowledge everywhere;
    std::map<unsigned, HappensBefore::Knowledge> inBlock;
  };

  /// When a thread first read a flag, and the vector clocks that its latest read received.
  struct FlagRead {
    HappensBefore::Moment when;
    std::array<HappensBefore::Knowledge, 2> byScope;
  };
  using FlagReads = std::map<std::pair<Thread, std::int64_t>, FlagRead>;

  /// The join of the clocks that a thread has received from flags, up to scope `widest`.
  HappensBefore::Clock heardBy(Thread thread, Scope widest);
  HappensBefore::Clock publishedFor(Thread thread, Scope scope);
  void add(HappensBefore::Knowledge& into, const HappensBefore::Clock& more);

  HappensBefore& order_;
  const ThreadLayout& layout_;
  bool isCluster_;
  std::uint64_t& work_;
  std::vector<std::array<FenceSnapshot, 2>> publications_;  ///< Indexed by thread and scope.
  std::map<std::int64_t, FlagClocks> signals_;
  std::map<unsigned, FlagReads> receipts_;  ///< Keyed by block.
};

}  // namespace smemlint::exec
