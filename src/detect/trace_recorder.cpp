#include "smemlint/detect/trace_recorder.h"

#include <llvm/ADT/Sequence.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

using facts::HazardTrace;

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

exec::Thread TraceRecorder::threadOf(const RunState& state, unsigned part) const {
  return eventOf(part).block * state.threadLayout.stride() + eventOf(part).thread;
}

bool TraceRecorder::isAmong(const RunState& state, unsigned part, ThreadSpan threads) const {
  return (part == 0 || seen_.hazard.hasSecondThread()) &&
         std::ranges::binary_search(threads, threadOf(state, part));
}

HazardTrace::Step TraceRecorder::stepAt(const RunState& state, const SyncPoint& stop, Thread thread) {
  const auto [pc, owner, object, offset] = stop;
  HazardTrace::Step step{.event = {.thread = state.rankOf(thread),
                                   .block = state.blockOf(thread),
                                   .memory = facts::Event::Memory::Unnamed}};
  if (pc == ir::kNoPc) return step;
  step.op = state.plan.code[pc].op;
  step.event.site = state.plan.code[pc].site;
  if (namesMbarrier(step.op) && object < state.plan.program.shared.size()) {
    step.event.memory = facts::Event::Memory::Shared;
    step.event.object = object;
    step.event.owner = owner;
    step.event.offset = offset;
    nameByOffset(state, step.event);
  }
  return step;
}

void TraceRecorder::takePart(const RunState& state, unsigned part, std::size_t step) {
  HazardTrace::HazardThread& own = story_.parts.at(part);
  own = {.step = step};
  if (pcOf(part) == ir::kNoPc) return;
  const ir::ScopeTree& structure = state.plan.structure;
  for (Pc loop = structure.loopAround(pcOf(part)); loop != ir::kNoPc; loop = structure.loopAround(loop)) {
    own.iterations.insert(own.iterations.begin(),
                          {state.plan.code[loop].site, tracks_.at(part).iterations.lookup(loop),
                           !state.run.cutoffs.contains({CutoffReason::ShortenedLoop, loop})});
  }
}

void TraceRecorder::addAccess(const RunState& state, unsigned part) {
  HazardTrace::Step& step = story_.steps.emplace_back(state.plan.code[pcOf(part)].op);
  step.event = eventOf(part);
  step.parts.at(part) = true;
  takePart(state, part, story_.steps.size() - 1);
}

void TraceRecorder::noteBatch(const RunState& state, unsigned part, std::int64_t offset) {
  ThreadHistory& track = tracks_.at(part);
  if (eventOf(part).action != Action::Copy) return;
  if (std::exchange(track.startsBatch, false) && (!isPast(state) || track.batches.size() <= 2 * kMaxStages))
    track.batches.push_back(offset);
}

void TraceRecorder::onShared(const RunState& state, const SharedAccessBatch& step) {
  const auto touch = [&](unsigned part) {
    const facts::Event& event = eventOf(part);
    for (const Access& access : step.accesses) {
      if (access.object == event.object && access.block == event.owner)
        story_.parts.at(part).touches.push_back({state.rankOf(access.thread), access.offset, access.bytes});
    }
  };
  if (std::exchange(overrunning_, false)) return step.pc == seen_.first ? touch(0) : void();
  for (const unsigned part : {0U, 1U}) {
    const facts::Event& event = eventOf(part);
    if (step.pc != pcOf(part) || event.action == Action::Control) continue;
    const auto* own = llvm::find_if(step.accesses, [&](const Access& access) {
      return access.thread == threadOf(state, part) || isAmong(state, part, step.alike);
    });
    if (own == step.accesses.end()) continue;
    noteBatch(state, part, own->offset);
    const auto hits = [&](const Access& access) {
      return access.thread == own->thread && access.object == event.object && access.offset <= event.offset &&
             event.offset < access.offset + access.bytes;
    };
    if (isPast(state) || llvm::none_of(step.accesses, hits)) continue;
    addAccess(state, part);
    tracks_.at(part).batch = tracks_.at(part).batches.size();
    touch(part);
    for (const Thread thread : step.alike)
      story_.parts.at(part).touches.push_back({state.rankOf(thread), own->offset, own->bytes});
  }
}

void TraceRecorder::onOutOfBounds(const RunState& state, const OutOfBoundsAccess& overrun) {
  const Access& access = overrun.access;
  if (access.pc != seen_.first ||
      (seen_.hazard.kind != Kind::OutOfBounds && seen_.hazard.kind != Kind::BeyondLaunch))
    return;
  if (state.run.work == seen_.when) {
    addAccess(state, 0);
    overrunning_ = true;
  }
  if (overrunning_)
    story_.parts[0].touches.push_back({state.rankOf(access.thread), access.offset, access.bytes});
}

