#include "drawing.h"

namespace smemlint::show {
namespace {

using ir::Op;
using Fault = ir::BarrierFault;

constexpr std::size_t kMaxGroups = 6;

std::string lackOf(const Fault& fault) {
  if (fault.kind == Fault::Kind::UnsetFlag) return "nobody is left to set it";
  const bool isPhase = fault.kind == Fault::Kind::MissingBytes || fault.kind == Fault::Kind::MissingArrivals;
  return fmt::format("{}has {} of {} {}", isPhase ? fmt::format("phase {} ", fault.number) : "", fault.given,
                     fault.wanted, fault.kind == Fault::Kind::MissingBytes ? "bytes" : "arrivals");
}

bool hasLeft(const HazardTrace::StoppedGroup& group) { return group.step.op == Op::Exit; }

/// The thread groups that group `own` waits for: those that arrived at its mbarrier, else the other live
/// ones, else the exited ones.
std::vector<std::size_t> awaited(const HazardTrace& hazardTrace, std::size_t own) {
  const HazardTrace::StoppedGroup& group = hazardTrace.stoppedGroups[own];
  if (!group.signallers.empty()) return group.signallers;
  std::vector<std::size_t> others;
  for (const bool left : {false, true}) {
    for (const auto [index, other] : llvm::enumerate(hazardTrace.stoppedGroups)) {
      const bool isInReach =
          other.step.event.block == group.step.event.block || group.step.op == Op::ClusterWait;
      if (index != own && hasLeft(other) == left && isInReach) others.push_back(index);
    }
    if (!others.empty()) break;
  }
  return others;
}

void drawWaits(const KernelFacts& kernel, const Hazard& hazard, HazardDiagram& picture) {
  const HazardTrace& hazardTrace = hazard.witness->hazardTrace();
  // Follow the chain of waits from the thread that the finding names.
  std::vector<std::size_t> shown;
  for (const auto [index, group] : llvm::enumerate(hazardTrace.stoppedGroups)) {
    if (group.step.parts[0]) shown.push_back(index);
  }
  for (std::size_t next = 0; next < shown.size(); ++next) {
    const HazardTrace::StoppedGroup& group = hazardTrace.stoppedGroups[shown[next]];
    HazardDiagram::Wait& wait = picture.waits.emplace_back(groupName(hazard, group));
    if (hasLeft(group)) {
      wait.place = "no longer in the kernel";
      continue;
    }
    wait.place = "stuck at " + facts::lineName(kernel.place(group.step.event), kernel.place(hazard.first));
    wait.barrier = group.step.event.memory == Event::Memory::Shared ? elementName(kernel, group.step.event)
                   : group.step.op == Op::Yield                     ? "a flag"
                                                                    : stepName(kernel, group.step);
    if (next == 0) wait.lack = lackOf(hazard.fault);
    for (const std::size_t other : awaited(hazardTrace, shown[next])) {
      if (!llvm::is_contained(shown, other) && shown.size() < kMaxGroups) shown.push_back(other);
      if (const auto known = llvm::find(shown, other); known != shown.end())
        wait.on.push_back(known - shown.begin());
    }
  }
}

}  // namespace

std::string groupName(const Hazard& hazard, const HazardTrace::StoppedGroup& group) {
  if (group.threads.size() == 1) return threadName(hazard.launchInfo, group.step.event);
  return "threads " + facts::rangesOf(group.threads) +
         (hazard.launchInfo.severalBlocks ? fmt::format(" of block {}", group.step.event.block) : "");
}

std::string stepName(const KernelFacts& kernel, const HazardTrace::Step& step) {
  const auto at = [&](std::string_view deed) {
    return fmt::format(
        "{} {}", deed,
        step.event.memory == Event::Memory::Shared ? elementName(kernel, step.event) : "an mbarrier");
  };
  switch (step.op) {
    case Op::Barrier: return "__syncthreads()";
    case Op::WarpSync: return "__syncwarp()";
    case Op::Converge: return "a warp collective";
    case Op::WholeWarpgroup: return "wgmma";
    case Op::Yield: return "polls a flag";
    case Op::Exit: return step.event.site != 0 ? "returns" : "ends";
    case Op::MbarrierInit: return at("initialises");
    case Op::MbarrierInval: return at("invalidates");
    case Op::MbarrierWait: return at("waits at");
    case Op::MbarrierTest: return at("tests");
    case Op::MbarrierExpect: return at("expects bytes at");
    case Op::MbarrierCredit: return at("starts a copy for");
    case Op::AsyncArrive:
    case Op::MbarrierArrive: return at("arrives at");
    default: break;
  }
  return step.event.action == ir::Action::Control
             ? std::string(traitsOf(step.op).name)
             : fmt::format("{} {}", verb(step.event), elementName(kernel, step.event));
}

HazardDiagram draw(const KernelFacts& kernel, const Hazard& hazard) {
  HazardDiagram picture;
  drawTimeLine(kernel, hazard, picture);
  drawCells(kernel, hazard, picture);
  if (hazard.kind == Hazard::Kind::Deadlock) drawWaits(kernel, hazard, picture);
  return picture;
}

}  // namespace smemlint::show
