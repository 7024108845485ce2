#include <llvm/Support/Endian.h>

#include <cstring>

#include "machine.h"
#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {

using ir::AtomicKind;
using ir::Op;
using Kind = facts::Hazard::Kind;

namespace {

/// More than any GPU has.
constexpr std::int64_t kMaxDynamicBytes = 256 * kKiB;
constexpr std::uint64_t kMaxLocalBytes = 32 * kKiB * kKiB;
constexpr std::uint64_t kAccessCost = 6;

facts::Event::Action actionOf(const ir::Instr& instr) {
  using enum facts::Event::Action;
  return instr.op == Op::Atomic ? Atomic : instr.op == Op::AsyncCopy ? Copy : writes(instr) ? Write : Read;
}

bool hasValue(const ir::Instr& instr) { return instr.op <= Op::Atomic && instr.args.size() > 1; }

bool overwrites(const ir::Instr& instr) {
  return instr.op != Op::Atomic || instr.as<AtomicKind>() == AtomicKind::Store ||
         instr.as<AtomicKind>() == AtomicKind::Exchange;
}

}  // namespace

void Machine::access(const ir::Instr& instr) {
  const Operand addresses = operand(instr, 0);
  if (options_.observer != nullptr)
    options_.observer->access(
        pc_, threads_, [&](Thread thread) { return addresses[thread]; },
        [&](Thread thread) { return operand(instr, 1)[thread]; });
  const Taint addressTaint = columns_[instr.args[0]].taint;
  const bool everyThread = agreed(addresses).has_value();
  if (everyThread && accessLocalAlike(instr, ir::decode(addresses[threads_.front()]))) return;
  // Where all threads do the very same, the first two and the last show all that there is to see.
  const bool alike =
      everyThread && instr.op != Op::Atomic && instr.op != Op::AsyncCopy && operand(instr, 1).mask == 0;
  // What host code finds at an unknown address is an input of its own, however the address came about.
  const bool ownInput = launch_ == nullptr && ir::decode(addresses[0]).space == ir::Space::Unknown;
  Taint taint = ownInput ? 0 : addressTaint;
  bool touchedShared = false;
  const llvm::ArrayRef objects = plan_.objects[pc_];
  for (const auto [position, thread] : llvm::enumerate(threads_)) {
    const ir::Address address = ir::decode(addresses[thread]);
    const bool watched = !alike || position < 2 || position + 1 == threads_.size();
    const bool isShared = address.space == ir::Space::Shared && llvm::is_contained(objects, address.object);
    const bool isVariable =
        address.space == ir::Space::Variable && address.object < plan_.program.variables.size();
    if (isShared && races_) races_->remember(pc_, thread, address.object, address.offset);
    if (!watched && !isVariable) {
      scratch_[thread] = scratch_[threads_.front()];
      continue;
    }
    const Word word = isShared     ? accessShared(instr, thread, address, everyThread)
                      : isVariable ? accessVariable(instr, thread, address, everyThread)
                                   : accessGlobal(instr, thread, addresses[thread], everyThread);
    scratch_[thread] = word.bits;
    taint |= word.taint;
    touchedShared |= isShared;
    run_.work += kAccessCost;
  }
  run_.work += threads_.size();
  if (touchedShared) {
    shared_.step();
    run_.coverage[pc_].taint |= addressTaint;
    run_.used |= addressTaint;
  }
  assignScratch(instr.result, taint);
}

Observation& Machine::observe(Kind kind, const Access& access) {
  const auto [observation, added] = run_.observe(kind, access.pc);
  if (added)
    observation.hazard.first = {
        .action = access.action, .thread = access.thread, .object = access.object, .offset = access.offset};
  return observation;
}

bool Machine::checkBounds(const Access& access) {
  const ir::SharedObject& object = plan_.program.shared[access.object];
  const std::int64_t end = access.offset + access.bytes;
  const Word limit = !object.dynamic ? Word{static_cast<std::int64_t>(object.size)}
                                     : launch_->dynamicBytes.value_or(Word{kMaxDynamicBytes});
  if (access.offset >= 0 && end <= std::min(limit.bits, kMaxDynamicBytes * 4)) return true;

  const Taint taint = columns_[plan_.code[pc_].args[0]].taint | controlTaint(pc_) | limit.taint;
  const bool pastLaunch =
      object.dynamic && access.offset >= 0 && end <= kMaxDynamicBytes && launch_->dynamicBytes;
  run_.coverage[pc_].strayed |= (taint & kThreadData) != 0;
  if ((taint & (kThreadData | kGuess)) != 0) return pastLaunch;
  if (pastLaunch) dynamicExtent_ = std::max(dynamicExtent_, end);
  const Kind kind = pastLaunch ? Kind::BeyondLaunch : Kind::OutOfBounds;
  if (run_.observations.contains({ir::mode(kind), pc_, ir::kNoPc})) return pastLaunch;

  observe(kind, access).taint = taint;
  if ((taint & kAssumed) != 0) {
    const std::int64_t excess = access.offset < 0 ? -access.offset : end - limit.bits;
    run_.violations.push_back({.where = pc_,
                               .distance = static_cast<double>(excess),
                               .taint = taint,
                               .thread = options_.onlyThread.value_or(access.thread),
                               .bounds = true});
    if (options_.stopAtViolation) stop(false);
  }
  return pastLaunch;
}

