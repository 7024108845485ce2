#include "smemlint/explore/survey.h"

#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using facts::LaunchCase;
using ir::LedgerKind;
using launch::OperandValues;
using Programs = std::vector<ir::KernelCallers::Lazy>;

constexpr std::array kUsualSizes{32, 64, 96, 128, 256, 512, 1024};

/// Positions in OperandValues.
enum OperandPosition : std::uint8_t { kCallee, kAllConsumed, kShape, kArguments = kShape + 3 };

class LaunchEnumerator {
 public:
  LaunchEnumerator(const KernelContext& context, const KernelRuns& runs)
      : context_(context), kernel_(context.kernel), runs_(runs), byRuns_(runs.plan->needsRunForProof()) {
    for (const ir::Instr& instr : runs.plan->code) {
      if (instr.op == ir::Op::Param && !isFloat(instr.type) && instr.type != ir::Type::Ptr)
        parameters_.emplace_back(instr.index, instr.type);
    }
  }

  LaunchInventory run() {
    Programs callers = context_.launchers.outermost;
    llvm::append_range(callers, context_.launchers.sideEntries);
    const auto isWhole = [](const ir::KernelCallers::Lazy& program) { return program().refusal.empty(); };
    if (callers.size() <= limits::kSurveyedCallers && llvm::all_of(callers, isWhole)) visit(callers);
    if (cases_.empty()) visit(context_.launchers.innermost);
    if (cases_.empty()) addShapesOfRuns(statedCase(), nullptr);
    for (auto& [shape, cases] : cases_) {
      if (cases.size() > limits::kCasesPerShape) cases = {commonPart(cases)};
      llvm::append_range(survey_.cases, cases);
    }
    return std::move(survey_);
  }

 private:
  [[nodiscard]] LaunchCase statedCase() const {
    const UserLaunch& stated = context_.stated;
    LaunchCase known = byRuns_ ? LaunchCase{.grid = stated.grid, .cluster = stated.cluster} : LaunchCase{};
    for (const auto& [index, type] : parameters_) {
      if (const auto given = stated.arguments.find(kernel_.program.params[index].name);
          given != stated.arguments.end())
        known.arguments[index] = ir::wrap(type, given->second);
    }
    return known;
  }

