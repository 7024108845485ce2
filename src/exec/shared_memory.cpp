#include "shared_memory.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <cstring>

#include "matrix_layout.h"
#include "variables.h"

namespace smemlint::exec {
namespace {

/// More dynamic shared memory than any GPU has.
constexpr std::int64_t kMaxDynamicBytes = 256 * kKiB;

}  // namespace

TaintedValue SharedMemory::access(const Instr& instr, Thread thread, PeerAddresses::PeerLocation place,
                                  bool everyThread) {
  const ir::Address& address = place.address;
  const Registers& registers = state_.registers;
  const std::int64_t second = registers.operand(instr, 1)[thread];
  Access access = Access::at(address, place.block, state_.pc(), thread, actionOf(instr));
  access.bytes = bytesOf(instr, thread, address.object);
  access.everyThread = everyThread;
  if (access.bytes == 0 || !hasRoomFor(access)) return {0, kThreadData};
  checkUse(instr, access);

  if (isContract(instr) || isAsyncRead(instr)) {
    if (state_.layout.wholeBlock) step_.push_back(access);
    return {};
  }
  TaintedValue old;
  if (instr.op == Op::Store && carriesValue(instr)) {
    access.hasValue = true;
    access.value = second;
    access.silent = holds(reach(access), access);
  } else if (!overwrites(instr) || instr.result != ir::kNoValue) {
    old = read(instr, reach(access), access);
  }
  if (instr.op == Op::Atomic) {
    access.hasValue = carriesValue(instr);
    if (access.hasValue) access.value = storedValue(state_, instr, thread, old.bits);
    if (state_.plan.usesFlags) passClocks(instr, access);
    if (instr.result != ir::kNoValue) state_.noteDependence(ScheduleDependence::Atomic, access.pc);
    // Taint the result like unknown buffer contents, since the hardware picks the order of atomics.
    if (writes(instr) && (state_.running().size() > 1 || state_.options.forProof)) old.taint |= kThreadData;
    // Threads that store one constant, as when they clear an array of flags, leave nothing to that order.
    if (instr.as<ir::AtomicKind>() == ir::AtomicKind::Store && registers.operand(instr, 1).isUniform())
      old.taint = 0;
  }
  if (writes(instr) && (instr.op != Op::Atomic || !access.hasValue || access.value != old.bits ||
                        instr.result == ir::kNoValue))
    ++state_.memoryChanges;
  if (writes(instr))
    write(reach(access), access, old.taint | registers.taintOf(instr) | state_.controlTaint(),
          overwrites(instr));
  if (state_.layout.wholeBlock) step_.push_back(access);
  return old;
}

/// The size of each thread's access, if the instruction suits accessPlainly().
std::optional<std::uint32_t> SharedMemory::plainBytes(const Instr& instr) const {
  if (instr.op == Op::Load || instr.op == Op::Store) return sizeOf(instr.type);
  const bool isRange = (instr.op == Op::Touch && !isContract(instr)) ||
                       (instr.op == Op::AsyncCopy && instr.as<ir::AsyncKind>() == ir::AsyncKind::Copy);
  const Operand bytes = state_.operand(instr, 1);
  constexpr std::int64_t kGrain = 4;
  if (!isRange || !bytes.isUniform() || bytes[0] <= 0 || bytes[0] > kMaxDynamicBytes ||
      bytes[0] % kGrain != 0 || isRaggedBulk(instr, bytes[0]))
    return std::nullopt;
  return bytes[0];
}

bool SharedMemory::accessPlainly(const Instr& instr, bool everyThread) {
  const Pc pc = state_.pc();
  const llvm::ArrayRef objects = state_.plan.objects[pc];
  if (objects.size() != 1 || !state_.layout.wholeBlock) return false;
  const std::optional<std::uint32_t> bytes = plainBytes(instr);
  if (!bytes) return false;
  Registers& registers = state_.registers;
  const Threads& threads = state_.running();
  const Operand addresses = registers.operand(instr, 0);
  const auto start = static_cast<std::uint64_t>(addressOf(ir::Space::Shared, objects.front()));
  Access common = Access::at({.object = objects.front()}, 0, pc, 0, actionOf(instr));
  common.bytes = *bytes;
  common.everyThread = everyThread;
  common.hasValue = carriesValue(instr);
  std::uint64_t furthest = 0;
  step_.resize_for_overwrite(threads.size());
  for (auto [access, thread] : llvm::zip_first(step_, threads)) {
    furthest = std::max(furthest, addresses[thread] - start);
    access = common;
    access.thread = thread;
    access.offset = static_cast<std::int64_t>(addresses[thread] - start);
  }
  common.offset = static_cast<std::int64_t>(furthest);
  if (furthest > kMaxDynamicBytes || common.offset + common.bytes > limitOf(common.object).bits) {
    step_.clear();
    return false;
  }

  Taint taint = registers.taintOf(instr.args[0]);
  for (llvm::MutableArrayRef<Access> rest = step_; !rest.empty(); ++common.block) {
    const auto* next = llvm::partition_point(
        rest, [&](const Access& access) { return state_.blockOf(access.thread) <= common.block; });
    const llvm::MutableArrayRef<Access> own = rest.take_front(next - rest.begin());
    rest = rest.drop_front(own.size());
    for (Access& access : common.block != 0 ? own : llvm::MutableArrayRef<Access>())
      access.block = common.block;
    if (writes(instr))
      storeAll(instr, reach(common), own);
    else
      taint |= loadAll(instr, reach(common), own);
  }
  state_.run.work += (kAccessCost + 1) * threads.size();
  finishStep(instr, /*alike=*/false);
  registers.assignScratch(instr.result, taint);
  return true;
}

void SharedMemory::storeAll(const Instr& instr, Object& object, llvm::MutableArrayRef<Access> accesses) {
  const Taint taint = state_.taintOf(instr) | state_.controlTaint();
  const Operand values = state_.operand(instr, 1);
  for (Access& access : accesses) {
    if (access.hasValue) {
      access.value = values[access.thread];
      access.silent = holds(object, access);
    }
    write(object, access, taint, /*initializes=*/true);
  }
  state_.memoryChanges += accesses.size();
}

Taint SharedMemory::loadAll(const Instr& instr, const Object& object,
                            llvm::MutableArrayRef<Access> accesses) {
  Taint taint = 0;
  for (Access& access : accesses) {
    if (instr.result == ir::kNoValue && (commonState(object, access) & kInitialized) != 0) continue;
    const TaintedValue word = read(instr, object, access);
    state_.registers.scratch[access.thread] = word.bits;
    taint |= word.taint;
  }
  return taint;
}

/// The ByteState bits that all bytes of an access have.
inline std::uint8_t SharedMemory::commonState(const Object& object, const Access& access) {
  const std::uint8_t* state = &object.states[access.offset];
  const std::uint8_t* const end = state + access.bytes;
  std::uint32_t words = UINT32_MAX;
  for (; end - state >= 4; state += 4) words &= llvm::support::endian::read32le(state);
  std::uint8_t common = words & words >> 8 & words >> 16 & words >> 24;
  for (; state != end; ++state) common &= *state;
  return common;
}

bool SharedMemory::isRaggedBulk(const Instr& instr, std::int64_t bytes) const {
  constexpr std::uint32_t kBulkGrain = 16;
  return isAsync(instr) && state_.plan.site(state_.pc()).align >= kBulkGrain && bytes % kBulkGrain != 0;
}

void SharedMemory::checkUse(const Instr& instr, Access& access) {
  // A block-scope atomic on another block's memory is a plain access.
  if (instr.op == Op::Atomic && instr.reach == ir::MemoryScope::Block && isRemote(access))
    access.action = writes(instr) ? ir::Action::Write : ir::Action::Read;
  if (isRaggedBulk(instr, access.bytes)) {
    state_.noteDependence(ScheduleDependence::Undefined, access.pc);
    state_.run.coverage[access.pc].taint |= state_.taintOf(instr);
  }
  if (instr.op == Op::Touch && instr.as<ir::TouchKind>() == ir::TouchKind::Locate) {
    reach(access).hasMbarriers = true;
    for (std::uint8_t& byte : llvm::MutableArrayRef(reach(access).states).slice(access.offset, access.bytes))
      byte |= kMbarrier;
  }
}

bool SharedMemory::isRemote(const Access& access) const {
  return access.block != state_.blockOf(access.thread);
}

/// Passes clocks through an atomic. A read-modify-write continues the release sequence (PTX ISA 8.9.1), and a
/// failed compare-and-swap only reads.
void SharedMemory::passClocks(const Instr& instr, const Access& access) {
  const auto kind = instr.as<ir::AtomicKind>();
  HappensBefore::Clock& flag = reach(access).flags[access.offset];
  if (kind == ir::AtomicKind::Store) flag.clear();
  state_.fences.receive(access.thread, acquires(instr), flag);
  if (writes(instr) && !(kind == ir::AtomicKind::Cas && access.hasValue && holds(reach(access), access)))
    state_.fences.send(access.thread, releases(instr) && access.action == ir::Action::Atomic, flag,
                       isRemote(access));
  state_.run.work += flag.size() / 4;
}

void SharedMemory::finishStep(const Instr& instr, bool alike) {
  const Pc pc = state_.pc();
  const Taint taint = state_.taintOf(instr.args[0]);
  state_.run.coverage[pc].taint |= taint;
  state_.run.used |= taint;
  if (state_.options.forProof && !has(instr.op, ir::kScalar))
    state_.run.coverage[pc].taint |= state_.taintOf(instr);
  latestOverrun_.reset();
  if (step_.empty()) return;

  SharedAccessBatch step{.pc = pc, .accesses = step_};
  for (const Access& access : step_) {
    step.offsetBits |= access.offset;
    step.anyUninitialized |= access.uninitialized;
  }
  if (alike) step.alike = state_.running();
  if ((taint & (kThreadData | kGuess)) == 0) step.view = state_.registers.viewOf(instr.args[0]);
  if (state_.plan.program.shared[step_.back().object].dynamic) state_.run.views.noteAccess(pc, step.view);
  step.view = state_.run.views.withoutLabels(step.view);
  if (state_.plan.fencesOwnBlock) {
    const Operand addresses = state_.operand(instr, 0);
    for (const Thread thread : state_.running())
      state_.fences.noteAccess(thread, state_.peers.isRemote(addresses[thread], thread));
  }
  state_.emit(&Observer::onShared, step);
  for (const Access& access : isAsync(instr) ? llvm::ArrayRef(step_) : llvm::ArrayRef<Access>()) {
    if (!access.checksOnly)
      state_.operations.of(instr.as<ir::AsyncKind>(), access.thread).push_back({access});
    if (instr.as<ir::AsyncKind>() != ir::AsyncKind::Copy) state_.run.work += access.bytes;
  }
  step_.clear();
}

std::uint32_t SharedMemory::bytesOf(const Instr& instr, Thread thread, std::uint32_t object) {
  constexpr std::uint32_t kSmallestBox = 16;
  if (has(instr.op, ir::kScalar)) return sizeOf(instr.type);
  if (!isAsync(instr)) return state_.operand(instr, 1)[thread];
  if (const auto bytes = state_.extent(instr, thread)) return *bytes;
  state_.noteCutoff(CutoffReason::UnknownExtent);
  if (writes(instr)) state_.emit(&Observer::onUnseenWrite, object);
  return kSmallestBox;
}

/// True if the thread leads a warp whose clock may differ from that of its warpgroup's leader.
bool SharedMemory::startsUnlikeLeader(Thread thread) const {
  const Thread leader = leaderOf(thread);
  return thread % kWarpSize == 0 && (state_.order.knowledgeOf(thread) != state_.order.knowledgeOf(leader) ||
                                     !std::ranges::binary_search(state_.running(), leader));
}

/// Reads a tensor-core operand. Its descriptor names no object, so points-to analysis must give just one.
void SharedMemory::readMatrix(const Instr& instr) {
  const Pc pc = state_.pc();
  const llvm::ArrayRef objects = state_.plan.objects[pc];
  if (!state_.layout.wholeBlock) return;
  if (objects.size() != 1 || (state_.taintOf(instr) & kGuess) != 0)
    return state_.noteCutoff(CutoffReason::UnknownExtent, pc);
  for (const Thread thread : state_.running()) {
    const bool byWarp = instr.index != 0;
    const bool follows =
        instr.as<ir::AsyncKind>() == ir::AsyncKind::Wgmma && !byWarp && thread % kWarpgroupSize != 0;
    if (byWarp ? thread % kWarpSize != 0 : follows && !startsUnlikeLeader(thread)) continue;
    const auto operand = [&](unsigned position) { return state_.operand(instr, position)[thread]; };
    const unsigned block = state_.peers.locate(operand(0), thread).block;
    MatrixOperand matrix{static_cast<std::uint64_t>(operand(1)), operand(2), operand(3), operand(4)};
    if (!hasKnownLayout(matrix)) state_.noteCutoff(CutoffReason::UnknownExtent, pc);
    if (byWarp) {
      matrix.firstRow = operand(2) * (thread % kWarpgroupSize) / kWarpgroupSize;
      matrix.rows = matrix.firstRow + operand(2) * kWarpSize / kWarpgroupSize;
    }
    for (const auto [offset, bytes] : byteRanges(matrix)) {
      Access access =
          Access::at({.object = objects.front(), .offset = offset}, block, pc, thread, ir::Action::Read);
      access.bytes = bytes;
      access.checksOnly = follows;
      if (hasRoomFor(access)) step_.push_back(access);
    }
  }
  finishStep(instr, /*alike=*/false);
}

void SharedMemory::taintTargets(Pc store, Taint taint) {
  for (const auto [copy, object] : llvm::enumerate(objects_)) {
    if (llvm::is_contained(state_.plan.objects[store], copy % state_.plan.program.shared.size()))
      object.taints.spread(taint);
  }
}

TaintedValue SharedMemory::limitOf(std::uint32_t object) const {
  const ir::SharedObject& declared = state_.plan.program.shared[object];
  return declared.dynamic ? launch_.dynamicBytes.value_or(TaintedValue{kMaxDynamicBytes})
                          : TaintedValue{static_cast<std::int64_t>(declared.size)};
}

/// Checks bounds. An access past the launch's dynamic size still runs, since the launch may be wrong.
bool SharedMemory::hasRoomFor(const Access& access) {
  if (!state_.hasBlock(access.block, access.thread)) return false;
  const ir::SharedObject& object = state_.plan.program.shared[access.object];
  const std::int64_t end = access.offset + access.bytes;
  const TaintedValue limit = limitOf(access.object);
  if (access.offset >= 0 && end <= std::min(limit.bits, kMaxDynamicBytes * 4)) return true;
  const bool pastLaunch =
      object.dynamic && access.offset >= 0 && end <= kMaxDynamicBytes && launch_.dynamicBytes;
  noteOverrun(access, limit, pastLaunch);
  return pastLaunch;
}

void SharedMemory::noteOverrun(const Access& access, TaintedValue limit, bool pastLaunch) {
  // Of a step's overruns in one direction, only the first is news, but the launch's bytes must hold them all.
  const std::pair overrun(access.object, access.offset > 0);
  if (!pastLaunch && std::exchange(latestOverrun_, overrun) == overrun && !state_.options.traced) return;
  const Taint taint = state_.taintOf(state_.instr().args[0]) | state_.controlTaint() | limit.taint;
  state_.run.coverage[access.pc].wentOutOfBounds |= (taint & (kThreadData | kGuess)) != 0;
  state_.emit(&Observer::onOutOfBounds, OutOfBoundsAccess{access, pastLaunch, taint});
  if ((taint & (kThreadData | kGuess)) != 0 || !overruns_.insert({access.pc, pastLaunch}).second ||
      (taint & kAssumed) == 0)
    return;
  const std::int64_t excess = access.offset < 0 ? -access.offset : access.offset + access.bytes - limit.bits;
  state_.run.violations.push_back({.where = access.pc,
                                   .distance = static_cast<double>(excess),
                                   .taint = taint,
                                   .thread = state_.rankOf(access.thread),
                                   .bounds = true});
  state_.stopped |= state_.options.stopAtViolation;
}

SharedMemory::Object& SharedMemory::reach(const Access& access) {
  Object& object = objects_[access.block * state_.plan.program.shared.size() + access.object];
  const auto end = static_cast<std::size_t>(access.offset) + access.bytes;
  if (end > object.bytes.size()) {
    const std::size_t size = llvm::alignTo(std::max(end, object.bytes.size() * 2), 256);
    object.bytes.resize(size);
    object.states.resize(size);
    object.taints.cover(size);
  }
  return object;
}

/// True for struct padding, which a word-by-word copy may read uninitialised.
bool SharedMemory::isPadding(std::uint32_t object, std::int64_t offset) const {
  const ir::Program& program = state_.plan.program;
  if (!program.shared[object].dynamic) return program.shared[object].layout.isPadding(offset);
  const DynamicBufferViews& views = state_.run.views;
  // Use the element type of the nearest pointer variable at or before the byte.
  std::pair<std::int64_t, bool> nearest{-1, false};
  for (std::size_t id = 1; id < views.size(); ++id) {
    if (const std::int64_t start = views[id].offset; start <= offset && !views[id].label)
      nearest = std::max(nearest, {start, program.views[views[id].view].layout.isPadding(offset - start)});
  }
  return nearest.second;
}

inline TaintedValue SharedMemory::read(const Instr& instr, const Object& object, Access& access) {
  const std::uint8_t common = commonState(object, access);
  access.uninitialized =
      (common & kInitialized) == 0 &&
      llvm::any_of(llvm::seq<std::int64_t>(access.offset, access.offset + access.bytes),
                   [&](std::int64_t at) {
                     return (object.states[at] & kInitialized) == 0 && !isPadding(access.object, at);
                   });
  if (instr.result == ir::kNoValue && !carriesValue(instr)) return {};
  if (const auto& garbage = state_.options.garbage) {
    const RunOptions::PoisonedRead::Load load{instr.site, state_.order.epoch(), access.thread, access.offset};
    if ((access.uninitialized && instr.site == garbage->site) ||
        std::ranges::binary_search(garbage->loads, load))
      return {ir::convert(instr.type, ir::Type::I64, garbage->value), kThreadData};
  }
  if ((common & kKnown) != 0) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &object.bytes[access.offset], access.bytes);
    return {ir::wrap(instr.type, bits), object.taints.of(access.offset, access.bytes)};
  }
  return {state_.inputs.data(state_.scenario, mix(access.object, access.offset), instr.type), kThreadData};
}

