#include "smemlint/detect/chronicler.h"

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

const facts::Event& Chronicler::eventOf(unsigned part) const {
  return part == 0 ? seen_.hazard.first : seen_.hazard.second;
}

exec::Thread Chronicler::threadOf(const Scene& scene, unsigned part) const {
  return eventOf(part).block * scene.crew.stride() + eventOf(part).thread;
}

bool Chronicler::isAmong(const Scene& scene, unsigned part, llvm::ArrayRef<Thread> threads) const {
  return (part == 0 || seen_.hazard.hasSecondThread()) &&
         std::ranges::binary_search(threads, threadOf(scene, part));
}

Story::Step Chronicler::stepAt(const Scene& scene, const Stop& stop, Thread thread) {
  const auto [pc, owner, object, offset] = stop;
  Story::Step step{.event = {.thread = scene.crew.rankOf(thread),
                             .block = scene.crew.blockOf(thread),
                             .memory = facts::Event::Memory::Unnamed}};
  if (pc == ir::kNoPc) return step;
  step.op = scene.plan.code[pc].op;
  step.event.site = scene.plan.code[pc].site;
  if (namesMbarrier(step.op) && object < scene.plan.program.shared.size()) {
    step.event.memory = facts::Event::Memory::Shared;
    step.event.object = object;
    step.event.owner = owner;
    step.event.offset = offset;
    nameByOffset(scene, step.event);
  }
  return step;
}

void Chronicler::takePart(const Scene& scene, unsigned part, std::size_t step) {
  Story::Part& own = story_.parts.at(part);
  own = {.step = step};
  if (pcOf(part) == ir::kNoPc) return;
  const ir::Structure& structure = scene.plan.structure;
  for (Pc loop = structure.loopAround(pcOf(part)); loop != ir::kNoPc; loop = structure.loopAround(loop)) {
    own.laps.insert(own.laps.begin(), {scene.plan.code[loop].site, lanes_.at(part).laps.lookup(loop),
                                       !scene.run.cutoffs.contains({exec::Cutoff::ShortenedLoop, loop})});
  }
}

void Chronicler::addAccess(const Scene& scene, unsigned part) {
  Story::Step& step = story_.steps.emplace_back(scene.plan.code[pcOf(part)].op);
  step.event = eventOf(part);
  step.parts.at(part) = true;
  takePart(scene, part, story_.steps.size() - 1);
}

void Chronicler::noteBatch(const Scene& scene, unsigned part, std::int64_t offset) {
  Lane& lane = lanes_.at(part);
  if (eventOf(part).action != ir::Action::Copy) return;
  if (std::exchange(lane.startsBatch, false) && (!isPast(scene) || lane.batches.size() <= 2 * kMaxStages))
    lane.batches.push_back(offset);
}

void Chronicler::onShared(const Scene& scene, const exec::SharedStep& step) {
  const auto touch = [&](unsigned part) {
    const facts::Event& event = eventOf(part);
    for (const Access& access : step.accesses) {
      if (access.object == event.object && access.block == event.owner)
        story_.parts.at(part).touches.push_back(
            {scene.crew.rankOf(access.thread), access.offset, access.bytes});
    }
  };
  if (std::exchange(straying_, false)) return step.pc == seen_.first ? touch(0) : void();
  for (const unsigned part : {0U, 1U}) {
    const facts::Event& event = eventOf(part);
    if (step.pc != pcOf(part) || event.action == ir::Action::Control) continue;
    const auto* own = llvm::find_if(step.accesses, [&](const Access& access) {
      return access.thread == threadOf(scene, part) || isAmong(scene, part, step.alike);
    });
    if (own == step.accesses.end()) continue;
    noteBatch(scene, part, own->offset);
    const auto hits = [&](const Access& access) {
      return access.thread == own->thread && access.object == event.object && access.offset <= event.offset &&
             event.offset < access.offset + access.bytes;
    };
    if (isPast(scene) || llvm::none_of(step.accesses, hits)) continue;
    addAccess(scene, part);
    lanes_.at(part).batch = lanes_.at(part).batches.size();
    touch(part);
    for (const Thread thread : step.alike)
      story_.parts.at(part).touches.push_back({scene.crew.rankOf(thread), own->offset, own->bytes});
  }
}

