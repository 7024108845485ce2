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
    observation.addresses |= scene.run.coverage[pc].taint;
    observation.taint |= scene.run.controlTaint(scene.plan, pc);
  }
  observation.taint |= observation.addresses;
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
  if (added) entry->second = {.hazard = {.kind = kind}, .first = first, .second = second};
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
  const exec::Views::Id id = scene.run.views.partAt(pc);
  if (id == 0 || !scene.plan.program.shared[event.object].dynamic) return;
  event.view = scene.run.views[id].view;
  event.viewOffset = scene.run.views[id].offset;
}

WatchedRun watchBlock(const Plan& plan, exec::Surroundings surroundings, const exec::Launch& launch,
                      const exec::BlockOptions& options) {
  WatchedRun watched;
  const auto detectors =
      llvm::map_to_vector(plan.followsGlobal() ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfGrid)
                          : options.forProof   ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfProof)
                                               : kDetectors,
                          [&](MakeDetector* make) { return make(plan, watched.seen); });
  Closer closer(detectors, surroundings.scenario, watched.seen);
  llvm::SmallVector<exec::Observer*, kDetectors.size() + 1> observers;
  for (const auto& detector : detectors) observers.push_back(detector.get());
  observers.push_back(&closer);
  watched.run = runBlock(plan, surroundings, launch, options, observers);
  return watched;
}

}  // namespace smemlint::detect
