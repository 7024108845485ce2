#include "smemlint/ir/spin_loops.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

/// Whether the result of an instruction decides if the loop around it goes on.
bool endsLoop(const Code& code, const Structure& structure, Pc test) {
  const Pc loop = structure.loopAround(test);
  if (loop == kNoPc || code[test].result == kNoValue) return false;
  llvm::DenseSet<Value> dependent{code[test].result};
  const auto isDependent = [&](Value value) { return dependent.contains(value); };
  for (bool changed = true; std::exchange(changed, false);) {
    Pc decidedUntil = loop;
    for (Pc pc = loop; pc < structure.end(loop); ++pc) {
      const bool uses = llvm::any_of(code[pc].args, isDependent);
      if (uses && code[pc].op == Op::If) {
        if (structure.reach(pc) <= loop) return true;
        decidedUntil = std::max(decidedUntil, structure.join(pc));
      }
      if ((uses || pc < decidedUntil) && code[pc].result != kNoValue)
        changed |= dependent.insert(code[pc].result).second;
    }
  }
  return false;
}

}  // namespace

bool waitInSpinLoops(Program& program) {
  Code& code = program.code;
  if (llvm::none_of(code, [](const Instr& instr) { return instr.op == Op::MbarrierTest; })) return false;
  const Structure structure(code);
  Code changed;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    if (instr.op != Op::MbarrierTest || !endsLoop(code, structure, pc)) {
      changed.push_back(instr);
      continue;
    }
    changed.push_back({.op = Op::MbarrierWait, .site = instr.site, .args = instr.args});
    changed.push_back({.op = Op::Copy,
                       .type = Type::Bool,
                       .result = instr.result,
                       .args = {program.constant(Type::Bool, 1)}});
  }
  std::swap(code, changed);
  return code.size() != changed.size();
}

}  // namespace smemlint::ir
