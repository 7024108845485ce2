#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/exec/order.h"
#include "smemlint/exec/run.h"
#include "smemlint/exec/signals.h"
#include "smemlint/ir/address.h"
#include "smemlint/ir/barrier_fault.h"

/// What the interpreter tells of a run.
namespace smemlint::exec {

/// One thread's access to some bytes of a shared object. It is small, since a run makes millions.
struct Access {
  Pc pc = 0;
  Thread thread = 0;
  ir::Action action = ir::Action::Read;
  bool hasValue : 1 = false;
  bool everyThread : 1 = false;  ///< All threads at the instruction access these same bytes.
  bool silent : 1 = false;       ///< A write of what the bytes already hold.
  bool checksOnly : 1 = false;   ///< It starts an operation that another thread of its warpgroup stands for.
  bool uninitialized : 1 = false;  ///< It reads bytes that nothing has written.
  std::uint16_t object = 0;
  std::uint16_t block = 0;  ///< Whose copy of the object.
  std::uint32_t bytes = 0;
  std::int64_t offset = 0;
  std::int64_t value = 0;  ///< What a write stores, where the slice has it.

  /// At an address in the memory of a block.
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
struct SharedStep {
  Pc pc = 0;
  llvm::ArrayRef<Access> accesses;
  /// If not empty, all of these threads do the very same, and `accesses` has only the first two and the last.
  llvm::ArrayRef<Thread> alike;
  Views::Id view = 0;           ///< The name through which they reach the dynamic buffer.
  std::int64_t offsetBits = 0;  ///< Those that are set in any offset.
  bool anyUninitialized = false;
};

/// The threads that come to a synchronisation together.
struct SyncStep {
  Pc pc = 0;
  llvm::ArrayRef<Thread> threads;
  /// Where a thread's first operand points, and in which block.
  llvm::function_ref<std::pair<ir::Address, unsigned>(Thread)> targetOf;
};

/// One thread's access to global memory that the kernel may write.
struct GlobalAccess {
  Pc pc = 0;
  Thread thread = 0;
  std::int64_t address = 0;
  std::uint32_t bytes = 0;
  std::optional<std::int64_t> value;  ///< What a write stores, where the slice has it.
  bool initial = false;               ///< It reads what no thread has written.
};

/// An access outside its object.
struct OutOfBoundsAccess {
  const Access& access;
  bool pastLaunch = false;  ///< A launch with more dynamic bytes would have had room.
  Taint taint = 0;          ///< Of its address, of the branches that lead to it, and of the object's size.
};

/// Threads that stand at one instruction.
struct Group {
  Pc pc = 0;
  Threads threads;
  std::uint64_t since = 0;  ///< In steps of the run.
};

struct Departure {
  Pc pc;  ///< The Exit, or kNoPc for the end of the kernel.
  Thread thread;
  std::uint64_t when;
};

/// A block barrier lets its threads go.
struct BarrierRelease {
  llvm::ArrayRef<Group> groups;
  llvm::ArrayRef<Departure> departures;     ///< Since the meeting before.
  llvm::ArrayRef<std::uint32_t> liveLanes;  ///< By warp.
};

/// One thread at one instruction.
struct Step {
  Pc pc = ir::kNoPc;
  Thread thread = 0;
};

struct Fault {
  ir::BarrierFault what;
  Step first;
  Step second;          ///< The initialisation, the other round, or a thread that waits elsewhere.
  ir::Address address;  ///< Of an mbarrier.
  unsigned block = 0;
  Taint taint = 0;  ///< Of the barrier's operands.
};

/// A warp collective whose lanes are not those that it needs.
struct MaskFault {
  enum class Kind : std::uint8_t { CallerOutside, NeverCome, AbsentSource, PartialWarp, PartialWarpgroup };

  Kind kind = Kind::CallerOutside;
  Step first;   ///< A caller.
  Step second;  ///< A thread that takes no part, and where it waits instead, if it does.
  std::uint32_t mask = 0;
  std::uint32_t lanes = 0;  ///< All of that warp of which the same is true.
  Taint taint = 0;          ///< Of the operands.
};

/// The run so far.
struct RunState {
  const ExecutionPlan& plan;
  const Launch& launch;
  const ThreadLayout& threadLayout;
  const Order& order;
  const Signals& signals;
  const Run& run;

  /// Numbers the copies of the shared objects that the blocks have.
  [[nodiscard]] std::size_t copyOf(const Access& access) const {
    return access.block * plan.program.shared.size() + access.object;
  }
  [[nodiscard]] std::size_t copies() const { return threadLayout.blocks * plan.program.shared.size(); }
};

/// Watches a run of one block or several without changing it.
class Observer {
 public:
  virtual ~Observer() = default;

  /// For an asynchronous operation, this is its start.
  virtual void onShared(const RunState& /*runState*/, const SharedStep& /*step*/) {}
  /// An asynchronous operation now counts as an access by an agent at that time.
  virtual void onCompleted(const RunState& /*runState*/, const Access& /*access*/, Order::Moment /*when*/) {}
  /// An arrival at the mbarrier of another block.
  virtual void onSignal(const RunState& /*runState*/, const Access& /*signal*/, Order::Moment /*when*/) {}
  /// A thread uses the memory of a block that its cluster does not have.
  virtual void onAbsentPeer(const RunState& /*runState*/, Step /*step*/, Taint /*taint*/) {}
  /// At the end of the kernel, `exit` is kNoPc.
  virtual void onDeparture(const RunState& /*runState*/, Pc /*exit*/, llvm::ArrayRef<Thread> /*threads*/) {}
  virtual void onProxyFence(const RunState& /*runState*/, llvm::ArrayRef<Thread> /*threads*/) {}
  /// A run has at most one, since the next may be a consequence.
  virtual void onFault(const RunState& /*runState*/, const Fault& /*fault*/) {}
  virtual void onMaskFault(const RunState& /*runState*/, const MaskFault& /*fault*/) {}
  /// The threads have waited for the lanes of their masks, for an exchange.
  virtual void onConverged(const RunState& /*runState*/, llvm::ArrayRef<Thread> /*threads*/) {}
  /// Only with a plan that follows global memory.
  virtual void onGlobal(const RunState& /*runState*/, const GlobalAccess& /*access*/) {}
  virtual void onOutOfBounds(const RunState& /*runState*/, const OutOfBoundsAccess& /*overrun*/) {}
  /// Code that did not run, or is not modelled, may have written to a shared object.
  virtual void onUnseenWrite(const RunState& /*runState*/, std::uint32_t /*object*/) {}
  /// Only for the stores whose value the slice has.
  virtual void onGlobalStore(const RunState& /*runState*/, Pc /*pc*/, Thread /*thread*/,
                             std::int64_t /*address*/, std::int64_t /*value*/) {}
  virtual void onBarrierRelease(const RunState& /*runState*/, const BarrierRelease& /*release*/) {}
  virtual void onFinish(const RunState& /*runState*/) {}

  // Only in a traced run.
  virtual void onSync(const RunState& /*runState*/, const SyncStep& /*step*/) {}
  virtual void onIteration(const RunState& /*runState*/, Pc /*loop*/, llvm::ArrayRef<Thread> /*threads*/,
                           bool /*isFirst*/) {}
  virtual void onParameter(const RunState& /*runState*/, std::uint32_t /*index*/, std::int64_t /*value*/) {}
  /// An access to memory that is not shared, with what it yields.
  virtual void onOuter(const RunState& /*runState*/, Pc /*pc*/, std::int64_t /*address*/,
                       std::int64_t /*value*/) {}
};

}  // namespace smemlint::exec