void TraceRecorder::noteSync(const RunState& state, Pc pc, ThreadSpan threads,
                             llvm::function_ref<SyncPoint(Thread)> stopOf) {
  overrunning_ = false;
  stops_.resize(state.threadLayout.count(), {ir::kNoPc, 0, 0, 0});
  for (const Thread thread : isPast(state) ? ThreadSpan() : threads) stops_[thread] = stopOf(thread);
  bool added = false;
  for (const unsigned part : {0U, 1U}) {
    ThreadHistory& track = tracks_.at(part);
    if (!isAmong(state, part, threads) || track.done) continue;
    track.done = isPast(state);
    const Thread thread = threadOf(state, part);
    if (!std::exchange(added, true)) story_.steps.push_back(stepAt(state, stopOf(thread), thread));
    story_.steps.back().parts.at(part) = true;
    if (!track.done && eventOf(part).action == Action::Control && pc == pcOf(part))
      takePart(state, part, story_.steps.size() - 1);
  }
}

void TraceRecorder::onSync(const RunState& state, const SyncArrival& step) {
  const Op op = state.plan.code[step.pc].op;
  for (const unsigned part : {0U, 1U})
    tracks_.at(part).startsBatch |= closesBatch(op) && isAmong(state, part, step.threads);
  if (op == Op::Linger || op == Op::NamedVotes ||
      ((op == Op::Converge || op == Op::WholeWarpgroup) && !seen_.hazard.isAboutMask()))
    return;
  const auto stopOf = [&](Thread thread) {
    if (!namesMbarrier(op)) return SyncPoint{step.pc, 0, 0, 0};
    const auto [address, block] = step.targetOf(thread);
    return SyncPoint{step.pc, block, address.space == ir::Space::Shared ? address.object : UINT32_MAX,
                     address.offset};
  };
  noteSync(state, step.pc, step.threads, stopOf);
  for (const Thread thread : signalsMbarrier(op) ? step.threads : ThreadSpan()) {
    SyncPoint barrier = stopOf(thread);
    std::get<0>(barrier) = ir::kNoPc;
    signallers_[barrier].insert(thread);
  }
}

void TraceRecorder::onDeparture(const RunState& state, Pc exit, ThreadSpan threads) {
  noteSync(state, exit, threads, [&](Thread) { return SyncPoint{exit, 0, 0, 0}; });
}

void TraceRecorder::onIteration(const RunState& state, Pc loop, ThreadSpan threads, bool isFirst) {
  overrunning_ = false;
  for (const unsigned part : {0U, 1U}) {
    if (!isAmong(state, part, threads)) continue;
    std::uint32_t& count = tracks_.at(part).iterations[loop];
    count = isFirst ? 0 : count + 1;
  }
}

void TraceRecorder::findParties(const RunState& state) {
  if (stops_.empty()) return;
  llvm::MapVector<std::pair<unsigned, SyncPoint>, Threads, std::map<std::pair<unsigned, SyncPoint>, unsigned>>
      groups;
  for (const unsigned block : llvm::seq(state.threadLayout.blocks)) {
    for (const Thread thread : state.threadLayout.threadsOf(block))
      groups[{block, stops_[thread]}].push_back(thread);
  }
  for (const auto& [key, threads] : groups) {
    HazardTrace::StoppedGroup& party =
        story_.stoppedGroups.emplace_back(stepAt(state, key.second, threads.front()));
    party.step.parts = {isAmong(state, 0, threads), isAmong(state, 1, threads)};
    for (const Thread thread : threads) party.threads.push_back(state.rankOf(thread));
    SyncPoint barrier = key.second;
    std::get<0>(barrier) = ir::kNoPc;
    if (!namesMbarrier(party.step.op)) continue;
    const std::set<Thread>& signallers = signallers_[barrier];
    for (const auto [index, other] : llvm::enumerate(groups)) {
      if (llvm::any_of(other.second, [&](Thread thread) { return signallers.contains(thread); }))
        party.signallers.push_back(index);
    }
  }
}

/// Finds the hazard's pipeline stage, if the copies cycle through a few offsets.
void TraceRecorder::findStage() {
  for (const ThreadHistory& track : tracks_) {
    const std::set<std::int64_t> starts(track.batches.begin(), track.batches.end());
    if (track.batch != 0 && starts.size() > 1 && starts.size() <= kMaxStages &&
        track.batches.size() > starts.size())
      story_.stage = std::distance(starts.begin(), starts.find(track.batches[track.batch - 1]));
  }
}

void TraceRecorder::onFinish(const RunState& state) {
  findParties(state);
  findStage();
}

}  // namespace smemlint::detect
