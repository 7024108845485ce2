#include "smemlint/ir/points_to.h"

namespace smemlint::ir {
namespace {

bool canHoldAddress(Type type) { return !isFloat(type) && sizeOf(type) >= 4; }

/// Whether the result may be derived from an address among the operands.
bool passesAddress(const Instr& instr) {
  if (instr.op == Op::Unknown)
    return instr.as<UnknownKind>() == UnknownKind::Function ||
           instr.as<UnknownKind>() == UnknownKind::Ordered;
  if (instr.op == Op::Owner || instr.op == Op::IsRemote) return false;
  return instr.op == Op::Shuffle || (isPure(instr.op) && !isExchange(instr.op));
}

llvm::SmallVector<std::uint32_t, 2> numbersIn(const PointsTo::Targets& targets, unsigned first,
                                              unsigned end) {
  llvm::SmallVector<std::uint32_t, 2> numbers;
  for (const unsigned target : targets) {
    if (first <= target && target < end) numbers.push_back(target - first);
  }
  return numbers;
}

}  // namespace

PointsTo::PointsTo(const Program& program)
    : program_(program),
      firstVariable_(kFirstShared + program.shared.size()),
      firstBuffer_(firstVariable_ + program.variables.size()),
      values_(program.values.size()) {
  for (const auto [value, info] : llvm::enumerate(program.values)) {
    if (!info.constant || info.type != Type::Ptr) continue;
    addConstant(values_[value], info.bits);
    if (values_[value].empty() && info.bits >> kSpaceShift == mode(Space::Shared))
      values_[value].set(kSharedWindow);
  }
  for (const auto [index, variable] : llvm::enumerate(program.variables)) {
    for (std::int64_t offset = 0; const auto bits = variable.initialAt(offset, Type::Ptr); offset += 8)
      addConstant(contents_[variableTarget(index)], *bits);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Instr& instr : program.code) changed |= propagate(instr);
  }
  // Addresses packed into a wgmma descriptor are not tracked, so assume dynamic shared memory.
  const auto dynamic = program.dynamicObject();
  for (const Instr& instr : program.code) {
    if (dynamic && instr.op == Op::MatrixRead && !anyShared(of(instr.args[0])))
      values_[instr.args[0]].set(sharedTarget(*dynamic));
  }
}

void PointsTo::addConstant(Targets& targets, std::int64_t bits) const {
  const Address address = decode(bits);
  if (address.space == Space::Shared && address.object < program_.shared.size())
    targets.set(sharedTarget(address.object));
  if (address.space == Space::Variable && address.object < program_.variables.size())
    targets.set(variableTarget(address.object));
}

bool PointsTo::propagate(const Instr& instr) {
  bool changed = false;
  if ((instr.op == Op::Store || instr.op == Op::Atomic) && instr.args.size() > 1 &&
      !of(instr.args.back()).empty()) {
    for (const unsigned target : of(instr.args[0])) {
      if (target != kSharedWindow && target < firstBuffer_)
        changed |= contents_[target] |= of(instr.args.back());
    }
  }
  if (instr.result == kNoValue || isComparison(instr.op) || instr.op == Op::Distance) return changed;
  const Type type = program_.typeOf(instr.result);
  if (!canHoldAddress(type)) return changed;

  Targets& targets = values_[instr.result];
  if (instr.op == Op::Load || instr.op == Op::Atomic) return propagateLoad(instr, targets) || changed;
  if (type == Type::Ptr && (instr.op == Op::Param || instr.op == Op::Unknown))
    changed |= targets.test_and_set(kElsewhere);
  if (type == Type::Ptr && instr.op == Op::Param) changed |= targets.test_and_set(firstBuffer_ + instr.index);
  if (!passesAddress(instr)) return changed;
  for (const Value arg : instr.args) {
    if (arg != instr.result) changed |= targets |= of(arg);
  }
  return changed;
}

bool PointsTo::propagateLoad(const Instr& load, Targets& targets) {
  const bool isPointer = program_.typeOf(load.result) == Type::Ptr;
  bool changed = false;
  for (const unsigned target : Targets(of(load.args[0]))) {
    // A pointer loaded from a buffer is treated as pointing into that buffer.
    if (isPointer && isGlobal(target))
      changed |= targets.test_and_set(target < firstBuffer_ ? kElsewhere : target);
    // From global memory, only Ptr loads yield pointers; otherwise every loaded index would.
    if (const auto found = contents_.find(target);
        found != contents_.end() && (isPointer || !isGlobal(target)))
      changed |= targets |= found->second;
  }
  return changed;
}

PointsTo::Targets PointsTo::heldBy(Value value) const {
  Targets held;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const unsigned target : of(value) | held) {
      if (const auto found = contents_.find(target); found != contents_.end() && target != kElsewhere)
        changed |= held |= found->second;
    }
  }
  return held;
}

bool PointsTo::splitsSharedAddress(const Instr& instr) const {
  if (instr.result == kNoValue || canHoldAddress(program_.typeOf(instr.result))) return false;
  if (instr.op == Op::Convert || instr.op == Op::Bitcast) return anyShared(of(instr.args[0]));
  return instr.op == Op::Load && anyShared(heldBy(instr.args[0]));
}

bool PointsTo::anyShared(const Targets& targets) const {
  for (const unsigned target : targets) {
    if (target >= kFirstShared) return isShared(target);
  }
  return false;
}

bool PointsTo::anyLocal(const Targets& targets) const {
  return llvm::any_of(variables(targets), [&](std::uint32_t variable) {
    return program_.variables[variable].kind == Variable::Kind::Local;
  });
}

bool PointsTo::isGlobal(unsigned target) const {
  return target == kElsewhere || target >= firstBuffer_ ||
         (target >= firstVariable_ &&
          program_.variables[target - firstVariable_].kind == Variable::Kind::Global);
}

bool PointsTo::touchesShared(const Instr& instr) const {
  if (instr.op == Op::Opaque) {
    return !needsPointer(instr.as<OpaqueKind>()) || llvm::any_of(instr.args, [&](Value arg) {
      return of(arg).test(kSharedWindow) || anyShared(reachableFrom(arg));
    });
  }
  return isAccess(instr.op) && anyShared(of(instr.args[0]));
}

bool PointsTo::touchesGlobal(const Instr& instr) const {
  if (!isAccess(instr.op)) return false;
  for (const unsigned target : of(instr.args[0])) {
    if (isGlobal(target)) return true;
  }
  return of(instr.args[0]).empty();
}

PointsTo::Targets PointsTo::buffers(Value value) const {
  Targets found;
  for (const unsigned target : of(value)) {
    if (target != kElsewhere && isGlobal(target)) found.set(target);
  }
  if (found.empty() && of(value).test(kElsewhere)) found.set(kElsewhere);
  return found;
}

PointsTo::Targets PointsTo::writtenBuffers() const {
  Targets written;
  for (const Instr& instr : program_.code) {
    if (writes(instr)) written |= buffers(instr.args[0]);
  }
  return written;
}

llvm::SmallVector<std::uint32_t, 2> PointsTo::sharedObjects(Value value) const {
  return numbersIn(of(value), kFirstShared, firstVariable_);
}

llvm::SmallVector<std::uint32_t, 2> PointsTo::variables(const Targets& targets) const {
  return numbersIn(targets, firstVariable_, firstBuffer_);
}

llvm::SmallVector<std::uint32_t, 2> PointsTo::parameters(Value value) const {
  return numbersIn(of(value), firstBuffer_, UINT32_MAX);
}

}  // namespace smemlint::ir
