#include "callers_memory.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

#include "smemlint/ir/builder.h"
#include "smemlint/ir/uniformity.h"

namespace smemlint::analysis {
namespace {

using facts::Hazard;
using ir::Op;

/// Points a parameter at a new shared array. Returns false if there are too many.
bool share(ir::Program& function, ir::Instr& parameter) {
  constexpr std::uint64_t kBytes = 1 << 20;
  if (function.shared.size() == ir::kMaxSharedObjects) return false;
  const ir::Value array =
      function.constant(ir::Type::Ptr, addressOf(ir::Space::Shared, function.shared.size()));
  const ir::Param& given = function.params[parameter.index];
  function.shared.push_back({.name = given.name,
                             .ofCaller = true,
                             .size = kBytes,
                             .layout = {.elementSize = given.pointee.size(), .extents = {0}}});
  parameter = {.op = Op::Copy, .type = ir::Type::Ptr, .result = parameter.result, .args = {array}};
  return true;
}

std::set<std::uint32_t> scratchParameters(const ir::Program& function, const ir::PointsTo& pointsTo) {
  const ir::Uniformity uniformity(function, pointsTo, /*wholeWarpRows=*/false);
  std::set<std::uint32_t> stored;
  std::set<std::uint32_t> loaded;
  for (const ir::Instr& access : function.code) {
    if (access.op != Op::Load && access.op != Op::Store) continue;
    for (const std::uint32_t parameter : pointsTo.parameters(access.args[0])) {
      if (access.op == Op::Load) loaded.insert(parameter);
      if (access.op == Op::Store && (uniformity.of(access.args[0]) & ir::Uniformity::kThread) != 0)
        stored.insert(parameter);
    }
  }
  return llvm::set_intersection(stored, loaded);
}

}  // namespace

std::optional<ir::Program> withSharedParameters(ir::Program function) {
  for (ir::Instr& instr : function.code) {
    if (instr.op == Op::Load && instr.type == ir::Type::Ptr) return std::nullopt;
    if (instr.op == Op::Param && instr.type == ir::Type::Ptr && !share(function, instr)) return std::nullopt;
  }
  const ir::PointsTo pointsTo(function);
  for (const ir::Instr& instr : function.code) {
    const bool usesWindow =
        isAccess(instr.op) && pointsTo.of(instr.args[0]).test(ir::PointsTo::kSharedWindow);
    if (usesWindow && !pointsTo.touchesShared(instr)) return std::nullopt;
  }
  return function;
}

std::optional<ir::Kernel> withSharedScratch(const ir::Kernel& function) {
  const ir::PointsTo pointsTo(function.program);
  const std::set<std::uint32_t> scratch = scratchParameters(function.program, pointsTo);
  if (scratch.empty()) return std::nullopt;
  ir::Kernel changed = function;
  changed.program.code.clear();
  ir::Builder build(changed.program);
  const auto isScratch = [&](std::uint32_t parameter) { return scratch.contains(parameter); };
  for (ir::Instr instr : function.program.code) {
    if (instr.op == Op::Param && isScratch(instr.index) && !share(changed.program, instr))
      return std::nullopt;
    // Make stored values thread-dependent: real callers pass per-thread arguments, simulated ones do not.
    if (instr.op == Op::Store && llvm::any_of(pointsTo.parameters(instr.args[0]), isScratch))
      instr.args[1] =
          build.unknown(instr.type, ir::UnknownKind::Data, "", build.builtin(ir::Builtin::ThreadRank));
    build.emit(std::move(instr));
  }
  return changed;
}

std::vector<Hazard> racesOnScratch(const facts::KernelFacts& function) {
  std::vector<Hazard> races;
  llvm::copy_if(function.hazards, std::back_inserter(races), [&](const Hazard& hazard) {
    return hazard.kind == Hazard::Kind::Race && function.program().shared[hazard.first.object].ofCaller;
  });
  // If a store races with itself, assume that callers pass each warp or thread its own array.
  std::set<std::uint32_t> perThread;
  for (const Hazard& race : races) {
    if (race.first.site == race.second.site) perThread.insert(race.first.object);
  }
  std::erase_if(races, [&](const Hazard& race) { return perThread.contains(race.first.object); });
  return races;
}

}  // namespace smemlint::analysis
