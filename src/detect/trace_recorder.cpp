#include "smemlint/detect/trace_recorder.h"

#include <llvm/ADT/Sequence.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

using facts::Story;
using ir::Op;

constexpr std::size_t kMaxStages = 16;

bool signalsMbarrier(Op op) {
  return llvm::is_contained({Op::AsyncArrive, Op::MbarrierArrive, Op::MbarrierExpect, Op::MbarrierCredit},
                            op);
}

bool namesMbarrier(Op op) {
  return signalsMbarrier(op) ||
         llvm::is_contained({Op::MbarrierInit, Op::MbarrierInval, Op::MbarrierWait, Op::MbarrierTest}, op);
}

bool closesBatch(Op op) {
  return llvm::is_contained({Op::AsyncCommit, Op::AsyncArrive, Op::MbarrierArrive, Op::MbarrierExpect}, op);
}

}  // namespace

const facts::Event& TraceRecorder::eventOf(unsigned part) const {
  return part == 0 ? seen_.hazard.first : seen_.hazard.second;
}

exec::Thread TraceRecorder::threadOf(const RunState& runState, unsigned part) const {
  return eventOf(part).block * runState.threadLayout.stride() + eventOf(part).thread;
}

bool TraceRecorder::isAmong(const RunState& runState, unsigned part, llvm::ArrayRef<Thread> threads) const {
  return (part == 0 || seen_.hazard.hasSecondThread()) &&
         std::ranges::binary_search(threads, threadOf(runState, part));
}

Story::Step TraceRecorder::stepAt(const RunState& runState, const Stop& stop, Thread thread) {
  const auto [pc, owner, object, offset] = stop;
  Story::Step step{.event = {.thread = runState.threadLayout.rankOf(thread),
                             .block = runState.threadLayout.blockOf(thread),
                             .memory = facts::Event::Memory::Unnamed}};
  if (pc == ir::kNoPc) return step;
  step.op = runState.plan.code[pc].op;
  step.event.site = runState.plan.code[pc].site;
  if (namesMbarrier(step.op) && object < runState.plan.program.shared.size()) {
    step.event.memory = facts::Event::Memory::Shared;
    step.event.object = object;
    step.event.owner = owner;
    step.event.offset = offset;
    nameByOffset(runState, step.event);
  }
  return step;
}

void TraceRecorder::takePart(const RunState& runState, unsigned part, std::size_t step) {
  Story::Part& own = story_.parts.at(part);
  own = {.step = step};
  if (pcOf(part) == ir::kNoPc) return;
  const ir::Structure& structure = runState.plan.structure;
  for (Pc loop = structure.loopAround(pcOf(part)); loop != ir::kNoPc; loop = structure.loopAround(loop)) {
    own.laps.insert(own.laps.begin(), {runState.plan.code[loop].site, lanes_.at(part).laps.lookup(loop),
                                       !runState.run.cutoffs.contains({exec::Cutoff::ShortenedLoop, loop})});
  }
}

void TraceRecorder::addAccess(const RunState& runState, unsigned part) {
  Story::Step& step = story_.steps.emplace_back(runState.plan.code[pcOf(part)].op);
  step.event = eventOf(part);
  step.parts.at(part) = true;
  takePart(runState, part, story_.steps.size() - 1);
}

void TraceRecorder::noteBatch(const RunState& runState, unsigned part, std::int64_t offset) {
  Lane& lane = lanes_.at(part);
  if (eventOf(part).action != ir::Action::Copy) return;
  if (std::exchange(lane.startsBatch, false) && (!isPast(runState) || lane.batches.size() <= 2 * kMaxStages))
    lane.batches.push_back(offset);
}

void TraceRecorder::onShared(const RunState& runState, const exec::SharedStep& step) {
  const auto touch = [&](unsigned part) {
    const facts::Event& event = eventOf(part);
    for (const Access& access : step.accesses) {
      if (access.object == event.object && access.block == event.owner)
        story_.parts.at(part).touches.push_back(
            {runState.threadLayout.rankOf(access.thread), access.offset, access.bytes});
    }
  };
  if (std::exchange(straying_, false)) return step.pc == seen_.first ? touch(0) : void();
  for (const unsigned part : {0U, 1U}) {
    const facts::Event& event = eventOf(part);
    if (step.pc != pcOf(part) || event.action == ir::Action::Control) continue;
    const auto* own = llvm::find_if(step.accesses, [&](const Access& access) {
      return access.thread == threadOf(runState, part) || isAmong(runState, part, step.alike);
    });
    if (own == step.accesses.end()) continue;
    noteBatch(runState, part, own->offset);
    const auto hits = [&](const Access& access) {
      return access.thread == own->thread && access.object == event.object && access.offset <= event.offset &&
             event.offset < access.offset + access.bytes;
    };
    if (isPast(runState) || llvm::none_of(step.accesses, hits)) continue;
    addAccess(runState, part);
    lanes_.at(part).batch = lanes_.at(part).batches.size();
    touch(part);
    for (const Thread thread : step.alike)
      story_.parts.at(part).touches.push_back(
          {runState.threadLayout.rankOf(thread), own->offset, own->bytes});
  }
}

