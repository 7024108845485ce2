#pragma once

#include "memory_taints.h"
#include "world.h"

namespace smemlint::exec {

class SharedMemory {
 public:
  SharedMemory(State& state, const Launch& launch)
      : state_(state), launch_(launch), objects_(state.plan.program.shared.size() * state.layout.blocks) {}

  /// Runs one thread's access, and returns the value read.
  TaintedValue access(const Instr& instr, Thread thread, PeerAddresses::PeerLocation place, bool everyThread);
  /// The fast path for a load, store or copy within one array of the threads' own block. Returns false if it
  /// does not apply.
  bool accessPlainly(const Instr& instr, bool everyThread);
  void readMatrix(const Instr& instr);
  void taintTargets(Pc store, Taint taint);
  void finishStep(const Instr& instr, bool alike);

 private:
  enum ByteState : std::uint8_t { kInitialized = 1, kKnown = 2, kMbarrier = 4 };

  struct Object {
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> states;
    MemoryTaints taints;
    std::map<std::int64_t, HappensBefore::Clock> flags;  ///< The vector clock of each atomic, by offset.
    bool hasMbarriers = false;
  };

  [[nodiscard]] bool startsUnlikeLeader(Thread thread) const;
  [[nodiscard]] TaintedValue limitOf(std::uint32_t object) const;
  bool hasRoomFor(const Access& access);
  void noteOverrun(const Access& access, TaintedValue limit, bool pastLaunch);
  Object& reach(const Access& access);
  [[nodiscard]] bool isPadding(std::uint32_t object, std::int64_t offset) const;
  TaintedValue read(const Instr& instr, const Object& object, Access& access);
  [[nodiscard]] std::optional<std::uint32_t> plainBytes(const Instr& instr) const;
  void storeAll(const Instr& instr, Object& object, llvm::MutableArrayRef<Access> accesses);
  Taint loadAll(const Instr& instr, const Object& object, llvm::MutableArrayRef<Access> accesses);
  static std::uint8_t commonState(const Object& object, const Access& access);
  [[nodiscard]] bool isRaggedBulk(const Instr& instr, std::int64_t bytes) const;
  void noteOverwrittenMbarriers(const Object& object, const Access& access);
  void checkUse(const Instr& instr, Access& access);
  [[nodiscard]] bool isRemote(const Access& access) const;
  void passClocks(const Instr& instr, const Access& access);
  static bool holds(const Object& object, const Access& access);
  void write(Object& object, const Access& access, Taint taint, bool initializes);
  std::uint32_t bytesOf(const Instr& instr, Thread thread, std::uint32_t object);

  State& state_;
  const Launch& launch_;
  std::vector<Object> objects_;
  llvm::SmallVector<Access, 0> step_;
  std::set<std::pair<Pc, bool>> overruns_;  ///< Reported overruns: pc, and if a larger launch has room.
  /// The object of this step's latest overrun, and whether that lay above it.
  std::optional<std::pair<std::uint32_t, bool>> latestOverrun_;
};

}  // namespace smemlint::exec
