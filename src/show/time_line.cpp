#include <llvm/ADT/Sequence.h>

#include "drawing.h"
#include "smemlint/facts/timing.h"

namespace smemlint::show {
namespace {

using ir::Op;
using Shape = HazardDiagram::Step::Kind;

constexpr std::size_t kMaxStepsBetween = 4;

bool partsWays(const Hazard& hazard) {
  return llvm::is_contained({Kind::Divergence, Kind::EarlyExit, Kind::LanesNeverCome}, hazard.kind) ||
         (hazard.lacksThreads() && hazard.second.site != 0);
}

std::string faultOf(const Hazard& hazard) {
  switch (hazard.kind) {
    case Kind::Race:
      return hazard.pending      ? "nothing waits for the first to finish"
             : hazard.withinWarp ? "no __syncwarp() between: either may come first"
                                 : "no barrier between: either may come first";
    case Kind::GlobalRace:
    case Kind::GridRace: return "nothing orders them: either may come first";
    case Kind::Overwritten: return "two names, the same bytes: the second destroys the first";
    case Kind::CrossRead: return "two names, the same bytes";
    case Kind::Divergence:
    case Kind::EarlyExit:
    case Kind::PartialWarp:
    case Kind::PartialWarpgroup:
    case Kind::LanesNeverCome: return "they never meet";
    case Kind::Deadlock: return "waits forever";
    case Kind::Unfenced: return "no fence.proxy.async between";
    case Kind::OutOfBounds:
    case Kind::BeyondLaunch: return "out of bounds";
    case Kind::Uninitialized: return "nothing has written it";
    case Kind::BrokenAssertion: return "the assertion fails";
    default: return "the fault";
  }
}

class TimeLine {
 public:
  TimeLine(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture)
      : kernel_(kernel), hazard_(hazard), trace_(hazard.witness->hazardTrace()), picture_(picture) {}

  void draw() {
    const bool oneThread = !hazard_.hasSecondThread() || (hazard_.first.thread == hazard_.second.thread &&
                                                          hazard_.first.block == hazard_.second.block);
    addLane(0);
    if (!oneThread) addLane(1);
    picture_.fault = faultOf(hazard_);
    const bool isTold = trace_.parts[0].step && (trace_.parts[1].step || hazard_.second.site == 0);
    if (isTold)
      addTrace();
    else
      addEventsAlone();
    if (partsWays(hazard_) && hazard_.cause != 0) addBranch();
  }

 private:
  [[nodiscard]] const Event& eventOf(unsigned part) const {
    return part == 0 ? hazard_.first : hazard_.second;
  }
  [[nodiscard]] std::uint32_t laneOf(unsigned part) const {
    return std::min<std::size_t>(part, picture_.lanes.size() - 1);
  }
  [[nodiscard]] bool hangs() const { return partsWays(hazard_) || hazard_.kind == Kind::Deadlock; }

  void addLane(unsigned part) {
    const auto group = llvm::find_if(trace_.stoppedGroups, [&](const HazardTrace::StoppedGroup& some) {
      return some.step.parts.at(part);
    });
    const bool isCrowd =
        hangs() && !hazard_.isAboutMask() && group != trace_.stoppedGroups.end() && group->threads.size() > 1;
    picture_.lanes.push_back({threadName(hazard_.launchInfo, eventOf(part)),
                              isCrowd ? "like " + groupName(hazard_, *group)
                                      : fmt::format("warp {}", eventOf(part).thread / kWarpSize)});
  }

