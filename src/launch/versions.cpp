#include "smemlint/launch/versions.h"

#include "smemlint/symbolic/host_memory.h"

namespace smemlint::launch {
namespace {

using ir::Op;
using ir::Pc;

bool isQuery(const ir::Instr& instr) {
  return instr.op == Op::Unknown && instr.as<ir::UnknownKind>() == ir::UnknownKind::Query;
}

}  // namespace

MemoryVersions::MemoryVersions(const ir::Program& program, const ir::PointsTo& pointsTo,
                               const llvm::DenseSet<std::uint32_t>& exposed)
    : program_(program), pointsTo_(pointsTo), exposed_(exposed), structure_(program.code) {
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    const auto here = static_cast<Pc>(pc);
    if (writes(instr) && pointsTo.touchesGlobal(instr))
      changes_.push_back({here, pointsTo.of(instr.args[0]), false});
    if (instr.op != Op::Clobber) continue;
    const auto kind = instr.as<ir::ClobberKind>();
    if (kind == ir::ClobberKind::UnseenTest)
      firstUnseenTest_ = std::min(firstUnseenTest_, here);
    else if (kind == ir::ClobberKind::UnseenCode || program.constantOf(instr.args[1]) != 0)
      changes_.push_back({here, pointsTo.reachableFrom(instr.args[0]), kind == ir::ClobberKind::UnseenCode});
  }
}

std::uint32_t MemoryVersions::versionAt(Pc pc, llvm::ArrayRef<Pc> slice) const {
  const ir::Instr& instr = program_.code[pc];
  ir::PointsTo::Targets read;
  for (const ir::Value operand :
       llvm::ArrayRef(instr.args).take_front(isQuery(instr) ? instr.args.size() : 1))
    read |= isQuery(instr) ? pointsTo_.reachableFrom(operand) : pointsTo_.of(operand);
  const auto isExposed = [&](std::uint32_t variable) { return exposed_.contains(variable); };
  if (!isQuery(instr) && !pointsTo_.touchesGlobal(instr) &&
      llvm::none_of(pointsTo_.variables(read), isExposed))
    return symbolic::HostMemory::kPrivate;

  // Any library may write later through an address that it has kept, so trust only the store of an input.
  if (instr.op == Op::Store && llvm::any_of(pointsTo_.variables(read), isExposed) &&
      (pc == 0 || program_.code[pc - 1].op != Op::Unknown ||
       program_.code[pc - 1].result != instr.args.back()))
    return symbolic::HostMemory::kVolatile;

  // A load sees the stores of the slice for itself.
  const auto matters = [&](const Change& change) {
    return (change.changesAll || change.targets.intersects(read)) &&
           (isQuery(instr) || program_.code[change.pc].op != Op::Store ||
            !std::ranges::binary_search(slice, change.pc));
  };
  const auto from = [&](Pc position) {
    return std::ranges::lower_bound(changes_, position, {}, &Change::pc);
  };
  Pc outermost = ir::kNoPc;
  for (Pc loop = structure_.loopAround(pc); loop != ir::kNoPc; loop = structure_.loopAround(loop))
    outermost = loop;
  if (outermost != ir::kNoPc && std::any_of(from(outermost), from(structure_.end(outermost)), matters))
    return symbolic::HostMemory::kVolatile;
  const auto last = std::find_if(std::reverse_iterator(from(pc)), changes_.rend(), matters);
  return last != changes_.rend() ? last->pc + 1 : 0;
}

std::vector<std::uint32_t> MemoryVersions::of(llvm::ArrayRef<Pc> positions) const {
  std::vector<std::uint32_t> versions;
  for (const Pc pc : positions)
    versions.push_back(isAccess(program_.code[pc].op) || isQuery(program_.code[pc]) ? versionAt(pc, positions)
                                                                                    : 0);
  return versions;
}

}  // namespace smemlint::launch
