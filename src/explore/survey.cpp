#include "smemlint/explore/survey.h"

#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"
#include "smemlint/launch/shapes.h"

namespace smemlint::explore {
namespace {

using ir::LedgerKind;
using launch::extentsAt;
using launch::LaunchAlternative;
using launch::OperandValues;
using symbolic::LaunchCase;
/// Each case with host code that launches it, or null.
using Cases = std::map<LaunchCase, const ExecutionPlan*>;
using Programs = std::vector<ir::KernelCallers::Lazy>;

constexpr std::array kUsualSizes{32, 64, 96, 128, 256, 512, 1024};

class LaunchEnumerator {
 public:
  LaunchEnumerator(const KernelContext& context, const KernelRuns& runs)
      : context_(context), kernel_(context.kernel), runs_(runs), byRuns_(runs.plan->needsRunForProof()) {
    for (const ir::Instr& instr : runs.plan->code) {
      if (instr.op == ir::Op::Param && context.hosts.covers(instr.index))
        parameters_.emplace_back(instr.index, instr.type);
    }
    const ExecutionPlan& plan = *runs.plan;
    const std::optional<std::uint32_t> dynamic = plan.program.dynamicObject();
    usesDynamic_ = dynamic && llvm::any_of(plan.objects, [&](const auto& objects) {
                     return llvm::is_contained(objects, *dynamic);
                   });
    usesGrid_ = readsBuiltin(plan, ir::Builtin::BlockIdx) || readsBuiltin(plan, ir::Builtin::GridDim);
  }

  LaunchInventory run() {
    Programs callers = context_.launchers.outermost;
    llvm::append_range(callers, context_.launchers.sideEntries);
    const auto isWhole = [](const ir::KernelCallers::Lazy& program) { return program().refusal.empty(); };
    if (callers.size() <= limits::kSurveyedCallers && llvm::all_of(callers, isWhole)) visit(callers);
    if (cases_.empty()) visit(context_.launchers.innermost);
    if (cases_.empty()) addShapesOfRuns(statedCase(), nullptr);
    for (auto& [shape, cases] : cases_) {
      if (cases.size() > limits::kCasesPerShape) cases = {{commonPart(cases), cases.begin()->second}};
      llvm::append_range(survey_.cases, llvm::make_first_range(cases));
      llvm::append_range(survey_.hosts, llvm::make_second_range(cases));
    }
    if (usesDynamic_ && !llvm::all_of(survey_.cases, std::mem_fn(&LaunchCase::givesBytes)))
      survey_.ledger.add(LedgerKind::Premise, {}, "the launch is taken to give enough dynamic shared memory");
    return std::move(survey_);
  }

 private:
  [[nodiscard]] LaunchCase statedCase() const {
    const UserLaunch& stated = context_.stated;
    LaunchCase known{.grid = usesGrid_ ? stated.grid : std::nullopt,
                     .cluster = byRuns_ ? stated.cluster : std::nullopt,
                     .dynamicBytes = usesDynamic_ ? stated.dynamicBytes : std::nullopt};
    for (const auto& [index, type] : parameters_) {
      if (const auto given = stated.arguments.find(kernel_.program.params[index].name);
          given != stated.arguments.end())
        known.arguments[index] = ir::wrap(type, given->second);
    }
    return known;
  }

  static LaunchCase commonPart(const Cases& cases) {
    LaunchCase common = cases.begin()->first;
    for (const LaunchCase& other : llvm::make_first_range(cases)) {
      std::erase_if(common.arguments,
                    [&](const auto& argument) { return !llvm::is_contained(other.arguments, argument); });
      if (other.grid != common.grid) common.grid.reset();
      if (other.cluster != common.cluster) common.cluster.reset();
      common.dynamicBytes = std::min(common.dynamicBytes, other.dynamicBytes);
      if (other.spec != common.spec) common.spec.reset();
    }
    return common;
  }