  HazardDiagram::Step& add(const HazardTrace::Step& step) {
    const Shape shape =
        step.op == Op::Exit                        ? Shape::Exit
        : step.event.action != ir::Action::Control ? Shape::Access
        : llvm::is_contained({Op::Barrier, Op::WarpSync, Op::NamedBarrier, Op::ClusterWait}, step.op)
            ? Shape::Barrier
            : Shape::Signal;
    HazardDiagram::Step drawn{
        .kind = shape, .where = kernel_.place(step.event), .text = stepName(kernel_, step)};
    for (const unsigned part : {0U, 1U}) {
      if (step.parts.at(part) && !llvm::is_contained(drawn.lanes, laneOf(part)))
        drawn.lanes.push_back(laneOf(part));
    }
    // Merge two threads' arrivals at one barrier.
    HazardDiagram::Step* before = picture_.steps.empty() ? nullptr : &picture_.steps.back();
    if (before != nullptr && shape == Shape::Barrier && before->kind == shape && !before->culprit &&
        before->where == drawn.where && before->lanes.size() == 1 && before->lanes != drawn.lanes &&
        !hangs()) {
      before->lanes = {0, 1};
      return *before;
    }
    return picture_.steps.emplace_back(std::move(drawn));
  }

  void blame(HazardDiagram::Step& step, unsigned part) const {
    step.culprit = true;
    step.when = llvm::StringRef(absoluteTime(kernel_, hazard_, part)).ltrim();
    if (!hangs() || step.kind == Shape::Exit) return;
    if (step.kind == Shape::Barrier) step.text.insert(0, "waits at ");
    step.kind = Shape::Stuck;
  }

  void addEventsAlone() {
    for (const unsigned part : {0U, 1U}) {
      const Event& event = eventOf(part);
      if (event.site == 0) continue;
      HazardDiagram::Step& step = add({.op = Op::Load, .parts = {part == 0, part == 1}, .event = event});
      if (event.action == ir::Action::Control) step.text = kernel_.site(event.site).text;
      blame(step, part);
    }
  }

  /// Adds the hazard's events, the steps between them, and each thread's nearest synchronisations.
  void addTrace() {
    const std::vector<HazardTrace::Step>& steps = trace_.steps;
    const std::size_t ofFirst = *trace_.parts[0].step;
    const std::size_t ofSecond = trace_.parts[1].step.value_or(ofFirst);
    const auto [begin, end] = std::minmax(ofFirst, ofSecond);
    const auto isSync = [&](std::size_t index) { return steps[index].event.action == ir::Action::Control; };
    std::set<std::size_t> shown{begin, end};
    const auto showNearest = [&](auto indices, unsigned part, std::size_t count) {
      for (const std::size_t index : indices) {
        if (!isSync(index) || !steps[index].parts.at(part)) continue;
        if (count-- == 0) return;
        shown.insert(index);
      }
    };
    for (const unsigned part : {0U, 1U}) {
      showNearest(llvm::reverse(llvm::seq(begin)), part, hazard_.kind == Kind::Deadlock ? 2 : 1);
      showNearest(llvm::reverse(llvm::seq(begin, end)), part, kMaxStepsBetween / picture_.lanes.size());
      if (!hangs()) showNearest(llvm::seq(end + 1, steps.size()), part, 1);
    }
    for (std::size_t next = *shown.begin(); const std::size_t index : shown) {
      if (index > begin && index <= end && llvm::any_of(llvm::seq(next, index), isSync))
        picture_.steps.push_back({.kind = Shape::Omission});
      next = index + 1;
      HazardDiagram::Step& step = add(steps[index]);
      if (index == begin || index == end) blame(step, index == ofFirst ? 0 : 1);
    }
  }

  void addBranch() {
    const auto culprit = llvm::find_if(picture_.steps, std::mem_fn(&HazardDiagram::Step::culprit));
    const std::string& condition = kernel_.site(hazard_.cause).text;
    picture_.steps.insert(culprit, {.kind = Shape::Branch,
                                    .lanes = {0, laneOf(1)},
                                    .where = kernel_.place(hazard_.cause),
                                    .text = condition.empty() ? "a branch" : condition,
                                    .when = "they part ways"});
  }

  const KernelFacts& kernel_;
  const Hazard& hazard_;
  const HazardTrace& trace_;
  HazardDiagram& picture_;
};

}  // namespace

void drawTimeLine(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture) {
  TimeLine(kernel, hazard, picture).draw();
}

}  // namespace smemlint::show
