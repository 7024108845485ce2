#include "smemlint/ir/points_to.h"

#include <llvm/ADT/STLExtras.h>

#include <cstring>

namespace smemlint::ir {

PointsTo::PointsTo(const Program& program)
    : program_(program), firstVariable_(1 + program.shared.size()), values_(program.values.size()) {
  for (const auto [value, info] : llvm::enumerate(program.values)) {
    if (info.constant && info.type == Type::Ptr) addConstant(values_[value], info.bits);
  }
  for (const auto [index, variable] : llvm::enumerate(program.variables)) {
    for (std::size_t offset = 0; offset + 8 <= variable.initial.size(); offset += 8) {
      std::int64_t bits = 0;
      std::memcpy(&bits, &variable.initial[offset], 8);
      addConstant(contents_[variableTarget(index)], bits);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instr& instr : program.code) changed |= propagate(instr);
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
    for (const unsigned target : of(instr.args[0])) changed |= contents_[target] |= of(instr.args.back());
  }
  if (instr.result == kNoValue || isComparison(instr.op) || instr.op == Op::Distance) return changed;
  const Type type = program_.typeOf(instr.result);
  if (isFloat(type) || sizeOf(type) < 4) return changed;

  Targets& targets = values_[instr.result];
  if (instr.op == Op::Load || instr.op == Op::Atomic) {
    for (const unsigned target : Targets(of(instr.args[0]))) {
      if (type == Type::Ptr && isGlobal(target)) changed |= targets.test_and_set(kElsewhere);
      // Pointers in global memory are followed only at their own type, or every loaded index would be one.
      if (const auto found = contents_.find(target);
          found != contents_.end() && (type == Type::Ptr || !isGlobal(target)))
        changed |= targets |= found->second;
    }
  } else if (instr.op == Op::Param || instr.op == Op::Unknown) {
    if (type == Type::Ptr) changed |= targets.test_and_set(kElsewhere);
  } else if (instr.op <= Op::View || instr.op == Op::Shuffle) {
    for (const Value arg : instr.args) {
      if (arg != instr.result) changed |= targets |= of(arg);
    }
  }
  return changed;
}

PointsTo::Targets PointsTo::reachableFrom(Value value) const {
  Targets reached = of(value);
  for (bool changed = true; changed;) {
    changed = false;
    for (const unsigned target : Targets(reached)) {
      if (const auto found = contents_.find(target); found != contents_.end() && !isGlobal(target))
        changed |= reached |= found->second;
    }
  }
  return reached;
}

bool PointsTo::anyShared(const Targets& targets) const {
  for (const unsigned target : targets) {
    if (target != kElsewhere) return isShared(target);
  }
  return false;
}

bool PointsTo::isGlobal(unsigned target) const {
  return target == kElsewhere ||
         (!isShared(target) && program_.variables[target - firstVariable_].kind == Variable::Kind::Global);
}

bool PointsTo::touchesShared(const Instr& instr) const {
  if (instr.op == Op::Opaque) {
    return instr.as<OpaqueKind>() >= OpaqueKind::Memory ||
           llvm::any_of(instr.args, [&](Value arg) { return anyShared(reachableFrom(arg)); });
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

llvm::SmallVector<std::uint32_t, 2> PointsTo::sharedObjects(Value value) const {
  llvm::SmallVector<std::uint32_t, 2> objects;
  for (const unsigned target : of(value)) {
    if (isShared(target)) objects.push_back(target - 1);
  }
  return objects;
}

llvm::SmallVector<std::uint32_t, 2> PointsTo::variables(Value value) const {
  llvm::SmallVector<std::uint32_t, 2> found;
  for (const unsigned target : of(value)) {
    if (target >= firstVariable_) found.push_back(target - firstVariable_);
  }
  return found;
}

}  // namespace smemlint::ir