  void visit(const Programs& programs) {
    for (const ir::KernelCallers::Lazy& program : programs) {
      const ir::HostProgram& host = program();
      if (!host.refusal.empty())
        survey_.ledger.add(
            LedgerKind::UnfollowedLaunch, host.where,
            fmt::format("the launches in '{}' are not followed, since {}", host.function, host.refusal));
      survey_.ledger.add(context_.hosts.caveats(host));
      survey_.ledger.add(context_.hosts.escapes(host, kernel_.id));
      for (const auto [count, goal] : llvm::enumerate(context_.hosts.goals(host, ir::Op::Launch, kernel_.id)))
        visit(host, goal, count < limits::kSlicesPerHostProgram ? &context_.hosts.plan(host, goal) : nullptr);
    }
  }

  /// The operands that a proof can use, those that matter most first.
  [[nodiscard]] std::vector<unsigned> operandsOf(const ir::Instr& launch) const {
    std::vector<unsigned> positions(launch::kBlockOperands.begin(), launch::kBlockOperands.end());
    if (usesDynamic_) positions.push_back(ir::kDynamicBytes);
    if (launch.args.size() == ir::kFirstArgument + kernel_.program.params.size()) {
      for (const auto& [index, type] : parameters_) positions.push_back(ir::kFirstArgument + index);
    }
    if (byRuns_) llvm::append_range(positions, llvm::seq<unsigned>(ir::kCluster, ir::kCluster + 3));
    if (usesGrid_) llvm::append_range(positions, llvm::seq<unsigned>(ir::kGrid, ir::kGrid + 3));
    return positions;
  }

  [[nodiscard]] LaunchCase caseOf(const OperandValues& constants) const {
    LaunchCase known{.grid = extentsAt(constants, ir::kGrid), .cluster = extentsAt(constants, ir::kCluster)};
    if (const Dim3 unit = kernel_.gridUnit; known.grid)
      known.grid = {known.grid->x * unit.x, known.grid->y * unit.y, known.grid->z * unit.z};
    if (constants.contains(ir::kDynamicBytes))
      known.dynamicBytes = std::clamp<std::int64_t>(constants.at(ir::kDynamicBytes), 0, INT32_MAX);
    for (const auto& [index, type] : parameters_) {
      if (const auto value = constants.find(ir::kFirstArgument + index); value != constants.end())
        known.arguments[index] = ir::wrap(type, value->second);
    }
    return known;
  }

  void visit(const ir::HostProgram& host, Pc goal, const ExecutionPlan* plan) {
    const ir::Instr& launch = host.program.code[goal];
    const Location& where = host.program.sites[launch.site].where;
    const std::vector<unsigned> operands = operandsOf(launch);
    std::vector<unsigned> positions{ir::kAllConsumed};
    llvm::append_range(positions, operands);
    LaunchAlternative literal;
    for (const unsigned position : positions) {
      if (const auto constant = host.program.constantOf(launch.args[position]))
        literal.constants[position] = *constant;
    }
    const auto isKnown = [&](const OperandValues& constants) {
      return llvm::all_of(positions, [&](unsigned position) { return constants.contains(position); });
    };
    const bool isLiteral = isKnown(literal.constants) && host.program.constantOf(launch.args[ir::kKernel]);
    launch::LaunchFormula* formula = plan != nullptr && !isLiteral ? context_.hosts.formula(*plan) : nullptr;

    const bool isBrief = formula != nullptr && formula->isLarge() && !runs_.trials.effort().full && !byRuns_;
    if (isBrief)
      std::erase_if(positions, [](unsigned position) {
        return position >= ir::kFirstArgument || (position >= ir::kGrid && position < ir::kBlock);
      });
    for (const LaunchAlternative& each :
         formula != nullptr ? formula->alternatives(positions) : std::vector{literal}) {
      OperandValues constants = each.constants;
      constants.insert(literal.constants.begin(), literal.constants.end());
      if (!constants.contains(ir::kAllConsumed) || constants.at(ir::kAllConsumed) != 1)
        survey_.ledger.add(LedgerKind::UnfollowedLaunch, where,
                           "this launch may have an attribute that is not known or not modelled");
      LaunchCase known = caseOf(constants);
      if (formula != nullptr && !byRuns_ && !isKnown(constants) && !kernel_.fixedBlock && !isBrief)
        known.spec = formula->specOf(each, operands);
      std::optional<std::vector<Dim3>> shapes;
      if (const auto shape = kernel_.fixedBlock ? kernel_.fixedBlock : extentsAt(constants, ir::kBlock))
        shapes = {*shape};
      else if (context_.stated.block)
        shapes = {*context_.stated.block};
      else if (formula != nullptr)
        shapes = formula->shapesOf(each);
      for (const Dim3 shape : shapes.value_or(std::vector<Dim3>())) add(known, shape, plan);
      if (!shapes) addOpenShape(known, constants, plan, where);
    }
  }

