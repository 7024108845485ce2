#include "seeds.h"

#include <fmt/format.h>

#include "smemlint/facts/wording.h"
#include "smemlint/ir/limits.h"
#include "smemlint/launch/shapes.h"
#include "smemlint/support/assert.h"

namespace smemlint::explore {
namespace {

using namespace exec;

/// True if the block shape comes from unmodelled code, or is an input that host code merely forwards.
bool isUnsettled(const Launch& launch, const Scenario& scenario, std::uint32_t launchBounds) {
  if ((launch.shapeTaint() & kGuess) != 0) return true;
  // Three extents that are inputs of their own are a dim3 that comes from out of sight.
  if (std::popcount(launch.shapeTaint()) == 3 &&
      llvm::all_of(launch.block, [](TaintedValue extent) { return std::has_single_bit(extent.taint); }))
    return true;
  Taint others = launch.dynamicBytes.value_or(TaintedValue{}).taint;
  for (const TaintedValue& argument : launch.arguments) others |= argument.taint;
  const auto isBare = [&](TaintedValue extent) {
    return std::has_single_bit(extent.taint) && (extent.taint & others) == 0;
  };
  const std::int64_t width = launch.block[0].bits;
  const bool isInput = width == scenario.size || width == launchBounds;
  // In `dim3(w, threads / w)`, the host computes the rows from the width, and so settles the block's size.
  const bool rowsFollow =
      (launch.block[0].taint & launch.block[1].taint) != 0 && width != launch.block[1].bits;
  return isBare(launch.block[0]) && !rowsFollow && (isInput || isBare(launch.block[1]));
}

std::optional<Dim3> constantShape(const ExecutionPlan& host) {
  Launch launch;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const ir::ValueInfo& extent = host.values[launch::goalOf(host).args[ir::kBlock + axis]];
    if (!extent.constant) return std::nullopt;
    launch.block.at(axis).bits = extent.bits;
  }
  return launch.shape();
}

bool readsArgumentCount(const ExecutionPlan& host) {
  return llvm::any_of(host.code, [&](const ir::Instr& instr) {
    return instr.op == ir::Op::Param && host.program.params[instr.index].countsArguments;
  });
}

}  // namespace

void LaunchFinder::addLaunches() {
  addLaunches(context_.launchers.outermost);
  addLaunches(context_.launchers.sideEntries);
  if (result_.seeds.empty()) addLaunches(context_.launchers.innermost);
}

void LaunchFinder::assumeLaunch() {
  result_.seeds.clear();
  const std::optional<Dim3> shape = context_.kernel.fixedBlock ? context_.kernel.fixedBlock : constantShape_;
  add(shape ? LaunchOrigin{.shape = shape} : withAssumedShape(nullptr));
}

void LaunchFinder::addLaunches(llvm::ArrayRef<ir::KernelCallers::Lazy> programs) {
  if (programs.size() > limits::kHostPrograms)
    result_.ledger.add(ir::LedgerKind::Cutoff, {},
                       fmt::format("the scenarios follow {} of the {} functions that lead to its launches",
                                   limits::kHostPrograms, programs.size()));
  std::size_t count = 0;
  using Constants = std::vector<std::optional<std::int64_t>>;
  std::set<Constants> followed;
  for (const auto& program : programs.take_front(limits::kHostPrograms)) {
    const ir::HostProgram& host = program();
    for (const Pc goal : context_.hosts.goals(host, ir::Op::Launch, context_.kernel.id)) {
      const ir::Instr& launch = host.program.code[goal];
      Constants constants;
      for (const ir::Value operand : llvm::drop_begin(launch.args, ir::kBlock))
        constants.push_back(host.program.typeOf(operand) != ir::Type::Ptr ? host.program.constantOf(operand)
                                                                          : std::nullopt);
      const std::size_t known = result_.seeds.size();
      const bool isNew = followed.insert(std::move(constants)).second;
      if (count < limits::kLaunchStatements || (isNew && count < 2 * limits::kLaunchStatements)) {
        ++count;
        addLaunch(context_.hosts.plan(host, goal));
      }
      if (result_.seeds.size() == known)
        result_.ledger.add(ir::LedgerKind::Cutoff, host.program.sites[launch.site].where,
                           "no scenario made this launch");
    }
  }
}

void LaunchFinder::addLaunch(const ExecutionPlan& host) {
  if (!constantShape_) constantShape_ = constantShape(host);
  LaunchOrigin origin{&host};
  Scenario scenario;
  std::vector<Launch> launches = trials_.launches(origin, scenario);
  if (!launches.empty() && trials_.assumeWarpWideRows(launches.front())) {
    scenario = {};
    launches = trials_.launches(origin, scenario);
  }
  const bool isOpen = launches.empty() || launches.front().taint() != 0;
  if (!launches.empty()) {
    const bool varies = launches.front().shapeTaint() != 0;
    const launch::BlockShapes shapes = varies ? context_.hosts.shapes(host) : launch::BlockShapes{};
    origin.shapeChosen = !shapes.chosen.empty() && shapes.computed.empty() && !shapes.isOpen;
    const bool isArbitrary = isUnsettled(launches.front(), scenario, context_.kernel.launchBounds);
    if (origin.shapeChosen) {
      addOtherShapes(origin, shapes.chosen);
    } else if ((shapes.isOpen && isArbitrary) || (context_.stated.block && varies)) {
      add(withAssumedShape(&host));
    } else {
      result_.seeds.push_back({origin, std::move(scenario), std::move(launches)});
    }
  }
  if (isOpen && readsArgumentCount(host)) add({&host}, {.noArguments = true});
}

void LaunchFinder::addOtherShapes(const LaunchOrigin& origin, const std::set<Dim3>& shapes) {
  const std::size_t first = result_.seeds.size();
  const auto isMade = [&](Dim3 shape) {
    return llvm::any_of(llvm::drop_begin(result_.seeds, first), [&](const ReachedLaunch& seed) {
      return llvm::any_of(seed.launches, [&](const Launch& launch) { return launch.shape() == shape; });
    });
  };
  // If host code allows only one block shape, use it, even if the sample inputs led to another.
  LaunchOrigin usual = origin;
  if (shapes.size() == 1) usual.shape = *shapes.begin();
  add(usual);
  for (const Dim3 shape : shapes) {
    if (const auto scenario = isMade(shape) ? std::nullopt : trials_.aimAt(origin, shape))
      add(origin, *scenario);
    if (!isMade(shape))
      result_.ledger.add(ir::LedgerKind::Cutoff,
                         origin.host->program.sites[launch::goalOf(*origin.host).site].where,
                         "no scenario made this launch with " + facts::blockName(shape));
  }
}

void LaunchFinder::add(const LaunchOrigin& origin, Scenario scenario) {
  std::vector<Launch> launches = trials_.launches(origin, scenario);
  if (!launches.empty()) result_.seeds.push_back({origin, std::move(scenario), std::move(launches)});
}

LaunchOrigin LaunchFinder::withAssumedShape(const ExecutionPlan* host) {
  if (context_.stated.block) return {host, context_.stated.block};
  if (result_.assumedShapes.empty())
    result_.assumedShapes =
        launch::assumeShapes(*result_.plan, context_.kernel.launchBounds,
                             [&](Dim3 shape) { return trials_.fits({host, shape, true}); });
  SMEMLINT_ASSERT(!result_.assumedShapes.empty());
  return {host, result_.assumedShapes.front(), true};
}

}  // namespace smemlint::explore
