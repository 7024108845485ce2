#include "smemlint/ir/uniformity.h"

#include <bit>

namespace smemlint::ir {
namespace {

constexpr unsigned kAnything = Uniformity::kThread | Uniformity::kLaunch | Uniformity::kBlock;

/// Adds `more` to `sources`. Returns whether `sources` grew.
bool widen(unsigned& sources, unsigned more) {
  const bool grows = (more & ~sources) != 0;
  sources |= more;
  return grows;
}

/// Applies C++'s strict aliasing rule, except to atomics, which often use another type.
bool typesMayAlias(const Instr& load, const Instr& write) {
  return write.op != Op::Store || sizeOf(load.type) == 1 || sizeOf(write.type) == 1 ||
         (sizeOf(load.type) == sizeOf(write.type) && isFloat(load.type) == isFloat(write.type));
}

}  // namespace

bool isFunctionOfOperands(const Instr& unknown) {
  return !unknown.args.empty() && (unknown.as<UnknownKind>() == UnknownKind::Function ||
                                   unknown.as<UnknownKind>() == UnknownKind::Ordered);
}

Uniformity::Uniformity(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows)
    : program_(program),
      pointsTo_(pointsTo),
      wholeWarpRows_(wholeWarpRows),
      structure_(program.code),
      ranges_(liveRanges(program.code, structure_, program.values.size())),
      values_(program.values.size()),
      control_(program.code.size() + 1),
      tripCounts_(program.code.size()) {
  for (const Instr& instr : program.code) {
    if ((writes(instr) && pointsTo.touchesGlobal(instr)) || instr.op == Op::Opaque || isAsyncRead(instr))
      globalWrites_.push_back(&instr);
  }
  // An uninitialised register may hold anything.
  for (const auto [value, info] : llvm::enumerate(program.values)) {
    if (!info.constant && ranges_[value].definitions == 0) values_[value] = kAnything;
  }
  for (bool changed = true; changed;) changed = sweep();
  findAbsences();
}

bool Uniformity::isConvergent(Pc pc, bool warp) const {
  return (control_[pc] & (warp ? kLane : kThread)) == 0 &&
         pc < (warp ? firstLaneAbsent_ : firstThreadAbsent_);
}

/// One pass of the fixpoint iteration. Returns whether anything changed.
bool Uniformity::sweep() {
  struct OpenScope {
    Pc opener;
    unsigned control;
  };
  llvm::SmallVector<OpenScope> open{{kNoPc, 0}};
  bool changed = false;
  for (const auto [index, instr] : llvm::enumerate(program_.code)) {
    const auto pc = static_cast<Pc>(index);
    const unsigned control = control_[pc] = open.back().control;
    if (opensScope(instr.op)) {
      open.push_back({pc, control | (instr.op == Op::If ? of(instr.args[0]) : tripCounts_[pc])});
    } else if (instr.op == Op::End) {
      open.pop_back();
    } else if (instr.op == Op::Break) {
      // A divergent Break makes the rest of each scope that it leaves divergent, and later iterations too.
      for (OpenScope& scope : llvm::reverse(open)) {
        scope.control |= control;
        if (program_.code[scope.opener].op == Op::Loop) changed |= widen(tripCounts_[scope.opener], control);
        if (scope.opener == structure_.target(pc)) break;
      }
    }
    if (instr.result == kNoValue) continue;
    // Unless one definition dominates all uses, the value also depends on control flow.
    const bool isFixed = ranges_[instr.result].definitions == 1 && ranges_[instr.result].dominated;
    changed |= widen(values_[instr.result], derive(pc) | (isFixed ? 0 : control));
  }
  return changed;
}

void Uniformity::findAbsences() {
  for (Pc pc = 0; pc < program_.code.size(); ++pc) {
    const unsigned absent = mayStall(pc) ? kThread : program_.code[pc].op == Op::Exit ? control_[pc] : 0;
    if ((absent & kThread) == 0) continue;
    Pc from = pc + 1;
    for (Pc loop = structure_.loopAround(pc); loop != kNoPc; loop = structure_.loopAround(loop))
      from = loop + 1;
    firstThreadAbsent_ = std::min(firstThreadAbsent_, from);
    if ((absent & kLane) != 0) firstLaneAbsent_ = std::min(firstLaneAbsent_, from);
  }
}

/// Whether a thread may block at `pc` until a thread further ahead releases it.
bool Uniformity::mayStall(Pc pc) const {
  const Instr& instr = program_.code[pc];
  const bool diverged = (control_[pc] & kThread) != 0;
  switch (instr.op) {
    case Op::Opaque:
      return instr.as<OpaqueKind>() != OpaqueKind::Pointers && instr.as<OpaqueKind>() != OpaqueKind::Memory;
    case Op::Loop: return (tripCounts_[pc] & kPolling) != 0;
    // A loop may also poll with plain loads, if a fence keeps the compiler from hoisting them.
    case Op::Fence: return diverged && structure_.loopAround(pc) != kNoPc;
    default: return has(instr.op, kHandshake) || (has(instr.op, kAcrossWarps) && diverged);
  }
}

unsigned Uniformity::derive(Pc pc) const {
  const Instr& instr = program_.code[pc];
  unsigned operands = 0;
  for (const Value arg : instr.args) operands |= of(arg);
  if (isArithmetic(instr.op)) return dropsLane(instr) ? operands & ~kLane : operands;
  switch (instr.op) {
    case Op::Builtin:
      switch (instr.as<Builtin>()) {
        case Builtin::ThreadIdx: return instr.index != 0 && wholeWarpRows_ ? kWarp : kThread;
        case Builtin::BlockDim:
        case Builtin::BlockSize: return 0;
        case Builtin::BlockIdx: return kLaunch | kBlock;
        case Builtin::GridDim:
        case Builtin::DynamicBytes: return kLaunch;
        default: return kThread;
      }
    case Op::Param: return kLaunch;
    case Op::Cluster: return instr.as<ClusterQuery>() == ClusterQuery::Extent ? kLaunch : kLaunch | kBlock;
    case Op::Unknown:
      if (instr.as<UnknownKind>() == UnknownKind::Lost) return operands | kAnything;
      return operands | kLaunch | (isFunctionOfOperands(instr) ? 0 : kThread);
    case Op::View: return operands;
    case Op::Load: return operands | deriveLoad(instr);
    case Op::Atomic: return kAnything | kPolling;
    case Op::Barrier: return kLaunch | kBlock | control_[pc] | (operands & kPolling);
    default: return isBroadcast(instr) ? (operands & ~kLane) | kWarp | control_[pc] : operands | kAnything;
  }
}

/// What a loaded value may vary with. Shared loads are never uniform, since a racing write may intervene.
unsigned Uniformity::deriveLoad(const Instr& load) const {
  const Site& site = program_.sites[load.site];
  const unsigned polling = site.isVolatile || site.uncached ? kThread | kPolling : 0;
  const PointsTo::Targets& targets = pointsTo_.of(load.args[0]);
  if (targets.test(PointsTo::kSharedWindow) || pointsTo_.anyShared(targets) || pointsTo_.anyLocal(targets))
    return kAnything | polling;
  const bool mayChange = targets.empty() || (pointsTo_.touchesGlobal(load) && mayBeOverwritten(load));
  return kLaunch | polling | (mayChange ? kThread : 0);
}

/// Whether any global write may alias `load`. Other blocks run concurrently, and parameters may alias.
bool Uniformity::mayBeOverwritten(const Instr& load) const {
  const PointsTo::Targets read = pointsTo_.buffers(load.args[0]);
  return llvm::any_of(globalWrites_, [&](const Instr* write) {
    return typesMayAlias(load, *write) || read.intersects(pointsTo_.buffers(write->args[0]));
  });
}

/// Whether the lanes of each warp hold 32 consecutive numbers, from a multiple of 32 on.
bool Uniformity::isThreadIndex(Value value) const {
  if (ranges_[value].definitions != 1 || !ranges_[value].dominated) return false;
  const Instr& source = program_.code[ranges_[value].first];
  if (source.op == Op::Convert)
    return !isFloat(source.type) && source.type != Type::Bool && isThreadIndex(source.args[0]);
  if (source.op != Op::Builtin) return false;
  return source.as<Builtin>() == Builtin::ThreadRank ||
         (source.as<Builtin>() == Builtin::ThreadIdx && source.index == 0 && wholeWarpRows_);
}

/// Whether the result depends only on the warp part of a thread index.
bool Uniformity::dropsLane(const Instr& instr) const {
  if (instr.args.size() != 2 || sizeOf(instr.type) < 4) return false;
  const bool indexFirst = isThreadIndex(instr.args[0]);
  const std::optional<std::int64_t> constant = program_.constantOf(instr.args[indexFirst ? 1 : 0]);
  if (!constant || !(indexFirst || isThreadIndex(instr.args[1]))) return false;
  const auto startsWarp = [](std::uint64_t index) { return index % kWarpSize == 0; };
  const auto bound = static_cast<std::uint64_t>(*constant);
  switch (instr.op) {
    case Op::Shr: return indexFirst && *constant >= std::countr_zero(kWarpSize);
    case Op::Div: return indexFirst && startsWarp(bound);
    case Op::And: return startsWarp(bound);
    case Op::Lt: return startsWarp(indexFirst ? bound : bound + 1);
    case Op::Le: return startsWarp(indexFirst ? bound + 1 : bound);
    default: return false;
  }
}

/// Whether a shuffle or vote gives all lanes of a warp the same result.
bool Uniformity::isBroadcast(const Instr& exchange) const {
  if (!isExchange(exchange.op) || !hasConverged(exchange) ||
      static_cast<std::uint32_t>(program_.constantOf(exchange.args[0]).value_or(0)) != UINT32_MAX)
    return false;
  if (exchange.op != Op::Shuffle) return exchange.op == Op::Ballot || exchange.op == Op::WarpReduce;
  return exchange.as<ShuffleKind>() == ShuffleKind::Index && (of(exchange.args[2]) & kLane) == 0 &&
         program_.constantOf(exchange.args[3]) == kWarpSize;
}

}  // namespace smemlint::ir
