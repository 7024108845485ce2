#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/exec/signals.h"
#include "smemlint/ir/address.h"
#include "smemlint/ir/barrier_fault.h"

namespace smemlint::exec {

/// One thread's access to some bytes of a shared object. It is small, since a run makes millions.
struct Access {
  Pc pc = 0;
  Thread thread = 0;
  ir::Action action = ir::Action::Read;
  bool hasValue : 1 = false;
  bool everyThread : 1 = false;  ///< All threads at the instruction access these same bytes.
  bool silent : 1 = false;       ///< A write of what the bytes already hold.
  bool checksOnly : 1 = false;   ///< Check but do not record: another thread represents the warpgroup.
  bool uninitialized : 1 = false;
  std::uint16_t object = 0;
  std::uint16_t block = 0;  ///< The block that owns the memory.
  std::uint32_t bytes = 0;
  std::int64_t offset = 0;
  std::int64_t value = 0;  ///< The stored value, if `hasValue`.

  static Access at(ir::Address address, unsigned block, Pc pc, Thread thread, ir::Action action) {
    return {.pc = pc,
            .thread = thread,
            .action = action,
            .object = static_cast<std::uint16_t>(address.object),
            .block = static_cast<std::uint16_t>(block),
            .offset = address.offset};
  }
};

/// The accesses of the threads that run an instruction together, in ascending order of thread.
struct SharedAccessBatch {
  Pc pc = 0;
  llvm::ArrayRef<Access> accesses;
  /// If not empty, these threads all make one access; `accesses` has only the first two and the last.
  ThreadSpan alike;
  DynamicBufferViews::Id view = 0;  ///< The pointer variable that a dynamic shared address came from.
  std::int64_t offsetBits = 0;      ///< The bitwise OR of all offsets.
  bool anyUninitialized = false;
};

/// The threads that reach a synchronisation instruction together.
struct SyncArrival {
  Pc pc = 0;
  ThreadSpan threads;
  /// Where a thread's first operand points, and in which block.
  llvm::function_ref<std::pair<ir::Address, unsigned>(Thread)> targetOf;
};

/// One thread's access to global memory that the kernel may write.
struct GlobalAccess {
  Pc pc = 0;
  Thread thread = 0;
  std::int64_t address = 0;
  std::uint32_t bytes = 0;
  std::optional<std::int64_t> value;  ///< The stored value, if the run computes it.
  bool initial = false;               ///< The load reads bytes that no thread has written.
};

struct OutOfBoundsAccess {
  const Access& access;
  bool pastLaunch = false;  ///< A launch with more dynamic bytes would have had room.
  Taint taint = 0;          ///< The taints of the address, path condition and object size.
};

/// Threads at the same instruction.
struct ThreadGroup {
  Pc pc = 0;
  Threads threads;
  std::uint64_t since = 0;  ///< When the threads began to wait, in steps of the run.
};

struct ThreadExit {
  Pc pc;  ///< The Exit, or kNoPc for the end of the kernel.
  Thread thread;
  std::uint64_t when;
};

struct BarrierRelease {
  llvm::ArrayRef<ThreadGroup> groups;
  llvm::ArrayRef<ThreadExit> departures;    ///< The exits since the previous barrier.
  llvm::ArrayRef<std::uint32_t> liveLanes;  ///< A lane mask for each warp.
};

/// One thread at one instruction.
struct Step {
  Pc pc = ir::kNoPc;
  Thread thread = 0;
};

struct SyncFault {
  ir::BarrierFault what;
  Step first;
  Step second;          ///< The related step, such as the barrier's initialisation.
  ir::Address address;  ///< The address of the mbarrier, if one is involved.
  unsigned block = 0;
  Taint taint = 0;  ///< The taints of the barrier's operands.
};

/// A warp collective whose mask disagrees with the lanes that execute it.
struct MaskFault {
  enum class Kind : std::uint8_t { CallerOutside, NeverCome, AbsentSource, PartialWarp, PartialWarpgroup };

