#include "deferred_accesses.h"
#include "shadow_memory.h"

namespace smemlint::detect {
namespace {

/// Finds a run's first race without sampling, for a proof. Equal stored values excuse a race only if they are
/// constants.
class RaceFreedomChecker final : public Detector {
 public:
  RaceFreedomChecker(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen),
        shadow_(plan, seen, kSharedMemory, ShadowMemory::RetentionPolicy::All),
        deferred_(plan) {}

  void onShared(const RunState& state, const SharedAccessBatch& step) override {
    const Instr& instr = plan.code[step.pc];
    if (seen.unordered || (isContract(instr) && !placesMbarrier(instr))) return;
    shadow_.follow(state);
    alike_.assign(step.alike.size(), step.accesses.front());
    for (auto [access, thread] : llvm::zip(alike_, step.alike)) access.thread = thread;
    const llvm::ArrayRef<Access> accesses = alike_.empty() ? step.accesses : llvm::ArrayRef(alike_);
    const auto enterAt = [&](const Access& access, HappensBefore::Time time) {
      enter(state.order, access, time);
    };
    if (deferred_.defer(state, accesses, enterAt)) return;
    for (const Access& access : accesses) enterAt(access, state.order.now());
  }

  void onCompleted(const RunState& state, const Access& access, HappensBefore::Moment when) override {
    if (seen.unordered) return;
    shadow_.follow(state);
    deferred_.complete(state, access, [&](const Access& plain, HappensBefore::Time time) {
      enter(state.order, plain, time);
    });
    shadow_.forEachWord(access, [&](const WordAccess& piece) { shadow_.complete(piece, when); });
  }

 private:
  void enter(const HappensBefore& order, Access access, HappensBefore::Time time) {
    const Instr& instr = plan.code[access.pc];
    access.hasValue = instr.op == Op::Store && carriesValue(instr) && plan.values[instr.args[1]].constant;
    access.value = access.hasValue ? plan.values[instr.args[1]].bits : 0;
    if (placesMbarrier(instr)) access.action = Action::Write;
    shadow_.forEachWord(access, [&](const WordAccess& piece) {
      ShadowMemory::ShadowWord& cell = piece.cell;
      if ((cell.holdsMbarrier && !placesMbarrier(instr)) || cell.pendingCopies != 0 ||
          (cell.pendingReads != 0 && access.action != Action::Read))
        clash(access.pc, access.pc);
      cell.holdsMbarrier = placesMbarrier(instr) && instr.as<ir::TouchKind>() == ir::TouchKind::Locate;
      shadow_.forEachUnordered(
          piece, [&](const AccessRecord& record) { return !isExcused(order, record, piece); },
          [&](const AccessRecord& record, Accessor) { clash(record.pc, access.pc); });
      if (access.checksOnly) return;
      if (!access.hasValue && (access.action == Action::Write || access.action == Action::Copy))
        shadow_.dropCovered(piece);
      isAsync(instr) ? ShadowMemory::start(piece) : shadow_.add(piece, {access.thread, time});
    });
  }

  /// True for two atomics, two stores of one constant, or a read ordered after a store of that same constant.
  [[nodiscard]] bool isExcused(const HappensBefore& order, const AccessRecord& record,
                               const WordAccess& piece) const {
    const Access& access = piece.access;
    if (access.action == Action::Atomic) return record.action == Action::Atomic;
    if (access.action != Action::Read) return piece.storesSameAs(record);
    const auto isPast = [&](Accessor store) { return order.ordered(store.when, access.thread); };
    return record.hasValue && shadow_.anyRecord(piece.cell.writes, [&](const AccessRecord& other) {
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