void TraceRecorder::onOutOfBounds(const RunState& runState, const exec::OutOfBoundsAccess& overrun) {
  const Access& access = overrun.access;
  if (access.pc != seen_.first ||
      (seen_.hazard.kind != Kind::OutOfBounds && seen_.hazard.kind != Kind::BeyondLaunch))
    return;
  if (runState.run.work == seen_.when) {
    addAccess(runState, 0);
    straying_ = true;
  }
  if (straying_)
    story_.parts[0].touches.push_back(
        {runState.threadLayout.rankOf(access.thread), access.offset, access.bytes});
}

void TraceRecorder::rest(const RunState& runState, Pc pc, llvm::ArrayRef<Thread> threads,
                         llvm::function_ref<Stop(Thread)> stopOf) {
  straying_ = false;
  stops_.resize(runState.threadLayout.count(), {ir::kNoPc, 0, 0, 0});
  for (const Thread thread : isPast(runState) ? llvm::ArrayRef<Thread>() : threads)
    stops_[thread] = stopOf(thread);
  bool added = false;
  for (const unsigned part : {0U, 1U}) {
    Lane& lane = lanes_.at(part);
    if (!isAmong(runState, part, threads) || lane.done) continue;
    lane.done = isPast(runState);
    const Thread thread = threadOf(runState, part);
    if (!std::exchange(added, true)) story_.steps.push_back(stepAt(runState, stopOf(thread), thread));
    story_.steps.back().parts.at(part) = true;
    if (!lane.done && eventOf(part).action == ir::Action::Control && pc == pcOf(part))
      takePart(runState, part, story_.steps.size() - 1);
  }
}

void TraceRecorder::onSync(const RunState& runState, const exec::SyncStep& step) {
  const Op op = runState.plan.code[step.pc].op;
  for (const unsigned part : {0U, 1U})
    lanes_.at(part).startsBatch |= closesBatch(op) && isAmong(runState, part, step.threads);
  if (op == Op::Linger || op == Op::NamedVotes ||
      ((op == Op::Converge || op == Op::WholeWarpgroup) && !seen_.hazard.isAboutMask()))
    return;
  const auto stopOf = [&](Thread thread) {
    if (!namesMbarrier(op)) return Stop{step.pc, 0, 0, 0};
    const auto [address, block] = step.targetOf(thread);
    return Stop{step.pc, block, address.space == ir::Space::Shared ? address.object : UINT32_MAX,
                address.offset};
  };
  rest(runState, step.pc, step.threads, stopOf);
  for (const Thread thread : signalsMbarrier(op) ? step.threads : llvm::ArrayRef<Thread>()) {
    Stop barrier = stopOf(thread);
    std::get<0>(barrier) = ir::kNoPc;
    signallers_[barrier].insert(thread);
  }
}

void TraceRecorder::onDeparture(const RunState& runState, Pc exit, llvm::ArrayRef<Thread> threads) {
  rest(runState, exit, threads, [&](Thread) { return Stop{exit, 0, 0, 0}; });
}

void TraceRecorder::onIteration(const RunState& runState, Pc loop, llvm::ArrayRef<Thread> threads,
                                bool isFirst) {
  straying_ = false;
  for (const unsigned part : {0U, 1U}) {
    if (!isAmong(runState, part, threads)) continue;
    std::uint32_t& count = lanes_.at(part).laps[loop];
    count = isFirst ? 0 : count + 1;
  }
}

void TraceRecorder::findParties(const RunState& runState) {
  if (stops_.empty()) return;
  llvm::MapVector<std::pair<unsigned, Stop>, exec::Threads, std::map<std::pair<unsigned, Stop>, unsigned>>
      groups;
  for (const unsigned block : llvm::seq(runState.threadLayout.blocks)) {
    for (const Thread thread : runState.threadLayout.threadsOf(block))
      groups[{block, stops_[thread]}].push_back(thread);
  }
  for (const auto& [key, threads] : groups) {
    Story::Party& party = story_.parties.emplace_back(stepAt(runState, key.second, threads.front()));
    party.step.parts = {isAmong(runState, 0, threads), isAmong(runState, 1, threads)};
    for (const Thread thread : threads) party.threads.push_back(runState.threadLayout.rankOf(thread));
    Stop barrier = key.second;
    std::get<0>(barrier) = ir::kNoPc;
    if (!namesMbarrier(party.step.op)) continue;
    const std::set<Thread>& signallers = signallers_[barrier];
    for (const auto [index, other] : llvm::enumerate(groups)) {
      if (llvm::any_of(other.second, [&](Thread thread) { return signallers.contains(thread); }))
        party.signallers.push_back(index);
    }
  }
}

/// Copies that come back to a few places in turn are taken to fill a ring.
void TraceRecorder::findStage() {
  for (const Lane& lane : lanes_) {
    const std::set<std::int64_t> starts(lane.batches.begin(), lane.batches.end());
    if (lane.batch != 0 && starts.size() > 1 && starts.size() <= kMaxStages &&
        lane.batches.size() > starts.size())
      story_.stage = std::distance(starts.begin(), starts.find(lane.batches[lane.batch - 1]));
  }
}

void TraceRecorder::onFinish(const RunState& runState) {
  findParties(runState);
  findStage();
}

}  // namespace smemlint::detect
