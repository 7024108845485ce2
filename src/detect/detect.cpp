#include "smemlint/detect/detect.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

constexpr std::array kDetectors{watchBounds,        watchAlignment, watchInitialization, watchRaces,
                                watchAliases,       watchEscapes,   watchDivergence,     watchLifetimes,
                                watchBarrierFaults, watchProxies,   watchClusterExits,   watchMasks};

/// A proof does not cover the other kinds.
constexpr std::array kDetectorsOfProof{watchBounds,  watchRaceFreedom,  watchDivergence, watchBarrierFaults,
                                       watchProxies, watchClusterExits, watchMasks};

constexpr std::array kDetectorsOfGrid{watchGlobalRaces};

/// What an observation rests on is known only once the run is over.
void complete(const RunState& runState, Observation& observation) {
  facts::Hazard& hazard = observation.hazard;
  observation.addresses |= runState.launch.shapeTaint();
  hazard.launchInfo.severalBlocks = runState.threadLayout.blocks > 1;
  for (const auto& [pc, event] :
       {std::pair(observation.first, &hazard.first), std::pair(observation.second, &hazard.second)}) {
    event->block = runState.threadLayout.blockOf(event->thread);
    event->thread = runState.threadLayout.rankOf(event->thread);
    if (pc == ir::kNoPc) continue;
    event->site = runState.plan.code[pc].site;
    if (event->action != ir::Action::Control && !hazard.isGlobal()) nameView(runState, pc, *event);
    if (hazard.kind == Kind::Overwritten || hazard.kind == Kind::CrossRead)
      std::tie(event->name, event->nameOffset) = std::pair(event->view, event->viewOffset);
    observation.addresses |= runState.run.coverage[pc].taint;
    observation.taint |= runState.run.controlTaint(runState.plan, pc);
  }
  observation.taint |= observation.addresses;
}

/// Has the first word on each event at which a hazard may show.
class Timekeeper final : public exec::Observer {
 public:
  explicit Timekeeper(Observations& seen) : seen_(seen) {}

  void onShared(const RunState& runState, const SharedStep& /*step*/) override { tick(runState); }
  void onOutOfBounds(const RunState& runState, const exec::OutOfBoundsAccess& /*overrun*/) override {
    tick(runState);
  }
  void onBarrierRelease(const RunState& runState, const exec::BarrierRelease& /*release*/) override {
    tick(runState);
  }
  void onFault(const RunState& runState, const exec::Fault& /*fault*/) override { tick(runState); }
  void onMaskFault(const RunState& runState, const exec::MaskFault& /*fault*/) override { tick(runState); }
  void onFinish(const RunState& runState) override { tick(runState); }

 private:
  void tick(const RunState& runState) { seen_.now = runState.run.work; }

  Observations& seen_;
};

/// Whether a view is one by which the user knows a fixed part of the dynamic buffer.
bool isOwnName(const RunState& runState, exec::Views::Id id) {
  const ir::Program& program = runState.plan.program;
  return !runState.run.views[id].moves &&
         !program.frames[program.views[runState.run.views[id].view].frame].library;
}

/// Has the last word on a run.
class Closer final : public exec::Observer {
 public:
  Closer(llvm::ArrayRef<std::unique_ptr<Detector>> detectors, const exec::Scenario& scenario,
         Observations& seen)
      : detectors_(detectors), scenario_(scenario), seen_(seen) {}

  void onFinish(const RunState& runState) override {
    seen_.hazards.remove_if([&](auto& entry) {
      complete(runState, entry.second);
      return !llvm::all_of(detectors_, [&](const auto& detector) {
        return detector->confirm(runState, scenario_, entry.second);
      });
    });
  }

 private:
  llvm::ArrayRef<std::unique_ptr<Detector>> detectors_;
  const exec::Scenario& scenario_;
  Observations& seen_;
};

}  // namespace

std::pair<Observation&, bool> Observations::observe(Kind kind, Pc first, Pc second) {
  const auto [entry, added] = hazards.try_emplace({ir::mode(kind), first, second});
  if (added) entry->second = {.hazard = {.kind = kind}, .first = first, .second = second, .when = now};
  return {entry->second, added};
}

Observation& Observations::observe(Kind kind, const Access& access) {
  const auto [observation, added] = observe(kind, access.pc);
  if (added) observation.hazard.first = eventOf(access);
  return observation;
}

bool comparesSizes(const ExecutionPlan& plan, ir::Value condition) {
  const ir::Instr* source = plan.definition(condition);
  if (source == nullptr) return true;
  if (source->op == ir::Op::Lt || source->op == ir::Op::Le) return true;
  return source->type == ir::Type::Bool && isArithmetic(source->op) &&
         llvm::any_of(source->args,
                      [&](ir::Value arg) { return !plan.values[arg].constant && comparesSizes(plan, arg); });
}

facts::Event eventOf(const Access& access) {
  return {.action = access.action,
          .thread = access.thread,
          .object = access.object,
          .owner = access.block,
          .offset = access.offset};
}

void nameView(const RunState& runState, Pc pc, facts::Event& event) {
  const exec::Views& views = runState.run.views;
  if (!runState.plan.program.shared[event.object].dynamic) return;
  if (const exec::Views::Id part = views.partAt(pc); part != 0)
    std::tie(event.view, event.viewOffset) = std::pair(views[part].view, views[part].offset);
  exec::Views::Id id = views.labelledAt(pc);
  while (id != 0 && !isOwnName(runState, id)) id = views[id].parent;
  if (id != 0)
    std::tie(event.name, event.nameOffset) = std::pair(views[id].view, views[id].offset);
  else
    nameByOffset(runState, event);
}

void nameByOffset(const RunState& runState, facts::Event& event) {
  const ir::Program& program = runState.plan.program;
  if (event.object != program.dynamicObject()) return;
  for (std::size_t id = 1; id < runState.run.views.size(); ++id) {
    const exec::Views::Instance& view = runState.run.views[id];
    const std::int64_t within = event.offset - view.offset;
    const bool holds =
        within >= 0 && (!view.label || std::cmp_less(within, program.views[view.view].layout.size()));
    if (holds && isOwnName(runState, id) && view.offset >= event.nameOffset)
      std::tie(event.name, event.nameOffset) = std::pair(view.view, view.offset);
  }
}

WatchedRun watchBlock(const ExecutionPlan& plan, exec::RunInputs runInputs, const exec::Launch& launch,
                      const exec::BlockOptions& options) {
  WatchedRun watched;
  const auto detectors =
      llvm::map_to_vector(!plan.isForShared  ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfGrid)
                          : options.forProof ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfProof)
                                             : kDetectors,
                          [&](MakeDetector* make) { return make(plan, watched.seen); });
  Closer closer(detectors, runInputs.scenario, watched.seen);
  Timekeeper timekeeper(watched.seen);
  llvm::SmallVector<exec::Observer*, kDetectors.size() + 2> observers{&timekeeper};
  for (const auto& detector : detectors) observers.push_back(detector.get());
  observers.push_back(&closer);
  watched.run = runBlock(plan, runInputs, launch, options, observers);
  return watched;
}

}  // namespace smemlint::detect
