#include "common.h"
#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::rules {
namespace {

using ir::Op;
using ir::Pc;
using ir::PointsTo;
using Edges = std::vector<llvm::SmallVector<Pc, 2>>;

/// What some code does to memory that other threads see. All of global memory counts as one object.
struct MemoryEffects {
  PointsTo::Targets accessed;
  PointsTo::Targets written;
  bool unknown = false;

  [[nodiscard]] bool any() const { return unknown || !accessed.empty(); }
  [[nodiscard]] bool disturbs(const MemoryEffects& other) const {
    return (unknown && other.any()) || written.intersects(other.accessed);
  }
};

class BarrierGraph {
 public:
  explicit BarrierGraph(const ir::Program& program)
      : program_(program),
        pointsTo_(program),
        next_(program.code.size()),
        previous_(program.code.size()),
        removed_(program.code.size()) {
    const ir::ScopeTree structure(program.code);
    for (Pc pc = 0; pc < program.code.size(); ++pc) {
      for (const Pc successor : successors(structure, pc)) {
        if (successor == program.code.size()) continue;
        next_[pc].push_back(successor);
        previous_[successor].push_back(pc);
      }
    }
  }

  /// Excludes library barriers, which may order unmodelled accesses or span several blocks.
  [[nodiscard]] bool isOwnBarrier(Pc pc) const {
    const ir::Site& site = program_.sites[program_.code[pc].site];
    return program_.code[pc].op == Op::Barrier && !site.library && !site.collective;
  }

  /// Removes the barrier from the graph if it orders no conflicting accesses.
  bool removeIfIdle(Pc barrier) {
    const MemoryEffects before = effectsAround(barrier, previous_);
    const MemoryEffects after = effectsAround(barrier, next_);
    removed_[barrier] = !before.disturbs(after) && !after.disturbs(before);
    return removed_[barrier];
  }

 private:
  [[nodiscard]] llvm::SmallVector<Pc, 2> successors(const ir::ScopeTree& structure, Pc pc) const {
    const Pc scope = structure.parent(pc);
    switch (program_.code[pc].op) {
      case Op::If: return {pc + 1, structure.middle(pc) + 1};
      case Op::Else: return {structure.end(scope) + 1};
      case Op::Break: return {structure.end(structure.target(pc)) + 1};
      case Op::End: return {program_.code[scope].op == Op::Loop ? scope + 1 : pc + 1};
      case Op::Exit:
      case Op::Abort: return {};
      default: return {pc + 1};
    }
  }

  /// The effects reachable from a barrier along `edges`, up to the nearest other barriers.
  [[nodiscard]] MemoryEffects effectsAround(Pc barrier, const Edges& edges) const {
    MemoryEffects effects;
    std::vector<bool> seen(edges.size());
    seen[barrier] = true;
    for (std::vector<Pc> work{barrier}; !work.empty();) {
      const Pc from = work.back();
      work.pop_back();
      for (const Pc pc : edges[from]) {
        if (seen[pc] || (isOwnBarrier(pc) && !removed_[pc])) continue;
        seen[pc] = true;
        if (!removed_[pc]) add(program_.code[pc], effects);
        work.push_back(pc);
      }
    }
    return effects;
  }

  void add(const ir::Instr& instr, MemoryEffects& effects) const {
    effects.unknown |= instr.op == Op::Opaque || isAsync(instr) ||
                       (isSync(instr.op) &&
                        !llvm::is_contained({Op::WarpSync, Op::Converge, Op::Fence, Op::Linger}, instr.op));
    if (!isAccess(instr.op)) return;
    PointsTo::Targets targets;
    if (pointsTo_.touchesGlobal(instr)) targets.set(PointsTo::kElsewhere);
    for (const std::uint32_t object : pointsTo_.sharedObjects(instr.args[0]))
      targets.set(PointsTo::sharedTarget(object));
    effects.accessed |= targets;
    if (writes(instr)) effects.written |= targets;
  }

  const ir::Program& program_;
  PointsTo pointsTo_;
  Edges next_;
  Edges previous_;
  std::vector<bool> removed_;
};

/// The barriers in a kernel's own body that separate no conflicting accesses on any path.
std::vector<ir::SiteId> idleBarriers(const ir::Program& program) {
  BarrierGraph graph(program);
  std::vector<ir::SiteId> idle;
  // Go backwards, so that the second of two adjacent barriers is reported.
  for (auto pc = static_cast<Pc>(program.code.size()); pc-- != 0;) {
    const ir::Instr& instr = program.code[pc];
    const bool candidate = graph.isOwnBarrier(pc) && instr.as<ir::Vote>() == ir::Vote::None &&
                           program.sites[instr.site].frame == 0;
    if (candidate && graph.removeIfIdle(pc)) idle.push_back(instr.site);
  }
  return idle;
}

void check(const KernelFacts& kernel, Findings& findings) {
  // Skip device functions, whose callers are unknown, and kernels with divergent barriers.
  if (!kernel.usesShared || kernel.kernel.deviceFunction || kernel.hasGaps() ||
      !hazardsOf(kernel, Kind::Divergence).empty())
    return;
  const bool isInstantiation = kernel.kernel.name.ends_with('>');
  for (const ir::SiteId barrier : idleBarriers(kernel.program())) {
    Finding& finding = findings.emplace_back(findingFor(
        kRedundantBarrier, kernel, facts::Doubts(), kernel.place(barrier),
        fmt::format("this barrier orders no shared or global access in '{}'", kernel.kernel.name)));
    finding.help = isInstantiation ? "remove it, unless other template arguments need it" : "remove it";
  }
}

}  // namespace

const Rule kRedundantBarrier{
    .id = "redundant-barrier",
    .summary = "a barrier orders no shared or global access",
    .severity = Severity::Note,
    .group = RuleGroup::Performance,
    .check = check,
};

}  // namespace smemlint::rules
