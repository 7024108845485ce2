#include "past_divergence.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/limits.h"

namespace smemlint::analysis {
namespace {

using facts::Hazard;
using facts::KernelFacts;
using ir::Pc;
using Kind = Hazard::Kind;

bool isBarrier(const ir::Instr& instr) { return instr.op == ir::Op::Barrier; }

/// Removes the first divergent barrier and the others in its branch. A voting barrier's result is
/// approximated by the thread's own vote. Returns the position after which none of them could run.
std::optional<Pc> dropFirstDivergent(ir::Code& code, const std::vector<Hazard>& hazards) {
  std::set<ir::SiteId> sites;
  for (const Hazard& hazard : hazards) {
    if (hazard.kind == Kind::Divergence) sites.insert({hazard.first.site, hazard.second.site});
  }
  const auto found = llvm::find_if(
      code, [&](const ir::Instr& instr) { return isBarrier(instr) && sites.contains(instr.site); });
  if (found == code.end()) return std::nullopt;
  const ir::ScopeTree structure(code);
  const auto first = static_cast<Pc>(found - code.begin());
  const Pc scope = structure.parent(first);
  const Pc last = scope != ir::kNoPc ? structure.end(scope) : first;
  Pc end = last;
  for (Pc loop = structure.loopAround(first); loop != ir::kNoPc; loop = structure.loopAround(loop))
    end = std::max(end, structure.end(loop));

  const auto from = code.begin() + first;
  const auto to = code.begin() + last + 1;
  for (ir::Instr& vote : llvm::make_range(from, to)) {
    if (isBarrier(vote) && vote.result != ir::kNoValue)
      vote = {.op = ir::Op::Guess,
              .type = vote.type,
              .result = vote.result,
              .site = vote.site,
              .args = vote.args};
  }
  const auto kept = std::remove_if(from, to, isBarrier);
  const auto dropped = static_cast<Pc>(to - kept);
  code.erase(kept, to);
  return end + 1 - dropped;
}

std::set<ir::SiteId> sitesBefore(const ir::Code& code, Pc end) {
  std::set<ir::SiteId> sites;
  for (Pc pc = 0; pc < end; ++pc) sites.insert(code[pc].site);
  return sites;
}

/// Whether the two barriers lie in opposite arms of one branch, so that all threads pass equally many.
bool faceEachOther(const ir::Code& code, const Hazard& divergence) {
  const auto positionOf = [&](const facts::Event& event) -> Pc {
    const auto isIt = [&](const ir::Instr& instr) { return isBarrier(instr) && instr.site == event.site; };
    return llvm::find_if(code, isIt) - code.begin();
  };
  const Pc first = positionOf(divergence.first);
  const Pc second = positionOf(divergence.second);
  if (std::max(first, second) == code.size()) return false;
  const ir::ScopeTree structure(code);
  Pc scope = structure.parent(first);
  while (scope != ir::kNoPc && !structure.contains(scope, second)) scope = structure.parent(scope);
  return scope != ir::kNoPc && (first < structure.middle(scope)) != (second < structure.middle(scope));
}

}  // namespace

KernelFacts withHazards(const KernelFacts& all, std::vector<Hazard> hazards) {
  return {.kernel = all.kernel,
          .target = all.target,
          .codeDoubts = all.codeDoubts,
          .hazards = std::move(hazards),
          .triedLaunches = all.triedLaunches,
          .splitStatements = all.splitStatements,
          .splitWarpStatements = all.splitWarpStatements,
          .syncingFrames = all.syncingFrames};
}

bool losesStep(const KernelFacts& kernel) {
  return llvm::any_of(kernel.hazards, [&](const Hazard& hazard) {
    return hazard.kind == Kind::Divergence && !hazard.isGuessed() &&
           !faceEachOther(kernel.program().code, hazard);
  });
}

void examinePastDivergence(const KernelFacts& kernel, const ir::KernelCallers& launchers, KernelTask task,
                           launch::HostSliceCache& hosts, llvm::function_ref<void(const KernelFacts&)> use) {
  task.proves = task.profiles = task.followsGlobal = false;
  ir::Kernel changed = kernel.kernel;
  std::vector<Hazard> hazards = kernel.hazards;
  std::set<ir::SiteId> passed;
  for (unsigned round = 0; round < limits::kDivergentBarriersRemoved; ++round) {
    const std::optional<Pc> end = dropFirstDivergent(changed.program.code, hazards);
    if (!end) return;
    passed.merge(sitesBefore(changed.program.code, *end));
    const KernelFacts all = examine(changed, launchers, task, hosts).facts;
    // Remove more first if barriers still diverge, as one that paired with a removed barrier may.
    if (losesStep(all)) {
      hazards = all.hazards;
      continue;
    }
    std::vector<Hazard> behind;
    llvm::copy_if(all.hazards, std::back_inserter(behind), [&](const Hazard& hazard) {
      return !passed.contains(hazard.first.site) &&
             (hazard.kind == Kind::OutOfBounds ||
              (hazard.kind == Kind::Race && !passed.contains(hazard.second.site)));
    });
    return use(withHazards(all, std::move(behind)));
  }
}

}  // namespace smemlint::analysis
