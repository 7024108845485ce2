#include "deferred_accesses.h"
#include "shadow_memory.h"

namespace smemlint::detect {
namespace {

using ir::Action;
using Record = ShadowMemory::Record;
using WordAccess = ShadowMemory::WordAccess;

/// For a proof by runs: notes the first race of a run, and misses none. Stored values excuse a race only if
/// they are constants, since others may differ in the next run.
class RaceFreedomChecker final : public Detector {
 public:
  RaceFreedomChecker(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen),
        shadow_(plan, seen, kSharedMemory, ShadowMemory::Retention::All),
        deferred_(plan) {}

  void onShared(const RunState& runState, const SharedStep& step) override {
    const ir::Instr& instr = plan.code[step.pc];
    if (seen.unordered || (isContract(instr) && !placesMbarrier(instr))) return;
    shadow_.follow(runState);
    alike_.assign(step.alike.size(), step.accesses.front());
    for (auto [access, thread] : llvm::zip(alike_, step.alike)) access.thread = thread;
    const llvm::ArrayRef<Access> accesses = alike_.empty() ? step.accesses : llvm::ArrayRef(alike_);
    const auto enterAt = [&](const Access& access, Order::Time time) { enter(runState.order, access, time); };
    if (deferred_.defer(runState, accesses, enterAt)) return;
    for (const Access& access : accesses) enterAt(access, runState.order.now());
  }

  void onCompleted(const RunState& runState, const Access& access, Order::Moment when) override {
    if (seen.unordered) return;
    shadow_.follow(runState);
    deferred_.complete(runState, access,
                       [&](const Access& plain, Order::Time time) { enter(runState.order, plain, time); });
    shadow_.forEachWord(access, [&](const WordAccess& piece) { shadow_.complete(piece, when); });
  }

 private:
  void enter(const Order& order, Access access, Order::Time time) {
    const ir::Instr& instr = plan.code[access.pc];
    access.hasValue = instr.op == ir::Op::Store && carriesValue(instr) && plan.values[instr.args[1]].constant;
    access.value = access.hasValue ? plan.values[instr.args[1]].bits : 0;
    if (placesMbarrier(instr)) access.action = Action::Write;
    shadow_.forEachWord(access, [&](const WordAccess& piece) {
      ShadowMemory::Cell& cell = piece.cell;
      if ((cell.holdsMbarrier && !placesMbarrier(instr)) || cell.pendingCopies != 0 ||
          (cell.pendingReads != 0 && access.action != Action::Read))
        clash(access.pc, access.pc);
      cell.holdsMbarrier = placesMbarrier(instr) && instr.as<ir::TouchKind>() == ir::TouchKind::Locate;
      shadow_.forEachUnordered(
          piece, [&](const Record& record) { return !isExcused(order, record, piece); },
          [&](const Record& record, ShadowMemory::Accessor /*earlier*/) { clash(record.pc, access.pc); });
      if (access.checksOnly) return;
      if (!access.hasValue && (access.action == Action::Write || access.action == Action::Copy))
        shadow_.dropCovered(piece);
      isAsync(instr) ? ShadowMemory::start(piece) : shadow_.add(piece, {access.thread, time});
    });
  }

  /// Atomics do not race, nor do stores of one constant, and a thread that has seen one of those reads that
  /// constant.
  [[nodiscard]] bool isExcused(const Order& order, const Record& record, const WordAccess& piece) const {
    const Access& access = piece.access;
    if (access.action == Action::Atomic) return record.action == Action::Atomic;
    if (access.action != Action::Read) return piece.storesSameAs(record);
    const auto isPast = [&](ShadowMemory::Accessor store) {
      return order.ordered(store.when, access.thread);
    };
    return record.hasValue && shadow_.anyRecord(piece.cell.writes, [&](const Record& other) {
      return other.hasValue && other.value == record.value && other.mask == record.mask &&
             llvm::any_of(other.accessors, isPast);
    });
  }

  void clash(Pc earlier, Pc later) {
    if (!seen.unordered) seen.unordered = {earlier, later};
  }

  ShadowMemory shadow_;
  DeferredAccesses deferred_;
  std::vector<Access> alike_;
};

}  // namespace

std::unique_ptr<Detector> watchRaceFreedom(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<RaceFreedomChecker>(plan, seen);
}

}  // namespace smemlint::detect
