#include "smemlint/ir/global_slice.h"

#include "smemlint/ir/spin_loops.h"

namespace smemlint::ir {
namespace {

using Targets = PointsTo::Targets;
using Loads = llvm::SparseBitVector<>;

bool isStrong(const Program& program, const Instr& access) {
  return access.op == Op::Atomic || (has(access.op, kScalar) && program.sites[access.site].isVolatile);
}

/// For each value, the integer loads from global memory that it is computed from with no further load.
using SourceLoads = std::vector<Loads>;

SourceLoads findSourceLoads(const Program& program, const PointsTo& pointsTo, const Code& code) {
  SourceLoads loads(program.values.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [pc, instr] : llvm::enumerate(code)) {
      if (instr.result == kNoValue) continue;
      if (instr.op == Op::Load && !isFloat(instr.type) && instr.type != Type::Ptr &&
          pointsTo.touchesGlobal(instr))
        changed |= loads[instr.result].test_and_set(pc);
      if (!isPure(instr.op)) continue;
      for (const Value arg : instr.args) {
        if (arg != instr.result) changed |= loads[instr.result] |= loads[arg];
      }
    }
  }
  return loads;
}

/// Finds the buffers whose entries are used as indices and are compared with or subtracted from each other.
Targets findOffsetTables(const PointsTo& pointsTo, const Code& code, const SourceLoads& origins) {
  Loads indices;
  for (const Instr& instr : code) {
    if (isAccess(instr.op)) indices |= origins[instr.args[0]];
  }
  const auto buffersBehind = [&](const Loads& loads) {
    Targets buffers;
    for (const Pc load : loads) buffers |= pointsTo.buffers(code[load].args[0]);
    return buffers;
  };
  Targets tables;
  for (const Instr& instr : code) {
    if (instr.op != Op::Lt && instr.op != Op::Le && instr.op != Op::Ne && instr.op != Op::Sub) continue;
    const Loads& left = origins[instr.args[0]];
    const Loads& right = origins[instr.args[1]];
    if (left != right && (left.intersects(indices) || right.intersects(indices)))
      tables |= buffersBehind(left) & buffersBehind(right);
  }
  return tables;
}

bool isInRange(const Code& code, const ScopeTree& structure, const SourceLoads& origins, Pc access) {
  const Loads& starts = origins[code[access].args[0]];
  for (Pc loop = structure.loopAround(access); loop != kNoPc && !starts.empty();
       loop = structure.loopAround(loop)) {
    if (static_cast<Pc>(starts.find_last()) > loop) return false;
    for (Pc pc = loop; pc < structure.end(loop); ++pc) {
      const bool bounds = code[pc].op == Op::Lt || code[pc].op == Op::Le || code[pc].op == Op::Ne;
      if (bounds && structure.parent(pc) == loop && !origins[code[pc].result].empty()) return true;
    }
  }
  return false;
}

bool awaits(const Code& code, const ScopeTree& structure, Pc access) {
  const Pc loop = structure.loopAround(access);
  if (loop == kNoPc || code[access].result == kNoValue) return false;
  const Instr& last = code[structure.end(loop) - 1];
  return (last.op == Op::Yield && last.site == code[access].site) ||
         (code[access].op == Op::Atomic && !writes(code[access]));
}

bool accessesAny(const PointsTo& pointsTo, const Targets& buffers, const Instr& instr) {
  return isAccess(instr.op) && !isAsync(instr) && !isContract(instr) &&
         buffers.intersects(pointsTo.buffers(instr.args[0]));
}

/// Assigns a role to each global access of a slice. Accesses to `written` buffers may race.
GlobalSlice withRoles(const Program& program, const PointsTo& pointsTo, const Targets& written, Code slice) {
  const auto isContested = [&](const Instr& instr) { return accessesAny(pointsTo, written, instr); };
  Code code = yieldOnGlobalFlags(program, pointsTo, std::move(slice));

  Targets flags;
  for (const Instr& instr : code) {
    if (isContested(instr) && isStrong(program, instr) && instr.result != kNoValue)
      flags |= pointsTo.buffers(instr.args[0]);
  }
  // Let runs delay threads at the start, since the order of taking a lock decides which races show.
  if (!flags.empty()) code.insert(code.begin(), Instr{.op = Op::Linger});

  const ScopeTree structure(code);
  const SourceLoads origins = findSourceLoads(program, pointsTo, code);
  const Targets tables = findOffsetTables(pointsTo, code, origins) - written;
  std::vector<GlobalAccessRole> roles(code.size());
  // Runs fill offset tables (such as CSR row pointers) to give disjoint ranges; a loaded index defeats that.
  const auto isPlainOffset = [&](Pc load) {
    return tables.intersects(pointsTo.buffers(code[load].args[0])) && origins[code[load].args[0]].empty();
  };
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    if (!pointsTo.touchesGlobal(instr)) continue;
    bool plainOffsets = true;
    for (const Pc load : origins[instr.args[0]]) plainOffsets &= isPlainOffset(load);
    const Targets buffers = pointsTo.buffers(instr.args[0]);
    const auto parameters = pointsTo.parameters(instr.args[0]);
    roles[pc] = {.contested = isContested(instr),
                 .signals = isStrong(program, instr) && buffers.intersects(flags),
                 .awaits = awaits(code, structure, pc),
                 .offsets = !isFloat(instr.type) && instr.type != Type::Ptr && buffers.intersects(tables),
                 .inRange = !plainOffsets && isInRange(code, structure, origins, pc),
                 .parameter = parameters.size() == 1 ? std::optional(parameters.front()) : std::nullopt};
  }
  return {std::move(code), std::move(roles)};
}

}  // namespace

GlobalSlice sliceForGlobalMemory(const Program& program, const Slicer& slicer,
                                 const GlobalSliceOptions& needs) {
  const PointsTo& pointsTo = slicer.pointsTo();
  Targets written = pointsTo.writtenBuffers();
  Targets aliases;
  for (const std::uint32_t parameter : needs.aliases) aliases.set(pointsTo.bufferTarget(parameter));
  if (written.intersects(aliases)) written |= aliases;
  const auto isContested = [&](const Instr& instr) { return accessesAny(pointsTo, written, instr); };
  return withRoles(program, pointsTo, written, slicer.global(isContested, needs.values));
}

std::optional<GlobalSlice> sliceWithGlobalFlags(const Program& program, const Slicer& slicer) {
  const PointsTo& pointsTo = slicer.pointsTo();
  Targets flags;
  std::set<SiteId> sharedStores;
  for (const Instr& instr : program.code) {
    if (pointsTo.touchesGlobal(instr) && isStrong(program, instr) && instr.result != kNoValue)
      flags |= pointsTo.buffers(instr.args[0]);
    if (pointsTo.touchesShared(instr) && writes(instr)) sharedStores.insert(instr.site);
  }
  flags &= pointsTo.writtenBuffers();
  if (flags.empty()) return std::nullopt;
  const auto isWanted = [&](const Instr& instr) {
    return pointsTo.touchesShared(instr) || accessesAny(pointsTo, flags, instr);
  };
  GlobalSlice slice = withRoles(program, pointsTo, flags, slicer.global(isWanted, sharedStores));
  if (llvm::none_of(slice.roles, std::mem_fn(&GlobalAccessRole::awaits))) return std::nullopt;
  slice.isForShared = true;
  return slice;
}

}  // namespace smemlint::ir
