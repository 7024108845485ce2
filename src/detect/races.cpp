#include "races.h"

namespace smemlint::detect {
namespace {

using ir::Action;

bool sameWarp(Thread a, Thread b) { return a / kWarpSize == b / kWarpSize; }

/// Spreads four bits over the four bytes that they stand for.
std::uint32_t byteMask(std::uint8_t mask) { return ((mask * 0x204081U) & 0x01010101U) * 0xffU; }

}  // namespace

std::unique_ptr<Detector> watchRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<RaceDetector>(plan, seen);
}

/// All that is recorded of an earlier epoch is ordered before what is to come.
void RaceDetector::follow(const RunState& runState) {
  order_ = &runState.order;
  threadLayout_ = &runState.threadLayout;
  cells_.resize(runState.copies());
  if (std::exchange(epoch_, runState.order.epoch()) != epoch_) records_.resize(1);
}

void RaceDetector::remember(const Access& access, Thread thread) {
  latest_[access.pc][thread] = {epoch_, copyOf(access), static_cast<std::uint32_t>(access.offset)};
}

template <typename Visit>
void RaceDetector::forEachWord(const Access& access, Visit visit) {
  std::vector<Cell>& cells = cells_[copyOf(access)];
  const std::int64_t end = access.offset + access.bytes;
  if (static_cast<std::size_t>(end + 3) / 4 > cells.size()) cells.resize((end + 3) / 4);
  const auto value = static_cast<std::uint64_t>(access.value);
  for (std::int64_t from = access.offset; from < end; from = (from | 3) + 1) {
    const std::int64_t count = std::min(end, (from | 3) + 1) - from;
    Cell& cell = cells[from / 4];
    if (cell.epoch != epoch_) {
      cell.epoch = epoch_;
      cell.reads = cell.writes = kNone;
      cell.firstThread = access.thread;
      cell.manyThreads = false;
    }
    cell.manyThreads |= cell.firstThread != access.thread;
    const std::uint64_t part = value >> (8 * ((from - access.offset) & 7)) << (8 * (from & 3));
    visit(cell, Piece{access, from / 4, static_cast<std::uint8_t>(((1U << count) - 1) << (from & 3)),
                      static_cast<std::uint32_t>(part)});
  }
}

void RaceDetector::onShared(const RunState& runState, const SharedStep& step) {
  follow(runState);
  const ir::Instr& instr = plan.code[step.pc];
  latest_[step.pc].resize(runState.threadLayout.count());
  if (!deferred_.defer(runState, step.accesses, std::bind_front(&RaceDetector::catchUp, this)))
    isContract(instr) ? followContract(instr, step) : followAccesses(instr, step);
  if (isContract(instr)) return;
  for (const Thread thread : step.alike) remember(step.accesses.front(), thread);
}

void RaceDetector::followAccesses(const ir::Instr& instr, const SharedStep& step) {
  copied_ |= isAsync(instr);
  for (const Access& access : step.accesses) {
    remember(access, access.thread);
    forEachWord(access, [&](Cell& cell, const Piece& piece) {
      check(cell, piece);
      if (!isAsync(instr)) return add(cell, piece, {access.thread, order_->now()});
      if (access.checksOnly) return;
      (writes(instr) ? cell.pendingCopy : cell.pendingRead) = {access.pc, access.thread};
      if (!writes(instr)) ++cell.pendingReads;
    });
  }
}

void RaceDetector::catchUp(const Access& access, Order::Time time) {
  if (!isContract(plan.code[access.pc])) remember(access, access.thread);
  forEachWord(access, [&](Cell& cell, const Piece& piece) { add(cell, piece, {access.thread, time}); });
}

void RaceDetector::followContract(const ir::Instr& instr, const SharedStep& step) {
  if (instr.as<ir::TouchKind>() >= ir::TouchKind::Locate) return;
  for (const Access& access : step.accesses) {
    forEachWord(access, [&](Cell& cell, const Piece& piece) {
      writes(instr) ? check(cell, piece) : add(cell, piece, {access.thread, order_->now()});
    });
  }
}

bool RaceDetector::confirm(const RunState& runState, const exec::Scenario& scenario, Observation& race) {
  facts::Hazard& hazard = race.hazard;
  if (hazard.kind != Kind::Race) return true;
  const auto byData = [](Taint taint) { return (taint & exec::kThreadData) != 0; };
  const bool firstLoaded = byData(runState.run.coverage[race.first].taint);
  const bool secondLoaded = byData(runState.run.coverage[race.second].taint);
  hazard.byData = byData(race.taint);
  // Other data break what the program may rightly assume of an index.
  if ((firstLoaded || secondLoaded) && scenario.data != exec::Scenario::Data::Tame) return false;
  // A scatter through loaded indices is taken for a permutation.
  const bool bothWrite = hazard.first.action != Action::Read && hazard.second.action != Action::Read;
  return !(firstLoaded && secondLoaded && bothWrite && !hazard.update);
}

