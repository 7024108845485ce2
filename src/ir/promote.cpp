#include <llvm/ADT/STLExtras.h>

#include <map>

#include "passes.h"

namespace smemlint::ir {
namespace {

struct Slot {
  Type type;
  Value value = kNoValue;
};

/// How a local variable is used: in slots at constant offsets, or through an address that is passed around.
struct Usage {
  bool escapes = false;
  std::map<std::int64_t, Slot> slots;

  void access(std::int64_t offset, Type type) {
    const auto [slot, added] = slots.try_emplace(offset, Slot{type});
    if (!added) {
      escapes |= sizeOf(slot->second.type) != sizeOf(type);
      return;
    }
    if (const auto next = std::next(slot); next != slots.end())
      escapes |= next->first < offset + sizeOf(type);
    if (slot != slots.begin())
      escapes |= std::prev(slot)->first + sizeOf(std::prev(slot)->second.type) > offset;
  }
};

bool isLoadOrStore(const Instr& instr) { return instr.op == Op::Load || instr.op == Op::Store; }

}  // namespace

bool promoteVariables(Program& program) {
  llvm::DenseMap<std::uint32_t, Usage> usages;
  const auto usageOf = [&](Value value) -> Usage* {
    const Address address = program.addressIn(value);
    const bool local =
        address.space == Space::Variable && program.variables[address.object].kind == Variable::Kind::Local;
    return local ? &usages[address.object] : nullptr;
  };
  for (const Instr& instr : program.code) {
    for (const auto [position, arg] : llvm::enumerate(instr.args)) {
      Usage* usage = usageOf(arg);
      if (usage == nullptr) continue;
      if (position == 0 && isLoadOrStore(instr))
        usage->access(program.addressIn(arg).offset, instr.type);
      else
        usage->escapes = true;
    }
  }

  bool changed = false;
  for (Instr& instr : program.code) {
    Usage* usage = isLoadOrStore(instr) ? usageOf(instr.args[0]) : nullptr;
    if (usage == nullptr || usage->escapes) continue;
    Slot& slot = usage->slots.at(program.addressIn(instr.args[0]).offset);
    if (slot.value == kNoValue) slot.value = program.newRegister(slot.type);
    const Op op = slot.type == instr.type ? Op::Copy : Op::Bitcast;
    instr = instr.op == Op::Load
                ? Instr{.op = op, .type = instr.type, .result = instr.result, .args = {slot.value}}
                : Instr{.op = op, .type = slot.type, .result = slot.value, .args = {instr.args[1]}};
    changed = true;
  }
  return changed;
}

}  // namespace smemlint::ir
