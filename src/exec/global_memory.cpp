#include "global_memory.h"

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

/// The steps charged to the run's budget for a global access that is checked for races.
constexpr std::uint64_t kContestedCost = 16;
constexpr std::uint32_t kMaxTouchedBytes = 1024;

/// Sample data for a table of offsets: ascending, a few elements apart.
std::int64_t offsetAt(std::int64_t entry, std::uint64_t seed) {
  constexpr std::int64_t kUsualLength = 6;
  return entry * kUsualLength + static_cast<std::int64_t>(mix(entry, seed) % (kUsualLength - 2));
}

}  // namespace

/// Counters, locks and flags start at 0, and the slots of a hash table are free.
TaintedValue GlobalMemory::initialValue(const Instr& instr, const NonSharedAccess& access,
                                        Sample sample) const {
  const ir::GlobalAccessRole& role = state_.plan.roles[state_.pc()];
  if (role.offsets)
    return {offsetAt(ir::decode(access.address).offset / sizeOf(instr.type), state_.scenario.seed),
            kThreadData};
  if (instr.op != Op::Atomic && !role.signals && !role.awaits) return sample();
  const bool claimsSlot = instr.op == Op::Atomic && instr.as<ir::AtomicKind>() == ir::AtomicKind::Cas &&
                          carriesValue(instr) && !role.awaits &&
                          (state_.taintOf(instr.args[0]) & kThreadData) != 0;
  return {claimsSlot ? state_.operand(instr, 1)[access.thread] : access.initial.value_or(0)};
}

TaintedValue GlobalMemory::access(const Instr& instr, const NonSharedAccess& access, Sample sample) {
  const Pc pc = state_.pc();
  const ir::GlobalAccessRole& role = state_.plan.roles[pc];
  if (ir::decode(access.address).space == ir::Space::None) return sample();
  if (!role.contested) return initialValue(instr, access, sample);

  const Taint addressTaint = state_.taintOf(instr.args[0]);
  state_.run.coverage[pc].taint |= addressTaint;
  state_.run.used |= addressTaint;
  state_.run.work += kContestedCost;
  const std::int64_t size =
      has(instr.op, ir::kScalar) ? sizeOf(instr.type) : state_.operand(instr, 1)[access.thread];
  GlobalAccess event{pc, access.thread, access.address,
                     static_cast<std::uint32_t>(std::clamp<std::int64_t>(size, 0, kMaxTouchedBytes))};

  TaintedValue old;
  if (instr.result != ir::kNoValue || (instr.op == Op::Atomic && carriesValue(instr))) {
    const auto found = stored_.find(access.address);
    event.initial = found == stored_.end() || found->second.bytes != event.bytes;
    old = event.initial ? initialValue(instr, access, sample) : found->second.word;
    old.bits = ir::wrap(instr.type, old.bits);
    if (instr.op == Op::Atomic || role.awaits) old.taint |= kTiming;
  }
  if (role.signals && instr.result != ir::kNoValue)
    state_.signals.receive(access.thread, access.address, instr);
  if (carriesValue(instr)) event.value = storedValue(state_, instr, access.thread, old.bits);
  state_.emit(&Observer::onGlobal, event);

  // A failed compare-and-swap only reads.
  if (!writes(instr) ||
      (instr.result != ir::kNoValue && !releases(instr) && event.value == old.bits && role.awaits))
    return old;
  // An atomic counter's values carry no data taint, even if data decided the increments.
  const Taint kept = instr.op == Op::Atomic && !overwrites(instr) ? ~kData : ~Taint{0};
  const Taint taint = (old.taint | state_.taintOf(instr) | state_.controlTaint()) & kept;
  // Storing the value that is already there cannot end another thread's wait.
  const auto before = stored_.find(access.address);
  const bool repeats =
      overwrites(instr) && before != stored_.end() && event.value == before->second.word.bits;
  if (event.value) stored_[access.address] = {{*event.value, taint}, event.bytes};
  ++state_.memoryChanges;
  if (role.signals && !repeats) state_.signals.send(access.thread, access.address, instr);
  return old;
}

}  // namespace smemlint::exec
