#include "smemlint/detect/detect.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

constexpr std::array kDetectors{watchBounds,        watchAlignment, watchInitialization, watchRaces,
                                watchAliases,       watchEscapes,   watchDivergence,     watchLifetimes,
                                watchBarrierFaults, watchProxies,   watchClusterExits,   watchMasks};

/// A proof does not cover the other kinds.
constexpr std::array kDetectorsOfProof{watchBounds,  watchAllRaces,     watchDivergence, watchBarrierFaults,
                                       watchProxies, watchClusterExits, watchMasks};

constexpr std::array kDetectorsOfGrid{watchGlobalRaces};

/// What an observation rests on is known only once the run is over.
void complete(const Scene& scene, Observation& observation) {
  facts::Hazard& hazard = observation.hazard;
  observation.addresses |= scene.launch.shapeTaint();
  hazard.setting.severalBlocks = scene.crew.blocks > 1;
  for (const auto& [pc, event] :
       {std::pair(observation.first, &hazard.first), std::pair(observation.second, &hazard.second)}) {
    event->block = scene.crew.blockOf(event->thread);
    event->thread = scene.crew.rankOf(event->thread);
    if (pc == ir::kNoPc) continue;
    event->site = scene.plan.code[pc].site;
    if (event->action != ir::Action::Control && !hazard.isGlobal()) nameView(scene, pc, *event);
    if (hazard.kind == Kind::Overwritten || hazard.kind == Kind::CrossRead)
      std::tie(event->name, event->nameOffset) = std::pair(event->view, event->viewOffset);
    observation.addresses |= scene.run.coverage[pc].taint;
    observation.taint |= scene.run.controlTaint(scene.plan, pc);
  }
  observation.taint |= observation.addresses;
}

/// Has the first word on each event at which a hazard may show.
class Timekeeper final : public exec::Observer {
 public:
  explicit Timekeeper(Observations& seen) : seen_(seen) {}

  void onShared(const Scene& scene, const SharedStep& /*step*/) override { tick(scene); }
  void onStray(const Scene& scene, const exec::Stray& /*stray*/) override { tick(scene); }
  void onMeeting(const Scene& scene, const exec::Meeting& /*meeting*/) override { tick(scene); }
  void onFault(const Scene& scene, const exec::Fault& /*fault*/) override { tick(scene); }
  void onMaskFault(const Scene& scene, const exec::MaskFault& /*fault*/) override { tick(scene); }
  void onFinish(const Scene& scene) override { tick(scene); }

 private:
  void tick(const Scene& scene) { seen_.now = scene.run.work; }

  Observations& seen_;
};

/// Whether a view is one by which the user knows a fixed part of the dynamic buffer.
bool isOwnName(const Scene& scene, exec::Views::Id id) {
  const ir::Program& program = scene.plan.program;
  return !scene.run.views[id].moves && !program.frames[program.views[scene.run.views[id].view].frame].library;
}

/// Has the last word on a run.
class Closer final : public exec::Observer {
 public:
  Closer(llvm::ArrayRef<std::unique_ptr<Detector>> detectors, const exec::Scenario& scenario,
         Observations& seen)
      : detectors_(detectors), scenario_(scenario), seen_(seen) {}

  void onFinish(const Scene& scene) override {
    seen_.hazards.remove_if([&](auto& entry) {
      complete(scene, entry.second);
      return !llvm::all_of(detectors_, [&](const auto& detector) {
        return detector->confirm(scene, scenario_, entry.second);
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

bool comparesSizes(const Plan& plan, ir::Value condition) {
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

void nameView(const Scene& scene, Pc pc, facts::Event& event) {
  const exec::Views& views = scene.run.views;
  if (!scene.plan.program.shared[event.object].dynamic) return;
  if (const exec::Views::Id part = views.partAt(pc); part != 0)
    std::tie(event.view, event.viewOffset) = std::pair(views[part].view, views[part].offset);
  exec::Views::Id id = views.labelledAt(pc);
  while (id != 0 && !isOwnName(scene, id)) id = views[id].parent;
  if (id != 0)
    std::tie(event.name, event.nameOffset) = std::pair(views[id].view, views[id].offset);
  else
    nameByOffset(scene, event);
}

void nameByOffset(const Scene& scene, facts::Event& event) {
  const ir::Program& program = scene.plan.program;
  if (event.object != program.dynamicObject()) return;
  for (std::size_t id = 1; id < scene.run.views.size(); ++id) {
    const exec::Views::Instance& view = scene.run.views[id];
    const std::int64_t within = event.offset - view.offset;
    const bool holds =
        within >= 0 && (!view.label || std::cmp_less(within, program.views[view.view].layout.size()));
    if (holds && isOwnName(scene, id) && view.offset >= event.nameOffset)
      std::tie(event.name, event.nameOffset) = std::pair(view.view, view.offset);
  }
}

WatchedRun watchBlock(const Plan& plan, exec::Surroundings surroundings, const exec::Launch& launch,
                      const exec::BlockOptions& options) {
  WatchedRun watched;
  const auto detectors =
      llvm::map_to_vector(!plan.isForShared  ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfGrid)
                          : options.forProof ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfProof)
                                             : kDetectors,
                          [&](MakeDetector* make) { return make(plan, watched.seen); });
  Closer closer(detectors, surroundings.scenario, watched.seen);
  Timekeeper timekeeper(watched.seen);
  llvm::SmallVector<exec::Observer*, kDetectors.size() + 2> observers{&timekeeper};
  for (const auto& detector : detectors) observers.push_back(detector.get());
  observers.push_back(&closer);
  watched.run = runBlock(plan, surroundings, launch, options, observers);
  return watched;
}

}  // namespace smemlint::detect
