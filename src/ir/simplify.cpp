#include "smemlint/ir/simplify.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

#include "smemlint/ir/builder.h"
#include "smemlint/ir/limits.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

struct PromotedField {
  Type type;
  Value value = kNoValue;
};

/// How a local variable is used: in slots at constant offsets, or through an address that is passed around.
struct VariableUsage {
  bool escapes = false;
  std::map<std::int64_t, PromotedField> slots;

  void access(std::int64_t offset, Type type) {
    const auto [slot, added] = slots.try_emplace(offset, PromotedField{type});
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

bool promoteVariables(Program& program) {
  llvm::DenseMap<std::uint32_t, VariableUsage> usages;
  const auto usageOf = [&](Value value) -> VariableUsage* {
    const Address address = program.addressIn(value);
    const bool local =
        address.space == Space::Variable && program.variables[address.object].kind == Variable::Kind::Local;
    return local ? &usages[address.object] : nullptr;
  };
  for (const Instr& instr : program.code) {
    for (const auto [position, arg] : llvm::enumerate(instr.args)) {
      VariableUsage* usage = usageOf(arg);
      if (usage == nullptr) continue;
      if (position == 0 && isLoadOrStore(instr))
        usage->access(program.addressIn(arg).offset, instr.type);
      else
        usage->escapes = true;
    }
  }

  bool changed = false;
  for (Instr& instr : program.code) {
    VariableUsage* usage = isLoadOrStore(instr) ? usageOf(instr.args[0]) : nullptr;
    if (usage == nullptr || usage->escapes) continue;
    PromotedField& slot = usage->slots.at(program.addressIn(instr.args[0]).offset);
    if (slot.value == kNoValue) slot.value = program.newRegister(slot.type);
    const Op op = slot.type == instr.type ? Op::Copy : Op::Bitcast;
    instr = instr.op == Op::Load
                ? Instr{.op = op, .type = instr.type, .result = instr.result, .args = {slot.value}}
                : Instr{.op = op, .type = slot.type, .result = slot.value, .args = {instr.args[1]}};
    changed = true;
  }
  return changed;
}

bool hasNoEffect(const Program& program, const Instr& instr) {
  if (instr.op == Op::Load) return program.addressIn(instr.args[0]).space == Space::Variable;
  return isPure(instr.op);
}

/// Forwards constants, and copies whose source keeps its value for as long as the copy is needed.
class CopyPropagator {
 public:
  explicit CopyPropagator(Program& program)
      : program_(program),
        ranges_(liveRanges(program.code, ScopeTree(program.code), program.values.size())),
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
      if (const Value folded = fold(program_, instr))
        instr = {.op = Op::Copy, .type = program_.typeOf(folded), .result = instr.result, .args = {folded}};
      if (instr.op == Op::Copy && canForward(instr, pc)) replacements_[instr.result] = instr.args[0];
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

/// Copies code without dead branch arms, unreachable instructions and empty or needless scopes.
class DeadCodePruner {
 public:
  explicit DeadCodePruner(Program& program) : program_(program), code_(program.code), structure_(code_) {}

  Code run() {
    copy(0, static_cast<Pc>(code_.size()));
    std::erase_if(out_, [&](const Instr& instr) {
      return (instr.op == Op::Block || instr.op == Op::End) && needless_.contains(instr.index);
    });
    return std::move(out_);
  }

 private:
  /// Returns whether control can pass the end of the range.
  bool copy(Pc first, Pc last) {
    for (Pc pc = first; pc < last; ++pc) {
      const Op op = code_[pc].op;
      if (opensScope(op)) {
        if (!(op == Op::If ? copyBranch(pc) : copyScope(pc))) return false;
        pc = structure_.end(pc);
        continue;
      }
      if (op == Op::Break) ++breaks_[code_[pc].index];
      out_.push_back(std::move(code_[pc]));
      if (op == Op::Break || op == Op::Exit || op == Op::Abort) return false;
    }
    return true;
  }

  bool copyBranch(Pc branch) {
    const Pc middle = structure_.middle(branch);
    const Pc end = structure_.end(branch);
    if (const auto known = program_.constantOf(code_[branch].args[0]))
      return *known != 0 ? copy(branch + 1, middle) : copy(middle + 1, end);

    const std::size_t start = out_.size();
    out_.push_back(code_[branch]);
    bool passes = copy(branch + 1, middle);
    out_.push_back({.op = Op::Else, .index = code_[branch].index});
    const std::size_t elseStart = out_.size();
    passes |= copy(middle + 1, end);
    if (out_.size() == elseStart) out_.pop_back();
    if (out_.size() == start + 1)
      out_.pop_back();
    else
      out_.push_back(code_[end]);
    return passes;
  }

  bool copyScope(Pc scope) {
    const std::uint32_t index = code_[scope].index;
    const std::size_t start = out_.size();
    out_.push_back(code_[scope]);
    bool passes = copy(scope + 1, structure_.end(scope));
    // A loop whose end is never reached, such as `do { } while (0)`, is a block.
    if (!passes) out_[start].op = Op::Block;
    const bool isLoop = out_[start].op == Op::Loop;
    if (!isLoop && out_.back().op == Op::Break && out_.back().index == index) {
      out_.pop_back();
      --breaks_[index];
      passes = true;
    }
    out_.push_back(code_[structure_.end(scope)]);
    if (breaks_[index] != 0) return true;
    if (!isLoop) needless_.insert(index);
    return passes && !isLoop;
  }

  Program& program_;
  Code& code_;
  ScopeTree structure_;
  Code out_;
  llvm::DenseMap<std::uint32_t, unsigned> breaks_;
  llvm::DenseSet<std::uint32_t> needless_;
};

/// Rewrites `t = a + b; x = t` as `x = a + b`.
void mergeCopies(Program& program) {
  Code& code = program.code;
  const auto ranges = liveRanges(code, ScopeTree(code), program.values.size());
  Code merged;
  for (Instr& instr : code) {
    const bool mergeable = instr.op == Op::Copy && !merged.empty() && merged.back().result == instr.args[0] &&
                           isArithmetic(merged.back().op) && ranges[instr.args[0]].uses == 1 &&
                           ranges[instr.args[0]].definitions == 1;
    if (mergeable)
      merged.back().result = instr.result;
    else
      merged.push_back(std::move(instr));
  }
  code = std::move(merged);
}

/// A plain load that only seeds a compare-and-swap loop is validated by the swap, so it counts as atomic.
void markCompareAndSwapSeeds(Program& program) {
  Code& code = program.code;
  std::optional<ScopeTree> structure;
  for (Pc pc = 0; pc < code.size(); ++pc) {
    const Instr& swap = code[pc];
    if (swap.op != Op::Atomic || swap.as<AtomicKind>() != AtomicKind::Cas) continue;
    if (!structure) structure.emplace(code);
    if (structure->loopAround(pc) == kNoPc) continue;
    // The swap's expected value, and the registers that it was copied from.
    llvm::DenseSet<Value> expected{swap.args[1]};
    for (Instr& earlier : llvm::reverse(llvm::MutableArrayRef(code).take_front(pc))) {
      if (!expected.contains(earlier.result)) continue;
      if (earlier.op == Op::Copy || earlier.op == Op::Bitcast || earlier.op == Op::Convert)
        expected.insert(earlier.args[0]);
      if (earlier.op != Op::Load || earlier.args[0] != swap.args[0] ||
          program.sites[earlier.site].frame != program.sites[swap.site].frame)
        continue;
      earlier.op = Op::Atomic;
      earlier.mode = mode(AtomicKind::Load);
    }
  }
}

/// Removes unused values. Constants are renumbered by first use, so dead code cannot affect the numbering.
void dropUnusedValues(Program& program) {
  const std::vector<ValueInfo> old = std::exchange(program.values, {ValueInfo()});
  program.constants.shrink_and_clear();
  std::vector<Value> numbers(old.size(), kNoValue);
  const auto forEachMention = [&](auto visit) {
    for (Instr& instr : program.code) {
      std::ranges::for_each(instr.args, visit);
      visit(instr.result);
    }
  };
  forEachMention([&](Value value) { numbers[value] = value; });
  for (Value& number : numbers) {
    if (number != kNoValue && !old[number].constant) number = program.newRegister(old[number].type);
  }
  forEachMention([&](Value& value) {
    value = old[value].constant ? program.constant(old[value].type, old[value].bits) : numbers[value];
  });
}

}  // namespace

void simplify(Program& program) {
  for (unsigned round = 0; round < limits::kSimplifierRounds; ++round) {
    const std::size_t size = program.code.size();
    program.code = DeadCodePruner(program).run();
    const std::size_t pruned = program.code.size();
    const bool promoted = promoteVariables(program);
    CopyPropagator(program).run();
    removeUnused(program);
    if (!promoted && pruned == size && program.code.size() == size) break;
  }
  mergeCopies(program);
  markCompareAndSwapSeeds(program);
  dropUnusedValues(program);
}

}  // namespace smemlint::ir
