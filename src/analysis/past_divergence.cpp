#include "past_divergence.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "smemlint/ir/limits.h"
#include "smemlint/ir/structure.h"

namespace smemlint::analysis {
namespace {

using facts::Hazard;
using Kind = Hazard::Kind;

bool isBarrier(const ir::Instr& instr) { return instr.op == ir::Op::Barrier; }

/// Takes out the first barrier at which threads wait without the others, with those of its branch. Returns
/// the position from which none of them can run. The result of a vote becomes a guess.
std::optional<ir::Pc> dropFirstDivergent(ir::Code& code, const std::vector<Hazard>& hazards) {
  std::set<ir::SiteId> sites;
  for (const Hazard& hazard : hazards) {
    if (hazard.kind == Kind::Divergence) sites.insert({hazard.first.site, hazard.second.site});
  }
  const auto found = llvm::find_if(
      code, [&](const ir::Instr& instr) { return isBarrier(instr) && sites.contains(instr.site); });
  if (found == code.end()) return std::nullopt;
  const ir::Structure structure(code);
  const auto first = static_cast<ir::Pc>(found - code.begin());
  const ir::Pc scope = structure.parent(first);
  const ir::Pc last = scope != ir::kNoPc ? structure.end(scope) : first;
  ir::Pc end = last;
  for (ir::Pc loop = structure.loopAround(first); loop != ir::kNoPc; loop = structure.loopAround(loop))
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
  const auto dropped = static_cast<ir::Pc>(to - kept);
  code.erase(kept, to);
  return end + 1 - dropped;
}

std::set<ir::SiteId> sitesBefore(const ir::Code& code, ir::Pc end) {
  std::set<ir::SiteId> sites;
  for (ir::Pc pc = 0; pc < end; ++pc) sites.insert(code[pc].site);
  return sites;
}

/// Barriers that face each other in the arms of one branch keep the block in step.
bool faceEachOther(const ir::Code& code, const Hazard& divergence) {
  const auto positionOf = [&](const facts::Event& event) -> ir::Pc {
    const auto isIt = [&](const ir::Instr& instr) { return isBarrier(instr) && instr.site == event.site; };
    return llvm::find_if(code, isIt) - code.begin();
  };
  const ir::Pc first = positionOf(divergence.first);
  const ir::Pc second = positionOf(divergence.second);
  if (std::max(first, second) == code.size()) return false;
  const ir::Structure structure(code);
  ir::Pc scope = structure.parent(first);
  while (scope != ir::kNoPc && !structure.contains(scope, second)) scope = structure.parent(scope);
  return scope != ir::kNoPc && (first < structure.middle(scope)) != (second < structure.middle(scope));
}

}  // namespace

bool losesStep(const facts::KernelFacts& kernel) {
  return llvm::any_of(kernel.hazards, [&](const Hazard& hazard) {
    return hazard.kind == Kind::Divergence && hazard.certainty() != facts::Certainty::Guessed &&
           !faceEachOther(kernel.program().code, hazard);
  });
}

void examinePastDivergence(const facts::KernelFacts& kernel, const ir::Launchers& launchers, Task task,
                           launch::HostCache& hosts,
                           llvm::function_ref<void(const facts::KernelFacts&)> use) {
  task.proves = task.profiles = task.followsGlobal = false;
  ir::Kernel changed = kernel.kernel;
  std::vector<Hazard> hazards = kernel.hazards;
  std::set<ir::SiteId> passed;
  for (unsigned round = 0; round < limits::kDivergentBarriersRemoved; ++round) {
    const std::optional<ir::Pc> end = dropFirstDivergent(changed.program.code, hazards);
    if (!end) return;
    passed.merge(sitesBefore(changed.program.code, *end));
    const facts::KernelFacts all = examine(changed, launchers, task, hosts).facts;
    // A barrier that is still divergent may be the partner of one that has been taken out.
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
    return use({.kernel = changed,
                .target = all.target,
                .codeDoubt = all.codeDoubt,
                .hazards = std::move(behind),
                .triedLaunches = all.triedLaunches,
                .splitStatements = all.splitStatements,
                .splitWarpStatements = all.splitWarpStatements,
                .coordinators = all.coordinators});
  }
}

}  // namespace smemlint::analysis
