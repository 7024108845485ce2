#include "smemlint/detect/detect.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

constexpr std::array kDetectors{watchBounds,        watchAlignment, watchInitialization, watchRaces,
                                watchAliases,       watchEscapes,   watchDivergence,     watchLifetimes,
                                watchBarrierFaults, watchProxies,   watchClusterExits,   watchMasks,
                                watchAssertions};

/// The detectors for the kinds of hazard that a proof covers.
constexpr std::array kDetectorsOfProof{watchBounds,  watchRaceFreedom,  watchDivergence, watchBarrierFaults,
                                       watchProxies, watchClusterExits, watchMasks,      watchAssertions};

constexpr std::array kDetectorsOfGrid{watchGlobalRaces};

/// Fills in an observation's sites, names and taints, which are final only after the run.
void complete(const RunState& state, Observation& observation) {
  facts::Hazard& hazard = observation.hazard;
  // A guess that came later, as for the skipped iterations of a loop, cannot have caused the hazard.
  const Taint earlier = observation.followsGuess || hazard.kind != Kind::Race ? ~Taint{0} : ~exec::kGuess;
  observation.addresses |= state.launch.shapeTaint();
  hazard.launchInfo.severalBlocks = state.threadLayout.blocks > 1;
  for (const auto& [pc, event] :
       {std::pair(observation.first, &hazard.first), std::pair(observation.second, &hazard.second)}) {
    event->block = state.blockOf(event->thread);
    event->thread = state.rankOf(event->thread);
    if (pc == ir::kNoPc) continue;
    event->site = state.plan.code[pc].site;
    if (hazard.isOverrun() && event->action == Action::Atomic && !writes(state.plan.code[pc]))
      event->action = Action::Read;
    if (event->action != Action::Control && !hazard.isGlobal()) nameView(state, pc, *event);
    if (hazard.kind == Kind::Overwritten || hazard.kind == Kind::CrossRead)
      std::tie(event->name, event->nameOffset) = std::pair(event->view, event->viewOffset);
    observation.addresses |= state.run.coverage[pc].taint & earlier;
    observation.taint |= state.run.controlTaint(state.plan, pc) & earlier;
  }
  observation.taint |= observation.addresses;
}

/// Sets Observations::now before the detectors see each event.
class EventClock final : public Observer {
 public:
  explicit EventClock(Observations& seen) : seen_(seen) {}

  void onShared(const RunState& state, const SharedAccessBatch&) override { tick(state); }
  void onOutOfBounds(const RunState& state, const OutOfBoundsAccess&) override { tick(state); }
  void onBarrierRelease(const RunState& state, const BarrierRelease&) override { tick(state); }
  void onFault(const RunState& state, const SyncFault&) override { tick(state); }
  void onMaskFault(const RunState& state, const MaskFault&) override { tick(state); }
  void onFinish(const RunState& state) override { tick(state); }

 private:
  void tick(const RunState& state) {
    seen_.now = state.run.work;
    seen_.hasGuessed = (state.run.used & exec::kGuess) != 0;
  }

  Observations& seen_;
};

/// True if a pointer into dynamic shared memory never moves and is declared in the user's code.
bool isOwnName(const RunState& state, DynamicBufferViews::Id id) {
  const ir::Program& program = state.plan.program;
  return !state.run.views[id].moves && !program.frames[program.views[state.run.views[id].view].frame].library;
}

/// Completes the observations after a run, and drops those that a detector rejects.
class ObservationFinalizer final : public Observer {
 public:
  ObservationFinalizer(llvm::ArrayRef<std::unique_ptr<Detector>> detectors, const Scenario& scenario,
                       Observations& seen)
      : detectors_(detectors), scenario_(scenario), seen_(seen) {}

  void onFinish(const RunState& state) override {
    seen_.hazards.remove_if([&](auto& entry) {
      complete(state, entry.second);
      return !llvm::all_of(detectors_, [&](const auto& detector) {
        return detector->confirm(state, scenario_, entry.second);
      });
    });
  }

 private:
  llvm::ArrayRef<std::unique_ptr<Detector>> detectors_;
  const Scenario& scenario_;
  Observations& seen_;
};

}  // namespace

std::pair<Observation&, bool> Observations::observe(Kind kind, Pc first, Pc second) {
  const auto [entry, added] = hazards.try_emplace({ir::mode(kind), first, second});
  if (added)
    entry->second = {
        .hazard = {.kind = kind}, .first = first, .second = second, .when = now, .followsGuess = hasGuessed};
  return {entry->second, added};
}

Observation& Observations::observe(Kind kind, const Access& access) {
  const auto [observation, added] = observe(kind, access.pc);
  if (added) observation.hazard.first = eventOf(access);
  return observation;
}

bool comparesSizes(const ExecutionPlan& plan, ir::Value condition) {
  const Instr* source = plan.definition(condition);
  if (source == nullptr) return true;
  if (source->op == Op::Lt || source->op == Op::Le) return true;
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

void nameView(const RunState& state, Pc pc, facts::Event& event) {
  const DynamicBufferViews& views = state.run.views;
  if (!state.plan.program.shared[event.object].dynamic) return;
  if (const DynamicBufferViews::Id part = views.partAt(pc); part != 0)
    std::tie(event.view, event.viewOffset) = std::pair(views[part].view, views[part].offset);
  DynamicBufferViews::Id id = views.labelledAt(pc);
  while (id != 0 && !isOwnName(state, id)) id = views[id].parent;
  if (id != 0)
    std::tie(event.name, event.nameOffset) = std::pair(views[id].view, views[id].offset);
  else
    nameByOffset(state, event);
}

void nameByOffset(const RunState& state, facts::Event& event) {
  const ir::Program& program = state.plan.program;
  if (event.object != program.dynamicObject()) return;
  for (std::size_t id = 1; id < state.run.views.size(); ++id) {
    const DynamicBufferViews::BufferPointer& view = state.run.views[id];
    const std::int64_t within = event.offset - view.offset;
    const bool holds =
        within >= 0 && (!view.label || std::cmp_less(within, program.views[view.view].layout.size()));
    if (holds && isOwnName(state, id) && view.offset >= event.nameOffset)
      std::tie(event.name, event.nameOffset) = std::pair(view.view, view.offset);
  }
}

ObservedRun watchBlock(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch,
                       const RunOptions& options) {
  ObservedRun watched;
  const auto detectors =
      llvm::map_to_vector(!plan.isForShared  ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfGrid)
                          : options.forProof ? llvm::ArrayRef<MakeDetector*>(kDetectorsOfProof)
                                             : kDetectors,
                          [&](MakeDetector* make) { return make(plan, watched.seen); });
  ObservationFinalizer finalizer(detectors, inputs.scenario, watched.seen);
  EventClock clock(watched.seen);
  llvm::SmallVector<Observer*, kDetectors.size() + 2> observers{&clock};
  for (const auto& detector : detectors) observers.push_back(detector.get());
  observers.push_back(&finalizer);
  watched.run = runBlock(plan, inputs, launch, options, observers);
  return watched;
}

}  // namespace smemlint::detect