Word Machine::readShared(const ir::Instr& instr, const Access& access) {
  const SharedMemory::Content content = shared_.read(access);
  if (!content.initialized && races_ && instr.op != Op::Touch) observe(Kind::Uninitialized, access);
  if (content.bits) return {ir::wrap(instr.type, *content.bits), content.taint};
  if (instr.result == ir::kNoValue && !hasValue(instr)) return {};
  if (!content.initialized && instr.site == options_.garbageSite)
    return {ir::fromDouble(instr.type, options_.garbage), kThreadData};
  return {inputs_.data(scenario_, mix(access.object, access.offset), instr.type), kThreadData};
}

Word Machine::accessShared(const ir::Instr& instr, Thread thread, ir::Address address, bool everyThread) {
  Access access{.pc = pc_,
                .thread = thread,
                .action = actionOf(instr),
                .object = address.object,
                .offset = address.offset,
                .bytes = instr.op <= Op::Atomic ? sizeOf(instr.type)
                                                : static_cast<std::uint32_t>(operand(instr, 1)[thread]),
                .everyThread = everyThread};
  if (access.bytes == 0 || !checkBounds(access)) return {0, kThreadData};
  const ir::Site& site = plan_.site(pc_);
  if (races_ && instr.index == 0 && (address.offset & (std::min(site.align, 16U) - 1)) != 0)
    observe(Kind::Misaligned, access);

  Word old;
  if (instr.op == Op::Store && hasValue(instr)) {
    access.value = operand(instr, 1)[thread];
    access.silent = shared_.holds(access);
  } else if (!writes(instr) || !overwrites(instr) || instr.result != ir::kNoValue) {
    old = readShared(instr, access);
  }
  if (instr.op == Op::Atomic) {
    if (hasValue(instr)) access.value = combine(instr, thread, old.bits);
    // Which thread comes first is up to the hardware.
    if (writes(instr) && threads_.size() > 1) old.taint |= kThreadData;
  }
  if (writes(instr)) shared_.write(access, old.taint | taintOf(instr) | controlTaint(pc_), overwrites(instr));
  if (!races_) return old;

  if (instr.op == Op::Touch && instr.as<ir::TouchKind>() == ir::TouchKind::Claim)
    access.value = pc_ % 255 + 1;
  if (instr.op == Op::AsyncCopy)
    startCopy(instr, access);
  else
    races_->access(access);
  if (views_ && plan_.program.shared[access.object].dynamic) {
    const Column& source = columns_[instr.args[0]];
    views_->access(access, (source.taint & (kThreadData | kGuess)) != 0 ? 0 : source.view);
  }
  return old;
}

std::int64_t Machine::combine(const ir::Instr& instr, Thread thread, std::int64_t old) const {
  const std::int64_t given = operand(instr, 1)[thread];
  if (instr.op == Op::Store) return given;
  const auto apply = [&](Op op) { return ir::evaluateBinary(op, instr.type, old, given); };
  switch (instr.as<AtomicKind>()) {
    case AtomicKind::Add: return apply(Op::Add);
    case AtomicKind::Sub: return apply(Op::Sub);
    case AtomicKind::Min: return apply(Op::Min);
    case AtomicKind::Max: return apply(Op::Max);
    case AtomicKind::And: return apply(Op::And);
    case AtomicKind::Or: return apply(Op::Or);
    case AtomicKind::Xor: return apply(Op::Xor);
    case AtomicKind::Inc: return old >= given ? 0 : old + 1;
    case AtomicKind::Dec: return old == 0 || old > given ? given : old - 1;
    case AtomicKind::Cas: return old == given ? operand(instr, 2)[thread] : old;
    default: return given;
  }
}

/// Null unless the bytes lie in a local variable that is small enough to keep.
Machine::LocalVariable* Machine::localAt(ir::Address address, unsigned bytes) {
  if (address.space != ir::Space::Variable || address.object >= plan_.program.variables.size())
    return nullptr;
  const ir::Variable& variable = plan_.program.variables[address.object];
  if (variable.kind != ir::Variable::Kind::Local || variable.size * threadCount_ > kMaxLocalBytes ||
      address.offset < 0 || static_cast<std::uint64_t>(address.offset) + bytes > variable.size)
    return nullptr;
  LocalVariable& local = locals_[address.object];
  local.bytes.resize(variable.size * threadCount_);
  local.taints.resize((variable.size + 3) / 4);
  return &local;
}