  [[nodiscard]] std::uint32_t mostThreads() const {
    return kernel_.launchBounds != 0 ? kernel_.launchBounds : kMaxBlockSize;
  }

  void add(LaunchCase known, Dim3 shape, const ExecutionPlan* host) {
    const std::uint64_t most = mostThreads();
    known.block = shape;
    if (byRuns_ && kernel_.fixedCluster) known.cluster = kernel_.fixedCluster;
    if (std::max({shape.x, shape.y, shape.z}) <= most && shape.volume() != 0 && shape.volume() <= most)
      cases_[shape].emplace(std::move(known), host);
  }

  /// Adds a shape that does not come from the launch's formula, unless that rules it out. Returns whether it
  /// did.
  bool addIfPossible(LaunchCase known, Dim3 shape, const ExecutionPlan* host) {
    known.block = shape;
    const auto [entry, isNew] = possible_.try_emplace(known, true);
    if (isNew && known.spec)
      entry->second = launch::rangeOf(*known.spec, known.operands(), ir::kBlock).has_value();
    if (entry->second) add(std::move(known), shape, host);
    return entry->second;
  }

  /// Adds the shapes of a launch that leaves its block open. Unless the kernel's assertions leave only a few,
  /// no proof covers them all, and the simulated and usual ones serve to find counterexamples.
  void addOpenShape(const LaunchCase& known, const OperandValues& constants, const ExecutionPlan* plan,
                    const Location& where) {
    OperandValues extents = constants;
    for (const unsigned axis : launch::kBlockOperands) extents.emplace(axis, 0);
    if (const auto shapes =
            launch::assertedShapes(*runs_.plan, *extentsAt(extents, ir::kBlock), mostThreads())) {
      for (const Dim3 shape : *shapes) addIfPossible(known, shape, plan);
      return;
    }
    survey_.ledger.add(
        LedgerKind::UnfollowedLaunch, where,
        plan != nullptr
            ? "this launch allows too many block shapes; an assert on blockDim or --block-dim names them"
            : "there are too many launches to follow this one");
    const auto seed =
        llvm::find_if(runs_.seeds, [&](const ReachedLaunch& other) { return other.origin.host == plan; });
    const bool ran = plan != nullptr && seed != runs_.seeds.end();
    addShapesOfRuns(known, ran ? plan : nullptr);
    if (plan == nullptr || (ran && seed->origin.shapeAssumed)) return;
    const Dim3 sample = ran && !seed->launches.empty() ? seed->launches.front().shape() : Dim3{};
    for (const unsigned axis : launch::kBlockOperands) {
      if (!constants.contains(axis)) addUsualSizes(known, constants, sample, axis, plan);
    }
  }