  static LaunchCase commonPart(const std::set<LaunchCase>& cases) {
    LaunchCase common = *cases.begin();
    for (const LaunchCase& other : cases) {
      std::erase_if(common.arguments,
                    [&](const auto& argument) { return !llvm::is_contained(other.arguments, argument); });
      if (other.grid != common.grid) common.grid.reset();
      if (other.cluster != common.cluster) common.cluster.reset();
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

  void visit(const ir::HostProgram& host, Pc goal, const ExecutionPlan* plan) {
    const ir::Instr& launch = host.program.code[goal];
    std::vector<unsigned> positions{ir::kKernel, ir::kAllConsumed, ir::kBlock, ir::kBlock + 1,
                                    ir::kBlock + 2};
    if (launch.args.size() == ir::kFirstArgument + kernel_.program.params.size()) {
      for (const auto& [index, type] : parameters_) positions.push_back(ir::kFirstArgument + index);
    }
    const std::size_t arguments = positions.size() - kArguments;
    for (const unsigned first :
         byRuns_ ? std::vector<unsigned>{ir::kGrid, ir::kCluster} : std::vector<unsigned>{})
      positions.insert(positions.end(), {first, first + 1, first + 2});
    OperandValues constants;
    for (const unsigned position : positions)
      constants.push_back(host.program.constantOf(launch.args[position]));
    const auto possible = plan != nullptr && llvm::is_contained(constants, std::nullopt)
                              ? context_.hosts.operands(*plan, positions)
                              : std::nullopt;

    for (const OperandValues& values : possible.value_or(std::set{constants})) {
      if (isOtherKernel(host.program, values[kCallee])) continue;
      if (values[kAllConsumed] != 1)
        survey_.ledger.add(LedgerKind::UnfollowedLaunch, host.program.sites[launch.site].where,
                           "this launch may have an attribute that is not known or not modelled");
      LaunchCase known;
      for (const auto [parameter, value] :
           llvm::zip(parameters_, llvm::ArrayRef(values).slice(kArguments, arguments))) {
        if (value) known.arguments[parameter.first] = ir::wrap(parameter.second, *value);
      }
      if (byRuns_) {
        known.grid = extentsIn(llvm::ArrayRef(values).slice(kArguments + arguments, 3), INT32_MAX);
        if (const Dim3 unit = kernel_.gridUnit; known.grid)
          known.grid = {known.grid->x * unit.x, known.grid->y * unit.y, known.grid->z * unit.z};
        known.cluster = extentsIn(llvm::ArrayRef(values).take_back(3), kMaxClusterSize + 1);
      }
      if (const std::optional<Dim3> shape = kernel_.fixedBlock ? kernel_.fixedBlock : shapeIn(values))
        add(known, *shape);
      else
        addOpenShape(known, values, plan, host.program.sites[launch.site].where);
    }
  }

  [[nodiscard]] bool isOtherKernel(const ir::Program& host, std::optional<std::int64_t> callee) const {
    if (!callee) return false;
    const ir::Address address = ir::decode(*callee);
    return address.space != ir::Space::Variable || host.variables[address.object].kernel != kernel_.id;
  }

  static std::optional<Dim3> extentsIn(llvm::ArrayRef<std::optional<std::int64_t>> extents,
                                       std::int64_t most) {
    if (llvm::is_contained(extents, std::nullopt)) return std::nullopt;
    const auto extent = [&](unsigned axis) {
      return static_cast<std::uint32_t>(std::clamp<std::int64_t>(*extents[axis], 0, most));
    };
    return Dim3{extent(0), extent(1), extent(2)};
  }

  static std::optional<Dim3> shapeIn(const OperandValues& values) {
    return extentsIn(llvm::ArrayRef(values).slice(kShape, 3), kMaxBlockSize + 1);
  }

  void add(LaunchCase known, Dim3 shape) {
    const std::uint64_t most = kernel_.launchBounds != 0 ? kernel_.launchBounds : kMaxBlockSize;
    known.block = shape;
    if (byRuns_ && kernel_.fixedCluster) known.cluster = kernel_.fixedCluster;
    if (shape.volume() != 0 && shape.volume() <= most) cases_[shape].insert(std::move(known));
  }

  /// Adds block shapes for a launch whose shape is not constant: those that were simulated and, if host code
  /// computes the shape, the usual sizes.
  void addOpenShape(const LaunchCase& known, const OperandValues& values, const ExecutionPlan* plan,
                    const Location& where) {
    const auto seed =
        llvm::find_if(runs_.seeds, [&](const ReachedLaunch& other) { return other.origin.host == plan; });
    const bool ran = plan != nullptr && seed != runs_.seeds.end();
    if (context_.stated.block) return add(known, *context_.stated.block);
    addShapesOfRuns(known, ran ? plan : nullptr);
    if (ran && seed->origin.shapeAssumed)
      return survey_.ledger.add(LedgerKind::Premise, where,
                                "this launch takes its block shape from elsewhere, so one is assumed");
    if (plan == nullptr)
      return survey_.ledger.add(LedgerKind::UnfollowedLaunch, where,
                                "there are too many launches to follow this one");
    const Dim3 sample = ran && !seed->launches.empty() ? seed->launches.front().shape() : Dim3{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (!values[kShape + axis]) addUsualSizes(known, values, sample, axis);
    }
    survey_.ledger.add(LedgerKind::Premise, where,
                       "this launch computes its block size from inputs, so the usual sizes stand for all");
  }

  /// Adds the usual block sizes by varying one axis. Other unknown axes take their extents from `sample`.
  void addUsualSizes(const LaunchCase& known, OperandValues values, Dim3 sample, unsigned axis) {
    for (unsigned other = 0; other < 3; ++other)
      values[kShape + other] = other == axis ? 1 : values[kShape + other].value_or(sample[other]);
    const auto rest = static_cast<std::int64_t>(std::max<std::uint64_t>(shapeIn(values)->volume(), 1));
    for (const std::int64_t threads : kUsualSizes) {
      values[kShape + axis] = threads / rest;
      const Dim3 shape = *shapeIn(values);
      if (!cases_.contains(shape)) survey_.assumed.insert(shape);
      add(known, shape);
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
      add(known, shape);
      if (trial.launch.shapeTaint() != 0) survey_.assumed.insert(shape);
      if (trial.origin.shapeAssumed && trial.origin.host == nullptr)
        survey_.ledger.add(LedgerKind::Premise, {}, "no launch is in sight, so the block shape is assumed");
      // Also cover the other assumed shapes of equal volume, which are as likely.
      for (const Dim3 rival : runs_.assumedShapes) {
        if (!trial.origin.shapeAssumed || rival.volume() != shape.volume()) continue;
        add(known, rival);
        survey_.assumed.insert(rival);
      }
    }
  }

  const KernelContext& context_;
  const ir::Kernel& kernel_;
  const KernelRuns& runs_;
  bool byRuns_;
  std::vector<std::pair<std::uint32_t, ir::Type>> parameters_;  ///< The slice's integer parameters.
  std::map<Dim3, std::set<LaunchCase>> cases_;
  LaunchInventory survey_;
};

}  // namespace

bool canHappen(const KernelContext& context, const ScenarioRun& trial) {
  const ExecutionPlan* host = trial.origin.host;
  if (host == nullptr) return true;
  const launch::PossibleValues possible = context.hosts.shapes(*host);
  if (possible && (trial.origin.shape || context.kernel.fixedBlock)) return !possible->empty();
  const Dim3 shape = trial.launch.shape();
  return !possible || llvm::any_of(*possible, [&](const OperandValues& extents) {
    return llvm::all_of(llvm::seq(3U),
                        [&](unsigned axis) { return extents[axis].value_or(shape[axis]) == shape[axis]; });
  });
}

LaunchInventory surveyLaunches(const KernelContext& context, const KernelRuns& runs) {
  return LaunchEnumerator(context, runs).run();
}

}  // namespace smemlint::explore
