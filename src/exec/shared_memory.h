#pragma once

#include <map>
#include "memory_taints.h"
#include "world.h"

namespace smemlint::exec {

/// The contents of the shared memory of a run's blocks.
class SharedMemory {
 public:
  SharedMemory(State& state, const Launch& launch)
      : state_(state),
        launch_(launch),
        objects_(state.plan.program.shared.size() * state.threadLayout.blocks) {}

  /// One thread's part in the present instruction. Returns what it reads.
  Word access(const ir::Instr& instr, Thread thread, Peers::Place place, bool everyThread);
  /// All threads' parts in the usual load, store or copy, which stays within one array of the thread's own
  /// block. Returns false if the instruction is any other.
  bool accessPlainly(const ir::Instr& instr, bool everyThread);
  /// All threads' parts in a MatrixRead.
  void readMatrix(const ir::Instr& instr);
  /// Adds a taint to all words of the objects that a store may reach.
  void taintTargets(Pc store, Taint taint);
  /// Tells the observers of the instruction's accesses.
  void finishStep(const ir::Instr& instr, bool alike);

 private:
  enum ByteState : std::uint8_t { kInitialized = 1, kKnown = 2, kMbarrier = 4 };

  struct Object {
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> states;
    MemoryTaints taints;
    std::map<std::int64_t, Order::Clock> flags;  ///< What the atomic at an offset hands to its readers.
    bool hasMbarriers = false;
  };

  [[nodiscard]] bool startsUnlikeLeader(Thread thread) const;
  [[nodiscard]] Word limitOf(std::uint32_t object) const;
  bool hasRoomFor(const Access& access);
  void noteStray(const Access& access, Word limit, bool pastLaunch);
  Object& reach(const Access& access);
  [[nodiscard]] bool isPadding(std::uint32_t object, std::int64_t offset) const;
  Word read(const ir::Instr& instr, const Object& object, Access& access);
  [[nodiscard]] std::optional<std::uint32_t> plainBytes(const ir::Instr& instr) const;
  void storeAll(const ir::Instr& instr, Object& object, llvm::MutableArrayRef<Access> accesses);
  Taint loadAll(const ir::Instr& instr, const Object& object, llvm::MutableArrayRef<Access> accesses);
  static std::uint8_t commonState(const Object& object, const Access& access);
  [[nodiscard]] bool isRaggedBulk(const ir::Instr& instr, std::int64_t bytes) const;
  void noteOverwrittenMbarriers(const Object& object, const Access& access);
  void checkUse(const ir::Instr& instr, Access& access);
  [[nodiscard]] bool isRemote(const Access& access) const;
  void passClocks(const ir::Instr& instr, const Access& access);
  static bool holds(const Object& object, const Access& access);
  void write(Object& object, const Access& access, Taint taint, bool initializes);
  std::uint32_t bytesOf(const ir::Instr& instr, Thread thread, std::uint32_t object);

  State& state_;
  const Launch& launch_;
  std::vector<Object> objects_;
  llvm::SmallVector<Access, 0> step_;
  std::set<std::pair<Pc, bool>>
      strays_;  ///< The instructions that have strayed, and whether past the launch.
};

}  // namespace smemlint::exec