  Kind kind = Kind::CallerOutside;
  Step first;   ///< A thread that calls the collective.
  Step second;  ///< A missing thread, and where it waits, if anywhere.
  std::uint32_t mask = 0;
  std::uint32_t lanes = 0;  ///< All lanes of the warp with the same fault.
  Taint taint = 0;          ///< The taints of the operands.
};

struct RunState {
  const ExecutionPlan& plan;
  const Launch& launch;
  const ThreadLayout& threadLayout;
  const HappensBefore& order;
  const GlobalFlagOrder& signals;
  const Run& run;

  [[nodiscard]] unsigned blockOf(Thread thread) const { return threadLayout.blockOf(thread); }
  [[nodiscard]] Thread rankOf(Thread thread) const { return threadLayout.rankOf(thread); }
  /// A dense index for the accessed pair of block and shared object.
  [[nodiscard]] std::size_t copyOf(const Access& access) const {
    return access.block * plan.program.shared.size() + access.object;
  }
  [[nodiscard]] std::size_t copies() const { return threadLayout.blocks * plan.program.shared.size(); }
};

class Observer {
 public:
  virtual ~Observer() = default;

  /// Called for each shared access, and at the start of an asynchronous one.
  virtual void onShared(const RunState&, const SharedAccessBatch& /*step*/) {}
  /// An asynchronous operation has ended, and counts as an access at `when`.
  virtual void onCompleted(const RunState&, const Access& /*access*/, HappensBefore::Moment /*when*/) {}
  /// An arrival at the mbarrier of another block.
  virtual void onSignal(const RunState&, const Access& /*signal*/, HappensBefore::Moment /*when*/) {}
  /// A thread uses the memory of a block that its cluster does not have.
  virtual void onAbsentPeer(const RunState&, Step /*step*/, Taint /*taint*/) {}
  /// A thread fails an assertion that no inputs of the launch can meet.
  virtual void onBrokenAssertion(const RunState&, Step /*offender*/) {}
  /// Threads exit. `exit` is kNoPc at the end of the kernel.
  virtual void onDeparture(const RunState&, Pc /*exit*/, ThreadSpan /*threads*/) {}
  virtual void onProxyFence(const RunState&, ThreadSpan /*threads*/) {}
  /// Reports only a run's first barrier fault, since later ones may be consequences.
  virtual void onFault(const RunState&, const SyncFault& /*fault*/) {}
  virtual void onMaskFault(const RunState&, const MaskFault& /*fault*/) {}
  /// The lanes of a mask have converged for a shuffle or a vote.
  virtual void onConverged(const RunState&, ThreadSpan /*threads*/) {}
  /// Called only if the plan tracks global memory.
  virtual void onGlobal(const RunState&, const GlobalAccess& /*access*/) {}
  virtual void onOutOfBounds(const RunState&, const OutOfBoundsAccess& /*overrun*/) {}
  /// Code that did not run, or is not modelled, may have written to a shared object.
  virtual void onUnseenWrite(const RunState&, std::uint32_t /*object*/) {}
  /// Called only for global stores whose value the slice computes.
  virtual void onGlobalStore(const RunState&, Pc /*pc*/, Thread /*thread*/, std::int64_t /*address*/,
                             std::int64_t /*value*/) {}
  virtual void onBarrierRelease(const RunState&, const BarrierRelease& /*release*/) {}
  virtual void onFinish(const RunState&) {}

  // The events below are sent only if the run's `traced` option is set.
  virtual void onSync(const RunState&, const SyncArrival& /*step*/) {}
  virtual void onIteration(const RunState&, Pc /*loop*/, ThreadSpan /*threads*/, bool /*isFirst*/) {}
  virtual void onParameter(const RunState&, std::uint32_t /*index*/, std::int64_t /*value*/) {}
  /// An access outside shared memory, with the value read.
  virtual void onOuter(const RunState&, Pc /*pc*/, std::int64_t /*address*/, std::int64_t /*value*/) {}
};

}  // namespace smemlint::exec
