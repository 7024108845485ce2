#include "shadow_memory.h"

#include "smemlint/ir/limits.h"

namespace smemlint::detect {
namespace {

/// The accessor slots under RetentionPolicy::Sample. Agents other than threads use all but the last.
enum Slot : std::uint8_t { kFirstLane, kOtherLane, kOtherWarp, kOtherBlock, kSlots };

/// Appends an accessor. A full vector is first reduced to each agent's latest access.
void append(llvm::SmallVectorImpl<Accessor>& accessors, Accessor next) {
  if (accessors.size() == accessors.capacity()) {
    std::ranges::sort(accessors, std::greater(),
                      [](const auto& each) { return std::pair(each.when.agent, each.when.time); });
    accessors.erase(
        std::ranges::unique(accessors, {}, [](const auto& each) { return each.when.agent; }).begin(),
        accessors.end());
    accessors.reserve(2 * accessors.size());
  }
  accessors.push_back(next);
}

}  // namespace

bool ShadowMemory::WordAccess::storesSameAs(const AccessRecord& record) const {
  // Spreads the four bits of a mask over the bytes that they stand for.
  const std::uint32_t bytes = (((record.mask & mask) * 0x204081U) & 0x01010101U) * 0xffU;
  return record.hasValue && access.hasValue && ((record.value ^ value) & bytes) == 0;
}

void ShadowMemory::follow(const RunState& state) {
  order_ = &state.order;
  layout_ = &state.threadLayout;
  if (space_.isDense) dense_.resize(state.copies());
  if (space_.endsWithEpoch && std::exchange(epoch_, order_->epoch()) != epoch_) records_.resize(1);
}

ShadowMemory::ShadowWord& ShadowMemory::cellAt(const Access& access, std::int64_t word) {
  if (space_.isDense && word >= std::ssize(dense_[copyOf(access)])) dense_[copyOf(access)].resize(word + 1);
  ShadowWord& cell = space_.isDense ? dense_[copyOf(access)][word] : sparse_[word];
  if (std::exchange(cell.epoch, epoch_) != epoch_) {
    cell.reads = cell.writes = 0;
    cell.firstThread = access.thread;
    cell.manyThreads = cell.manyWarps = false;
  }
  cell.manyThreads |= cell.firstThread != access.thread;
  cell.manyWarps |= !inOneWarp(cell.firstThread, access.thread);
  return cell;
}

AccessRecord& ShadowMemory::recordFor(const WordAccess& piece) {
  const Access& access = piece.access;
  std::uint32_t& list = access.action == Action::Read ? piece.cell.reads : piece.cell.writes;
  const bool samples = retention_ == RetentionPolicy::Sample;
  // If warps can synchronise separately, keep a reader for each warp.
  const bool byWarp = samples && space_.isDense && plan_.hasHandshakes && access.action == Action::Read &&
                      !isAsync(plan_.code[access.pc]);
  AccessRecord* own = nullptr;
  unsigned count = 0;
  for (std::uint32_t i = list; i != 0; i = records_[i].next) {
    AccessRecord& record = records_[i];
    if (byWarp && !inOneWarp(record.accessors[kFirstLane].when.agent, access.thread)) continue;
    ++count;
    if (record.mask != piece.mask) continue;
    if (record.pc == access.pc) return record;
    if (samples && own == nullptr && record.accessors[kFirstLane].when.agent == access.thread &&
        record.action == access.action)
      own = &record;
  }
  AccessRecord fresh{.next = list, .pc = access.pc, .mask = piece.mask, .action = access.action};
  if (samples) fresh.accessors.resize(kSlots);
  if (own != nullptr && count >= limits::kRecordsPerWord) {
    seen_.forgotten.insert(own->pc);
    fresh.next = own->next;
    return *own = std::move(fresh);
  }
  list = records_.size();
  return records_.emplace_back(std::move(fresh));
}

std::size_t ShadowMemory::slotFor(const AccessRecord& record, HappensBefore::Moment when) const {
  const HappensBefore::Moment first = record.accessors[kFirstLane].when;
  if (first.time == 0 || first.agent == when.agent) return kFirstLane;
  if (!order_->isThread(when.agent)) {
    const auto slots = llvm::ArrayRef(record.accessors).take_front(kOtherBlock);
    const auto* own =
        llvm::find_if(slots, [&](const Accessor& each) { return each.when.agent == when.agent; });
    const auto* oldest =
        std::ranges::min_element(slots, {}, [](const Accessor& each) { return each.when.time; });
    return (own != slots.end() ? own : oldest) - slots.begin();
  }
  if (layout_->blockOf(first.agent) != layout_->blockOf(when.agent)) return kOtherBlock;
  if (!inOneWarp(first.agent, when.agent)) return kOtherWarp;
  return first.time < when.time ? kFirstLane : kOtherLane;
}

void ShadowMemory::add(const WordAccess& piece, HappensBefore::Moment when, std::uint32_t serial) {
  const Access& access = piece.access;
  AccessRecord& record = recordFor(piece);
  // A store of a new value replaces the earlier stores, against which it has been checked.
  if (retention_ == RetentionPolicy::Sample && access.hasValue && record.value != piece.value) {
    for (Accessor& accessor : record.accessors) accessor.when.time = 0;
  }
  record.value = piece.value;
  record.hasValue = access.hasValue;
  record.everyThread = access.everyThread;
  record.issuer = access.thread;
  if (retention_ == RetentionPolicy::All) return append(record.accessors, {when, serial});
  record.accessors[slotFor(record, when)] = {when, serial};
}

void ShadowMemory::start(const WordAccess& piece) {
  const bool reads = piece.access.action == Action::Read;
  (reads ? piece.cell.pendingRead : piece.cell.pendingCopy) = {piece.access.pc, piece.access.thread};
  ++(reads ? piece.cell.pendingReads : piece.cell.pendingCopies);
}

void ShadowMemory::complete(const WordAccess& piece, HappensBefore::Moment when) {
  ShadowWord& cell = piece.cell;
  --(piece.access.action == Action::Read ? cell.pendingReads : cell.pendingCopies);
  if (cell.pendingCopy.pc == piece.access.pc && cell.pendingCopy.thread == piece.access.thread)
    cell.pendingCopy = {};
  add(piece, when);
}

void ShadowMemory::dropCovered(const WordAccess& write) {
  for (std::uint32_t list : {write.cell.reads, write.cell.writes}) {
    for (; list != 0; list = records_[list].next) {
      if ((records_[list].mask & ~write.mask) != 0) continue;
      llvm::erase_if(records_[list].accessors, [&](const Accessor& earlier) {
        return order_->ordered(earlier.when, write.access.thread);
      });
    }
  }
}

void ShadowMemory::noteLatest(const Access& access, Thread thread) {
  latest_[access.pc].resize(layout_->count());
  latest_[access.pc][thread] = {epoch_, copyOf(access), access.offset};
}

bool ShadowMemory::tookPart(const AccessRecord& record, Thread thread, const WordAccess& piece) const {
  if (latest_[record.pc].empty()) return false;
  const LatestAccess& latest = latest_[record.pc][thread];
  if (latest.epoch != epoch_ || latest.copy != copyOf(piece.access)) return false;
  const std::int64_t distance = piece.firstByte(record.mask) - latest.offset;
  return record.everyThread || (0 <= distance && distance < sizeOf(plan_.code[record.pc].type));
}

}  // namespace smemlint::detect