void RaceDetector::onCompleted(const RunState& runState, const Access& access, Order::Moment when) {
  follow(runState);
  deferred_.complete(runState, access, std::bind_front(&RaceDetector::catchUp, this));
  forEachWord(access, [&](Cell& cell, const Piece& piece) {
    if (access.action == Action::Read) --cell.pendingReads;
    if (cell.pendingCopy.pc == access.pc && cell.pendingCopy.thread == access.thread) cell.pendingCopy = {};
    add(cell, piece, when);
  });
}

void RaceDetector::check(const Cell& cell, const Piece& piece) {
  const Access& access = piece.access;
  // With cp.async, several threads often copy the same bytes to the same place, and their sources are not
  // kept.
  const auto isBulkCopy = [&](Pc pc) {
    return plan.code[pc].as<ir::Transfer>() != ir::Transfer::Copy &&
           plan.code[pc].ordering == ir::Ordering::Usual;
  };
  if (cell.pendingCopy.pc != ir::kNoPc &&
      (access.action != Action::Copy ||
       (cell.pendingCopy.pc != access.pc && isBulkCopy(access.pc) && isBulkCopy(cell.pendingCopy.pc))))
    report(cell.pendingCopy.pc, Action::Copy, cell.pendingCopy.thread, 0xf, piece).hazard.pending = true;
  if (cell.pendingReads != 0 && access.action != Action::Read)
    report(cell.pendingRead.pc, Action::Read, cell.pendingRead.thread, 0xf, piece).hazard.pending = true;
  if (!cell.manyThreads && !copied_) return;
  for (std::uint32_t i = cell.writes; i != kNone; i = records_[i].next) {
    if (records_[i].action != access.action || access.action == Action::Write)
      checkRecord(cell, records_[i], piece);
  }
  if (access.action == Action::Read) return;
  for (std::uint32_t i = cell.reads; i != kNone; i = records_[i].next) checkRecord(cell, records_[i], piece);
  if (access.action == Action::Write) markUpdates(cell, piece);
}

void RaceDetector::checkRecord(const Cell& cell, const Record& record, const Piece& piece) {
  if ((record.mask & piece.mask) == 0) return;
  const Access& access = piece.access;
  for (std::size_t i = 0; i < kWitnesses; ++i) {
    const Thread other = record.threads[i];
    if (record.times[i] == 0 || order_->ordered({other, record.times[i]}, access.thread)) continue;
    const bool byThread = order_->isThread(other);
    if (byThread && isHarmless(cell, record, other, piece)) continue;
    Observation& race =
        report(record.pc, record.action, byThread ? other : record.issuer, record.mask, piece);
    const bool stores = plan.code[record.pc].op == ir::Op::Store && plan.code[access.pc].op == ir::Op::Store;
    race.valuesUnknown |= stores && !(record.hasValue && access.hasValue);
  }
}

/// An update needs a second thread at the same store. One that overwrites what all have read is none.
void RaceDetector::markUpdates(const Cell& cell, const Piece& piece) {
  const Access& access = piece.access;
  if (plan.site(access.pc).collective) return;
  bool contested = false;
  for (std::uint32_t i = cell.writes; i != kNone; i = records_[i].next) {
    const Record& store = records_[i];
    contested |= store.pc == access.pc && (store.mask & piece.mask) != 0 && store.threads[0] != access.thread;
  }
  for (std::uint32_t i = contested ? cell.reads : kNone; i != kNone; i = records_[i].next) {
    auto* race = seen.hazards.find({ir::mode(Kind::Race), records_[i].pc, access.pc});
    if (race != seen.hazards.end()) race->second.hazard.update |= tookPart(records_[i], access.thread, piece);
  }
}

/// Whether the thread's latest access at the record's instruction went to this word.
bool RaceDetector::tookPart(const Record& record, Thread thread, const Piece& piece) const {
  if (latest_[record.pc].empty()) return false;
  const Latest& latest = latest_[record.pc][thread];
  if (latest.epoch != epoch_ || latest.copy != copyOf(piece.access)) return false;
  const std::int64_t byte = piece.word * 4 + std::countr_zero(record.mask);
  return record.everyThread ||
         (latest.offset <= byte && byte < latest.offset + sizeOf(plan.code[record.pc].type));
}