/// The usual load or store of a local array, in which each thread takes the same element of its own copy.
bool Machine::accessLocalAlike(const ir::Instr& instr, ir::Address address) {
  constexpr unsigned kBytes = 4;
  const bool plain =
      (instr.op == Op::Load || (instr.op == Op::Store && hasValue(instr))) && sizeOf(instr.type) == kBytes;
  LocalVariable* local = plain ? localAt(address, kBytes) : nullptr;
  if (local == nullptr) return false;
  const std::size_t size = plan_.program.variables[address.object].size;
  std::uint8_t* first = &local->bytes[address.offset];
  Taint& taint = local->taints[address.offset / 4];
  run_.work += (kAccessCost + 1) * threads_.size();
  if (instr.op == Op::Store) {
    const Operand values = operand(instr, 1);
    for (const Thread thread : threads_)
      llvm::support::endian::write32le(first + thread * size, values[thread]);
    taint = (ready_.empty() && waiting_.empty() ? 0 : taint) | taintOf(instr) | controlTaint(pc_);
  } else {
    for (const Thread thread : threads_)
      scratch_[thread] = ir::wrap(instr.type, llvm::support::endian::read32le(first + thread * size));
    assignScratch(instr.result, taint | taintOf(instr));
  }
  return true;
}

Word Machine::accessVariable(const ir::Instr& instr, Thread thread, ir::Address address, bool everyThread) {
  const ir::Variable& variable = plan_.program.variables[address.object];
  const unsigned bytes = sizeOf(instr.type);
  const bool inside =
      address.offset >= 0 && static_cast<std::uint64_t>(address.offset) + bytes <= variable.size;
  std::int64_t bits = 0;
  if (variable.kind != ir::Variable::Kind::Local || variable.size * threadCount_ > kMaxLocalBytes) {
    if (inside && !variable.initial.empty()) std::memcpy(&bits, &variable.initial[address.offset], bytes);
    if (variable.kind == ir::Variable::Kind::Constant) return {ir::wrap(instr.type, bits)};
    // A variable that starts out as zero is presumably set elsewhere.
    return accessGlobal(instr, thread, operand(instr, 0)[thread], everyThread,
                        bits != 0 ? std::optional(bits) : std::nullopt);
  }
  LocalVariable* local = localAt(address, bytes);
  if (local == nullptr || instr.op > Op::Atomic) return {0, kGuess};

  std::uint8_t* place = &local->bytes[thread * variable.size + address.offset];
  Taint& taint = local->taints[address.offset / 4];
  std::memcpy(&bits, place, bytes);
  const Word old{ir::wrap(instr.type, bits), taint};
  if (hasValue(instr)) {
    bits = combine(instr, thread, old.bits);
    std::memcpy(place, &bits, bytes);
    const bool replaces = everyThread && bytes >= 4 && ready_.empty() && waiting_.empty();
    taint = (replaces ? 0 : taint) | taintOf(instr) | controlTaint(pc_);
  }
  return old;
}

Word Machine::accessGlobal(const ir::Instr& instr, Thread thread, std::int64_t address, bool everyThread,
                           std::optional<std::int64_t> initial) {
  const std::int64_t stored = operand(instr, 1)[thread];
  if (hasValue(instr)) {
    run_.results += mix(address, stored);
    if (launch_ == nullptr) hostMemory_[address] = {stored, taintOf(instr) | controlTaint(pc_)};
    const ir::Address target = ir::decode(stored);
    if (races_ && instr.type == ir::Type::Ptr && target.space == ir::Space::Shared &&
        target.object < plan_.program.shared.size() && ir::decode(address).space != ir::Space::Shared)
      observe(Kind::Escape, {.pc = pc_,
                             .thread = thread,
                             .action = Action::Write,
                             .object = target.object,
                             .offset = target.offset});
  }
  if (instr.result == ir::kNoValue) return {};

  std::uint64_t key = mix(address);
  if (launch_ == nullptr) {
    if (const auto known = hostMemory_.find(address); known != hostMemory_.end())
      return {ir::wrap(instr.type, known->second.bits), known->second.taint};
    return inputs_.get(scenario_, key, instr.type, plan_.site(pc_).text,
                       instr.mode != 0 ? initial.value_or(0) : initial);
  }
  if (instr.op == Op::Atomic && instr.as<AtomicKind>() == AtomicKind::Cas && hasValue(instr))
    return {stored, kThreadData};
  // Other blocks may have been at work since the last look.
  const Pc loop = plan_.structure.loopAround(pc_);
  if ((instr.op == Op::Atomic || plan_.site(pc_).isVolatile) && loop != ir::kNoPc)
    key = mix(key, loops_[loop].iteration);
  if (instr.op == Op::Atomic && writes(instr)) key = mix(key, options_.onlyThread.value_or(thread));

  const std::int64_t data = initial.value_or(inputs_.data(scenario_, key, instr.type));
  const bool uniform = everyThread && (instr.op == Op::Load || threads_.size() == 1);
  if (!uniform || (columns_[instr.args[0]].taint & kThreadData) != 0) {
    const auto chosen = scenario_.values.find(key);
    return {ir::wrap(instr.type, chosen != scenario_.values.end() ? chosen->second : data), kThreadData};
  }
  // Constant memory holds parameters rather than data.
  const bool isParameter =
      ir::decode(address).space == ir::Space::Variable && instr.op == Op::Load && !isFloat(instr.type);
  const Word input =
      inputs_.get(scenario_, key, instr.type, plan_.site(pc_).text, isParameter ? initial : data);
  return {input.bits, input.taint | kUniformData};
}

}  // namespace smemlint::explore