/// Whether the bytes already hold the value that the access is to store.
bool SharedMemory::holds(const Object& object, const Access& access) {
  return (object.states[access.offset] & kKnown) != 0 &&
         std::memcmp(&object.bytes[access.offset], &access.value, access.bytes) == 0;
}

void SharedMemory::noteOverwrittenMbarriers(const Object& object, const Access& access) {
  for (std::int64_t at = access.offset; at < access.offset + access.bytes; ++at) {
    if ((object.states[at] & kMbarrier) != 0)
      state_.overwrittenMbarriers[state_.peers.mapTo(addressOf(ir::Space::Shared, access.object) + at / 8 * 8,
                                                     access.block)] = {access.pc, access.thread};
  }
}

/// Writes the bytes. A read-modify-write leaves uninitialised bytes uninitialised.
inline void SharedMemory::write(Object& object, const Access& access, Taint taint, bool initializes) {
  if (access.hasValue) std::memcpy(&object.bytes[access.offset], &access.value, access.bytes);
  if (object.hasMbarriers) noteOverwrittenMbarriers(object, access);
  const std::uint8_t added = (initializes ? kInitialized : 0) | (access.hasValue ? kKnown : 0);
  std::uint8_t* state = &object.states[access.offset];
  std::uint8_t* const end = state + access.bytes;
  for (; initializes && end - state >= 4; state += 4)
    llvm::support::endian::write32le(state, added * 0x01010101U);
  for (; state != end; ++state) *state = (*state & kInitialized) | added;
  object.taints.store(access.offset, access.bytes, taint, /*replaces=*/true);
}

}  // namespace smemlint::exec