  /// Adds the usual block sizes by varying one axis. Other unknown axes take their extents from `sample`.
  void addUsualSizes(const LaunchCase& known, OperandValues extents, Dim3 sample, unsigned axis,
                     const ExecutionPlan* plan) {
    extents[axis] = 1;
    for (const unsigned other : launch::kBlockOperands) extents.emplace(other, sample[other - ir::kBlock]);
    const auto rest =
        static_cast<std::int64_t>(std::max<std::uint64_t>(extentsAt(extents, ir::kBlock)->volume(), 1));
    for (const std::int64_t threads : kUsualSizes) {
      extents[axis] = threads / rest;
      const Dim3 shape = *extentsAt(extents, ir::kBlock);
      const bool isNew = !cases_.contains(shape);
      if (addIfPossible(known, shape, plan) && isNew) survey_.assumed.insert(shape);
    }
  }

  /// True if a kernel with warp collectives got a partial warp only from an irregular sample value that sets
  /// the block size and no argument. Real callers choose whole warps.
  [[nodiscard]] bool isOddlyTuned(const ScenarioRun& trial) const {
    const exec::Taint shape = trial.launch.shapeTaint();
    return trial.scenario.ragged && shape != 0 && trial.launch.shape().volume() % kWarpSize != 0 &&
           llvm::none_of(trial.launch.arguments,
                         [&](exec::TaintedValue argument) { return (argument.taint & shape) != 0; }) &&
           llvm::any_of(runs_.plan->code,
                        [](const ir::Instr& instr) { return has(instr.op, ir::kNamesLanes); });
  }

  /// Adds the shapes that were run for the launch `plan`, or for all launches if it is null.
  void addShapesOfRuns(const LaunchCase& known, const ExecutionPlan* plan) {
    for (const ScenarioRun& trial : runs_.trials.all()) {
      if (trial.origin.only || isOddlyTuned(trial) || (plan != nullptr && trial.origin.host != plan))
        continue;
      const Dim3 shape = trial.launch.shape();
      addIfPossible(known, shape, trial.origin.host);
      if (trial.launch.shapeTaint() != 0) survey_.assumed.insert(shape);
      if (trial.origin.shapeAssumed && trial.origin.host == nullptr)
        survey_.ledger.add(LedgerKind::Premise, {}, "no launch is in sight, so the block shape is assumed");
      // Also cover the other assumed shapes of equal volume, which are as likely.
      for (const Dim3 rival : runs_.assumedShapes) {
        if (!trial.origin.shapeAssumed || rival.volume() != shape.volume()) continue;
        addIfPossible(known, rival, trial.origin.host);
        survey_.assumed.insert(rival);
      }
    }
  }

  const KernelContext& context_;
  const ir::Kernel& kernel_;
  const KernelRuns& runs_;
  bool byRuns_;
  std::vector<std::pair<std::uint32_t, ir::Type>> parameters_;  ///< The slice's integer parameters.
  bool usesDynamic_ = false;
  bool usesGrid_ = false;
  std::map<Dim3, Cases> cases_;
  std::map<LaunchCase, bool> possible_;
  LaunchInventory survey_;
};

}  // namespace

bool canHappen(const KernelContext& context, const ScenarioRun& trial) {
  const ExecutionPlan* host = trial.origin.host;
  if (host == nullptr) return true;
  if (launch::LaunchFormula* formula = trial.failedGuard ? context.hosts.formula(*host) : nullptr;
      formula != nullptr &&
      formula->isImpossible(context.runner->answers(), StepBudget::of(context.kernel).solver))
    return false;
  const launch::BlockShapes& shapes = context.hosts.shapes(*host);
  if (shapes.isOpen || shapes.lists(trial.launch.shape())) return true;
  return (trial.origin.shape || context.kernel.fixedBlock) &&
         !(shapes.chosen.empty() && shapes.computed.empty());
}

LaunchInventory surveyLaunches(const KernelContext& context, const KernelRuns& runs) {
  return LaunchEnumerator(context, runs).run();
}

}  // namespace smemlint::explore
