#include <algorithm>

#include "passes.h"
#include "smemlint/ir/builder.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

bool hasNoEffect(const Program& program, const Instr& instr) {
  if (instr.op == Op::Load) return program.addressIn(instr.args[0]).space == Space::Variable;
  return isPure(instr.op);
}

/// Forwards constants, and copies whose source keeps its value for as long as the copy is needed.
class Forwarder {
 public:
  explicit Forwarder(Program& program)
      : program_(program),
        ranges_(liveRanges(program.code, Structure(program.code), program.values.size())),
        replacements_(program.values.size()) {
    for (Pc pc = 0; pc < program.code.size(); ++pc) {
      const Value result = program.code[pc].result;
      if (result != kNoValue && !(ranges_[result].definitions == 1 && ranges_[result].dominated))
        assignments_[result].push_back(pc);
    }
  }

  void run() {
    for (Pc pc = 0; pc < program_.code.size(); ++pc) {
      Instr& instr = program_.code[pc];
      for (Value& arg : instr.args) {
        if (arg < replacements_.size() && replacements_[arg] != kNoValue) arg = replacements_[arg];
      }
      if (instr.result == kNoValue) continue;
      if (const Value folded = fold(program_, instr)) {
        instr = {.op = Op::Copy, .type = program_.typeOf(folded), .result = instr.result, .args = {folded}};
      }
      if (instr.op == Op::Copy && canForward(instr, pc)) {
        replacements_[instr.result] = instr.args[0];
      }
    }
  }

 private:
  [[nodiscard]] bool canForward(const Instr& copy, Pc pc) const {
    const LiveRange& range = ranges_[copy.result];
    if (range.definitions != 1 || range.uses == 0) return false;
    if (program_.values[copy.args[0]].constant) return range.last > pc;
    if (!range.dominated) return false;
    const auto found = assignments_.find(copy.args[0]);
    if (found == assignments_.end()) return true;
    const auto next = std::ranges::upper_bound(found->second, pc);
    return next == found->second.end() || *next > range.last;
  }

  Program& program_;
  std::vector<LiveRange> ranges_;
  std::vector<Value> replacements_;
  llvm::DenseMap<Value, llvm::SmallVector<Pc, 2>> assignments_;
};

void removeUnused(Program& program) {
  Code& code = program.code;
  std::vector<std::uint32_t> uses(program.values.size());
  for (const Instr& instr : code) {
    for (const Value arg : instr.args) ++uses[arg];
  }
  auto kept = code.rbegin();
  for (auto instr = code.rbegin(); instr != code.rend(); ++instr) {
    if (instr->result != kNoValue && uses[instr->result] == 0 && hasNoEffect(program, *instr)) {
      for (const Value arg : instr->args) --uses[arg];
    } else {
      *kept++ = std::move(*instr);
    }
  }
  code.erase(code.begin(), kept.base());
}

}  // namespace

bool propagateValues(Program& program) {
  const std::size_t size = program.code.size();
  Forwarder(program).run();
  removeUnused(program);
  return program.code.size() != size;
}

}  // namespace smemlint::ir