void Chronicler::onStray(const Scene& scene, const exec::Stray& stray) {
  const Access& access = stray.access;
  if (access.pc != seen_.first ||
      (seen_.hazard.kind != Kind::OutOfBounds && seen_.hazard.kind != Kind::BeyondLaunch))
    return;
  if (scene.run.work == seen_.when) {
    addAccess(scene, 0);
    straying_ = true;
  }
  if (straying_)
    story_.parts[0].touches.push_back({scene.crew.rankOf(access.thread), access.offset, access.bytes});
}

void Chronicler::rest(const Scene& scene, Pc pc, llvm::ArrayRef<Thread> threads,
                      llvm::function_ref<Stop(Thread)> stopOf) {
  straying_ = false;
  stops_.resize(scene.crew.count(), {ir::kNoPc, 0, 0, 0});
  for (const Thread thread : isPast(scene) ? llvm::ArrayRef<Thread>() : threads)
    stops_[thread] = stopOf(thread);
  bool added = false;
  for (const unsigned part : {0U, 1U}) {
    Lane& lane = lanes_.at(part);
    if (!isAmong(scene, part, threads) || lane.done) continue;
    lane.done = isPast(scene);
    const Thread thread = threadOf(scene, part);
    if (!std::exchange(added, true)) story_.steps.push_back(stepAt(scene, stopOf(thread), thread));
    story_.steps.back().parts.at(part) = true;
    if (!lane.done && eventOf(part).action == ir::Action::Control && pc == pcOf(part))
      takePart(scene, part, story_.steps.size() - 1);
  }
}

void Chronicler::onSync(const Scene& scene, const exec::SyncStep& step) {
  const Op op = scene.plan.code[step.pc].op;
  for (const unsigned part : {0U, 1U})
    lanes_.at(part).startsBatch |= closesBatch(op) && isAmong(scene, part, step.threads);
  if (op == Op::Linger || op == Op::NamedVotes ||
      ((op == Op::Converge || op == Op::WholeWarpgroup) && !seen_.hazard.isAboutMask()))
    return;
  const auto stopOf = [&](Thread thread) {
    if (!namesMbarrier(op)) return Stop{step.pc, 0, 0, 0};
    const auto [address, block] = step.targetOf(thread);
    return Stop{step.pc, block, address.space == ir::Space::Shared ? address.object : UINT32_MAX,
                address.offset};
  };
  rest(scene, step.pc, step.threads, stopOf);
  for (const Thread thread : signalsMbarrier(op) ? step.threads : llvm::ArrayRef<Thread>()) {
    Stop barrier = stopOf(thread);
    std::get<0>(barrier) = ir::kNoPc;
    signallers_[barrier].insert(thread);
  }
}

void Chronicler::onDeparture(const Scene& scene, Pc exit, llvm::ArrayRef<Thread> threads) {
  rest(scene, exit, threads, [&](Thread) { return Stop{exit, 0, 0, 0}; });
}

void Chronicler::onIteration(const Scene& scene, Pc loop, llvm::ArrayRef<Thread> threads, bool isFirst) {
  straying_ = false;
  for (const unsigned part : {0U, 1U}) {
    if (!isAmong(scene, part, threads)) continue;
    std::uint32_t& count = lanes_.at(part).laps[loop];
    count = isFirst ? 0 : count + 1;
  }
}

void Chronicler::findParties(const Scene& scene) {
  if (stops_.empty()) return;
  llvm::MapVector<std::pair<unsigned, Stop>, exec::Threads, std::map<std::pair<unsigned, Stop>, unsigned>>
      groups;
  for (const unsigned block : llvm::seq(scene.crew.blocks)) {
    for (const Thread thread : scene.crew.threadsOf(block)) groups[{block, stops_[thread]}].push_back(thread);
  }
  for (const auto& [key, threads] : groups) {
    Story::Party& party = story_.parties.emplace_back(stepAt(scene, key.second, threads.front()));
    party.step.parts = {isAmong(scene, 0, threads), isAmong(scene, 1, threads)};
    for (const Thread thread : threads) party.threads.push_back(scene.crew.rankOf(thread));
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
void Chronicler::findStage() {
  for (const Lane& lane : lanes_) {
    const std::set<std::int64_t> starts(lane.batches.begin(), lane.batches.end());
    if (lane.batch != 0 && starts.size() > 1 && starts.size() <= kMaxStages &&
        lane.batches.size() > starts.size())
      story_.stage = std::distance(starts.begin(), starts.find(lane.batches[lane.batch - 1]));
  }
}

void Chronicler::onFinish(const Scene& scene) {
  findParties(scene);
  findStage();
}

}  // namespace smemlint::detect
