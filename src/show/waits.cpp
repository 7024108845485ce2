#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>

#include "drawing.h"
#include "smemlint/facts/wording.h"

namespace smemlint::show {
namespace {

using Fault = ir::BarrierFault;

constexpr std::size_t kMaxParties = 6;

std::string lackOf(const Fault& fault) {
  if (fault.kind == Fault::Kind::UnsetFlag) return "nobody is left to set it";
  const bool isPhase = fault.kind == Fault::Kind::MissingBytes || fault.kind == Fault::Kind::MissingArrivals;
  return fmt::format("{}has {} of {} {}", isPhase ? fmt::format("phase {} ", fault.number) : "", fault.given,
                     fault.wanted, fault.kind == Fault::Kind::MissingBytes ? "bytes" : "arrivals");
}

bool hasLeft(const Story::Party& party) { return party.step.op == ir::Op::Exit; }

/// With no arrival to go by, it can only be the others: those that are still there, if any are.
std::vector<std::size_t> awaited(const Story& story, std::size_t own) {
  const Story::Party& party = story.parties[own];
  if (!party.signallers.empty()) return party.signallers;
  std::vector<std::size_t> others;
  for (const bool left : {false, true}) {
    for (const auto [index, other] : llvm::enumerate(story.parties)) {
      const bool isInReach =
          other.step.event.block == party.step.event.block || party.step.op == ir::Op::ClusterWait;
      if (index != own && hasLeft(other) == left && isInReach) others.push_back(index);
    }
    if (!others.empty()) break;
  }
  return others;
}

}  // namespace

void drawWaits(const KernelFacts& kernel, const Hazard& hazard, Picture& picture) {
  const Story& story = hazard.witness->story();
  // From the witness along the chain of waits.
  std::vector<std::size_t> shown;
  for (const auto [index, party] : llvm::enumerate(story.parties)) {
    if (party.step.parts[0]) shown.push_back(index);
  }
  for (std::size_t next = 0; next < shown.size(); ++next) {
    const Story::Party& party = story.parties[shown[next]];
    Picture::Wait& wait = picture.waits.emplace_back(partyName(hazard, party));
    if (hasLeft(party)) {
      wait.place = "no longer in the kernel";
      continue;
    }
    wait.place =
        "stuck at " + facts::lineName(kernel.place(party.step.event.site), kernel.place(hazard.first.site));
    wait.barrier = party.step.event.memory == Event::Memory::Shared ? elementName(kernel, party.step.event)
                   : party.step.op == ir::Op::Yield                 ? "a flag"
                                                                    : stepName(kernel, party.step);
    if (next == 0) wait.lack = lackOf(hazard.fault);
    for (const std::size_t other : awaited(story, shown[next])) {
      if (!llvm::is_contained(shown, other) && shown.size() < kMaxParties) shown.push_back(other);
      if (const auto known = llvm::find(shown, other); known != shown.end())
        wait.on.push_back(known - shown.begin());
    }
  }
}

}  // namespace smemlint::show
