#include "smemlint/launch/hosts.h"

namespace smemlint::launch {
namespace {

using ir::Op;

bool namesKernel(const ir::Instr& instr) { return instr.op == Op::Launch || instr.op == Op::OptIn; }

}  // namespace

HostSliceCache::HostProgramIndex::HostProgramIndex(const ir::Program& program) : slicer(program) {
  const ir::PointsTo& pointsTo = slicer.pointsTo();
  const auto enter = [&](std::multimap<std::uint32_t, Pc>& table, const ir::PointsTo::Targets& targets,
                         Pc pc) {
    for (const std::uint32_t variable : pointsTo.variables(targets)) {
      if (const std::uint32_t kernel = program.variables[variable].kernel) table.emplace(kernel, pc);
    }
  };
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    if (namesKernel(instr)) enter(goals, pointsTo.of(instr.args[ir::kKernel]), pc);
    if (instr.op == Op::Launch)
      launchesUnknown |= pointsTo.of(instr.args[ir::kKernel]).test(ir::PointsTo::kElsewhere);
    // Keep only caveats that can affect a launch: RoughModel ones concern accesses and barriers.
    if (instr.op == Op::Caveat && instr.as<ir::LedgerKind>() != ir::LedgerKind::RoughModel)
      caveats.add(instr.as<ir::LedgerKind>(), program.sites[instr.site].where, program.strings[instr.index]);
    const bool publishes = carriesValue(instr) && pointsTo.touchesGlobal(instr);
    if (instr.op != Op::Clobber && !publishes) continue;
    const ir::PointsTo::Targets targets =
        pointsTo.reachableFrom(publishes ? instr.args.back() : instr.args[0]);
    enter(escapes, targets, pc);
    exposed.insert_range(pointsTo.variables(targets));
  }
}

std::vector<Pc> HostSliceCache::goals(const ir::HostProgram& host, Op op, std::uint32_t kernel) {
  std::vector<Pc> found;
  for (const auto& [id, pc] : llvm::make_range(entry(host.program).goals.equal_range(kernel))) {
    if (host.program.code[pc].op == op) found.push_back(pc);
  }
  return found;
}

void HostSliceCache::setKernel(const ir::Slicer& slicer, const ir::Program& kernel) {
  plans_.clear();
  slices_.clear();
  formulas_.clear();
  shapes_.clear();
  symbols_.clear();
  if (llvm::none_of(kernel.variables, std::mem_fn(&ir::Variable::setByHost))) return;
  for (const ir::Instr& instr : slicer.kernel(ir::SliceContents::Addresses)) {
    if (instr.op != Op::Load) continue;
    for (const std::uint32_t variable : slicer.pointsTo().variables(slicer.pointsTo().of(instr.args[0]))) {
      if (kernel.variables[variable].setByHost) symbols_.insert(kernel.variables[variable].symbol);
    }
  }
}

const ExecutionPlan& HostSliceCache::plan(const ir::HostProgram& host, Pc goal) {
  const ir::Instr* instr = &host.program.code[goal];
  if (const auto known = plans_.find(instr); known != plans_.end()) return known->second;
  const ir::Slicer& slicer = entry(host.program).slicer;
  ir::Code slice = slicer.launch(goal, symbols_);
  const ExecutionPlan& plan = plans_.try_emplace(instr, host.program, slicer.pointsTo(), slice).first->second;
  slices_[&plan] = std::move(slice);
  return plan;
}

LaunchFormula* HostSliceCache::formula(const ExecutionPlan& host) {
  const auto [known, isNew] = formulas_.try_emplace(&host);
  if (isNew && goalOf(host).op == Op::Launch) {
    const HostProgramIndex& index = entry(host.program);
    known->second = LaunchFormula::of(
        standaloneSlice(host.program, index.slicer.pointsTo(), std::move(slices_.at(&host))), index.exposed);
  }
  return known->second.get();
}

const std::optional<std::set<OperandValues>>& HostSliceCache::shapes(const ExecutionPlan& host) {
  const auto [known, isNew] = shapes_.try_emplace(&host);
  if (LaunchFormula* launches = isNew ? formula(host) : nullptr) {
    known->second.emplace();
    for (const LaunchAlternative& each : launches->alternatives(kBlockOperands))
      known->second->insert(each.constants);
  }
  return known->second;
}

ir::Ledger HostSliceCache::escapes(const ir::HostProgram& host, std::uint32_t kernel) {
  // In code that launches the kernel itself, take its address in a lookup table to be only a cache key.
  const bool isWrapper = !entry(host.program).launchesUnknown && !goals(host, Op::Launch, kernel).empty();
  ir::Ledger ledger;
  for (const auto& [id, pc] : llvm::make_range(entry(host.program).escapes.equal_range(kernel))) {
    const ir::Instr& instr = host.program.code[pc];
    const Location& site = host.program.sites[instr.site].where;
    const Location& where = site.valid() ? site : host.where;
    if (isWrapper && instr.op == Op::Clobber && instr.as<ir::ClobberKind>() == ir::ClobberKind::LookupTable)
      ledger.add(ir::LedgerKind::Premise, where,
                 "the kernel's address goes into a table, and is taken not to be launched from there");
    else
      ledger.add(ir::LedgerKind::UnfollowedLaunch, where,
                 "the kernel's address goes to code that is not followed, and that may launch it");
  }
  return ledger;
}

const ir::Instr& goalOf(const ExecutionPlan& host) { return *llvm::find_if(host.code, namesKernel); }

}  // namespace smemlint::launch
