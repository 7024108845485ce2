#pragma once

#include "global_memory.h"
#include "shared_memory.h"
#include "variables.h"

namespace smemlint::exec {

/// A block's launch, its shared memory, and global memory whose contents are a hash of the address.
class DeviceWorld final : public World {
 public:
  DeviceWorld(State& state, const Launch& launch)
      : state_(state), launch_(launch), variables_(state), shared_(state, launch), global_(state) {}

  void execute(const ir::Instr& instr) override;
  void access(const ir::Instr& instr) override;
  void taintTargets(Pc store, Taint taint) override;
  bool excuses(FailedPrecondition& failure) override;

 private:
  void builtin(const ir::Instr& instr);
  /// In its cluster.
  [[nodiscard]] std::int64_t positionOf(unsigned block, unsigned axis) const;
  void blockIndex(const ir::Instr& instr);
  void cluster(const ir::Instr& instr);
  void peer(const ir::Instr& instr);
  void isRemote(const ir::Instr& instr);
  void threadIndex(const ir::Instr& instr);
  [[nodiscard]] Word parameter(const ir::Instr& instr) const;
  void opaque(const ir::Instr& instr);
  [[nodiscard]] Peers::Place locate(std::int64_t address, Thread thread,
                                    llvm::ArrayRef<std::uint32_t> objects) const;
  bool loadPlainData(const ir::Instr& instr);
  [[nodiscard]] std::int64_t chosenOr(std::int64_t data, std::uint64_t key, ir::Type type) const;
  Word accessVariable(const ir::Instr& instr, const OuterAccess& access);
  Word accessGlobal(const ir::Instr& instr, const OuterAccess& access);
  /// What global memory holds where no thread of the run has written.
  Word sample(const ir::Instr& instr, const OuterAccess& access);

  State& state_;
  const Launch& launch_;
  Variables variables_;
  SharedMemory shared_;
  GlobalMemory global_;
  std::array<std::vector<std::int64_t>, 4> threadIndices_;  ///< By axis, and then the rank.
};

}  // namespace smemlint::exec