/// Writes of one and the same value are tolerated, and so is a read by a thread that has stored that value
/// itself.
bool RaceDetector::isHarmless(const Cell& cell, const Record& record, Thread other,
                              const Piece& piece) const {
  const Access& access = piece.access;
  if (record.action == Action::Write && access.action == Action::Write)
    return record.hasValue && access.hasValue &&
           ((record.value ^ piece.value) & byteMask(record.mask & piece.mask)) == 0;
  if (record.action == Action::Write && access.action == Action::Read)
    return tookPart(record, access.thread, piece);
  if (record.action != Action::Read || !access.silent) return false;
  for (std::uint32_t i = cell.writes; i != kNone; i = records_[i].next) {
    if (records_[i].action == Action::Write && tookPart(records_[i], other, piece)) return true;
  }
  return false;
}

RaceDetector::Record& RaceDetector::recordFor(std::uint32_t& head, const Piece& piece) {
  const Access& access = piece.access;
  Record* own = nullptr;
  unsigned count = 0;
  // Where some warps meet without the others, no reader can stand for another warp.
  const bool byWarp = plan.hasHandshakes && access.action == Action::Read && !isAsync(plan.code[access.pc]);
  for (std::uint32_t i = head; i != kNone; i = records_[i].next) {
    Record& record = records_[i];
    if (byWarp && !sameWarp(record.threads[0], access.thread)) continue;
    ++count;
    if (record.mask != piece.mask) continue;
    if (record.pc == access.pc) return record;
    if (own == nullptr && record.threads[0] == access.thread && record.action == access.action) own = &record;
  }
  if (own != nullptr && count >= kManyRecords) {
    seen.forgotten.insert(own->pc);
    return *own = {.next = own->next, .pc = access.pc, .mask = piece.mask, .action = access.action};
  }
  records_.push_back({.next = head, .pc = access.pc, .mask = piece.mask, .action = access.action});
  head = static_cast<std::uint32_t>(records_.size() - 1);
  return records_.back();
}

std::size_t RaceDetector::slotFor(const Record& record, Order::Moment when) const {
  if (record.times[0] == 0 || record.threads[0] == when.agent) return 0;
  // A thread of another block is the likeliest to be unordered.
  const auto isAbroad = [&](Thread thread) {
    return threadLayout_->blockOf(thread) != threadLayout_->blockOf(record.threads[0]);
  };
  if (order_->isThread(when.agent) && threadLayout_->blocks > 1)
    return isAbroad(when.agent) ? 2 : sameWarp(record.threads[0], when.agent) ? 0 : 1;
  if (order_->isThread(when.agent))
    return !sameWarp(record.threads[0], when.agent) ? 2 : record.times[0] < when.time ? 0 : 1;
  const auto* own = llvm::find(record.threads, when.agent);
  return own != record.threads.end() ? own - record.threads.begin()
                                     : std::ranges::min_element(record.times) - record.times.begin();
}

void RaceDetector::add(Cell& cell, const Piece& piece, Order::Moment when) {
  const Access& access = piece.access;
  Record& record = recordFor(access.action == Action::Read ? cell.reads : cell.writes, piece);
  if (access.hasValue && record.value != piece.value) record.times = {};
  record.value = piece.value;
  record.hasValue = access.hasValue;
  record.everyThread = access.everyThread;

  record.issuer = access.thread;
  const std::size_t slot = slotFor(record, when);
  record.threads[slot] = when.agent;
  record.times[slot] = when.time;
}

Observation& RaceDetector::report(Pc pc, Action action, Thread thread, std::uint8_t mask,
                                  const Piece& piece) {
  const Access& access = piece.access;
  const auto [race, added] = seen.observe(Kind::Race, pc, access.pc);
  const bool withinWarp = sameWarp(thread, access.thread);
  if (added || (race.hazard.withinWarp && !withinWarp)) {
    const std::int64_t byte = piece.word * 4 + std::countr_zero(static_cast<unsigned>(mask & piece.mask));
    const auto event = [&](Pc at, Action done, Thread by) {
      return facts::Event{.action = isAsyncRead(plan.code[at]) ? Action::AsyncRead : done,
                          .thread = by,
                          .object = access.object,
                          .owner = access.block,
                          .offset = byte};
    };
    race.hazard.first = event(pc, action, thread);
    race.hazard.second = event(access.pc, access.action, access.thread);
    race.hazard.withinWarp = withinWarp;
    race.when = seen.now;
  }
  return race;
}

}  // namespace smemlint::detect
