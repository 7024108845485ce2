#include "smemlint/launch/hosts.h"

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/limits.h"

namespace smemlint::launch {
namespace {

using ir::Op;

bool namesKernel(const ir::Instr& instr) { return instr.op == Op::Launch || instr.op == Op::OptIn; }

}  // namespace

HostSliceCache::HostProgramIndex::HostProgramIndex(const ir::Program& program)
    : slicer(program), versions(program, slicer.pointsTo(), exposed) {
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

void HostSliceCache::setKernel(std::uint32_t id, const ExecutionPlan& kernel, ir::WantedData data) {
  kernel_ = id;
  data_ = std::move(data);
  plans_.clear();
  launches_.clear();
  parameters_.clear();
  for (const ir::Instr& instr : kernel.code) {
    if (instr.op == Op::Param && !isFloat(instr.type) && instr.type != ir::Type::Ptr)
      parameters_.insert(instr.index);
  }
}

const ExecutionPlan& HostSliceCache::plan(const ir::HostProgram& host, Pc goal) {
  const ir::Instr* instr = &host.program.code[goal];
  if (const auto known = plans_.find(instr); known != plans_.end()) return known->second;
  const ir::Slicer& slicer = entry(host.program).slicer;
  auto [code, positions, omitsGuards] = slicer.launch(goal, data_);
  const ExecutionPlan& plan =
      plans_.try_emplace(instr, host.program, slicer.pointsTo(), std::move(code)).first->second;
  launches_.emplace(&plan,
                    LaunchFacts{goal, std::move(positions),
                                omitsGuards || entry(host.program).versions.mayBeRejectedBefore(goal)});
  return plan;
}

const LaunchFormula* HostSliceCache::statementFormula(const ir::Program& host, Pc goal) {
  constexpr std::size_t kKeptFormulas = 32;
  const FormulaKey key{&host, goal, parameters_};
  if (const auto known = formulas_.find(key); known != formulas_.end()) return known->second.get();
  if (formulas_.size() == kKeptFormulas) formulas_.clear();
  std::unique_ptr<LaunchFormula>& formula = formulas_[key];
  const HostProgramIndex& index = entry(host);
  ir::LaunchSlice slice =
      index.slicer.launch(goal, {}, [&](unsigned parameter) { return !covers(parameter); });
  if (slice.code.size() <= limits::kHostFormulaInstructions)
    formula = LaunchFormula::of(standaloneSlice(host, index.slicer.pointsTo(), std::move(slice.code)),
                                slice.positions, index.versions.of(slice.positions));
  return formula.get();
}

LaunchFormula* HostSliceCache::formula(const ExecutionPlan& host) {
  LaunchFacts& known = launches_.at(&host);
  if (known.formula || goalOf(host).op != Op::Launch) return known.formula ? known.formula->get() : nullptr;
  const LaunchFormula* all = statementFormula(host.program, known.goal);
  const auto variable = std::ranges::find(host.program.variables, kernel_, &ir::Variable::kernel);
  const std::int64_t address = addressOf(ir::Space::Variable, variable - host.program.variables.begin());
  known.formula = all != nullptr ? std::make_unique<LaunchFormula>(*all, address, known.positions) : nullptr;
  return known.formula->get();
}

const BlockShapes& HostSliceCache::shapes(const ExecutionPlan& host) {
  std::optional<BlockShapes>& known = launches_.at(&host).shapes;
  if (known) return *known;
  LaunchFormula* launches = formula(host);
  if (launches == nullptr) return known.emplace(BlockShapes{.isOpen = true});
  BlockShapes& shapes = known.emplace();
  for (const LaunchAlternative& each : launches->alternatives(kBlockOperands)) {
    const std::optional<std::vector<Dim3>> listed = launches->shapesOf(each);
    shapes.isOpen |= !listed;
    for (const Dim3 shape : listed.value_or(std::vector<Dim3>())) {
      if (shape.volume() != 0 && shape.volume() <= kMaxBlockSize)
        (extentsAt(each.constants, ir::kBlock) ? shapes.chosen : shapes.computed).insert(shape);
    }
  }
  return shapes;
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
