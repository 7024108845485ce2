#include "smemlint/ir/structure.h"

#include <utility>

#include "smemlint/support/assert.h"

namespace smemlint::ir {

ScopeTree::ScopeTree(const Code& code) : nodes_(code.size()) {
  llvm::DenseMap<std::uint32_t, Pc> openers;
  Pc scope = kNoPc;
  for (Pc pc = 0; pc < code.size(); ++pc) {
    const Instr& instr = code[pc];
    Node& node = nodes_[pc];
    node.parent = scope;
    if (scope != kNoPc) node.loop = code[scope].op == Op::Loop ? scope : nodes_[scope].loop;
    if (opensScope(instr.op)) {
      scope = openers[instr.index] = pc;
    } else if (instr.op == Op::Break) {
      node.middle = openers[instr.index];
      node.lastJump = std::exchange(nodes_[node.middle].lastJump, pc);
    } else if (instr.op == Op::Exit) {
      node.lastJump = std::exchange(lastExit_, pc);
    } else if (instr.op == Op::Else) {
      nodes_[scope].middle = pc;
    } else if (instr.op == Op::End) {
      Node& opener = nodes_[scope];
      opener.end = opener.join = pc;
      opener.middle = std::min(opener.middle, pc);
      opener.reach = scope;
      scope = opener.parent;
    }
  }
  SMEMLINT_ASSERT(scope == kNoPc);
  findJoins(code);
}

void ScopeTree::findJoins(const Code& code) {
  const auto size = static_cast<Pc>(code.size());
  for (Pc pc = 0; pc < size; ++pc) {
    if (code[pc].op != Op::Break && code[pc].op != Op::Exit) continue;
    const Pc left = code[pc].op == Op::Break ? target(pc) : kNoPc;
    Pc reach = kNoPc;
    for (Pc scope = parent(pc); scope != kNoPc; scope = parent(scope)) {
      if (code[scope].op == Op::Loop) reach = scope;
      if (scope == left) break;
    }
    // A loop's End jumps back to its start, so threads that break out reconverge after the End.
    const Pc landing = left == kNoPc ? size : end(left) + (code[left].op == Op::Loop ? 1 : 0);
    for (Pc scope = parent(pc); scope != left; scope = parent(scope)) {
      nodes_[scope].join = std::max(nodes_[scope].join, landing);
      if (reach < scope) nodes_[scope].reach = std::min(nodes_[scope].reach, reach);
    }
  }
}

Pc ScopeTree::armEnd(Pc pc) const {
  const Pc scope = parent(pc);
  if (scope == kNoPc) return static_cast<Pc>(nodes_.size());
  return pc < middle(scope) ? middle(scope) : end(scope);
}

std::vector<bool> ScopeTree::reaching(const Code& code, Pc goal) const {
  std::vector<bool> reaches(code.size() + 1);
  llvm::SmallVector<Pc> work{goal};
  const auto addJumpsTo = [&](Pc scope) {
    for (Pc jump = scope == kNoPc ? lastExit_ : nodes_[scope].lastJump; jump != kNoPc;
         jump = nodes_[jump].lastJump)
      work.push_back(jump);
  };
  while (!work.empty()) {
    // Walk backwards through straight-line code, and queue the other predecessors.
    for (Pc pc = work.pop_back_val(); !reaches[pc];) {
      reaches[pc] = true;
      if (pc == code.size())
        addJumpsTo(kNoPc);
      else if (code[pc].op == Op::Loop)
        work.push_back(end(pc));
      if (pc-- == 0) break;
      const Op op = code[pc].op;
      const Pc scope = parent(pc);
      if (op == Op::End) addJumpsTo(scope);
      if (op == Op::End && code[scope].op == Op::If)
        work.push_back(middle(scope) == pc ? scope : middle(scope));
      if (op == Op::Else) work.push_back(scope);
      if (op == Op::Else || op == Op::Break || op == Op::Exit || op == Op::Abort ||
          (op == Op::End && code[scope].op == Op::Loop))
        break;
    }
  }
  return reaches;
}

std::vector<LiveRange> liveRanges(const Code& code, const ScopeTree& structure, std::size_t valueCount) {
  std::vector<LiveRange> ranges(valueCount);
  for (Pc pc = 0; pc < code.size(); ++pc) {
    const auto mention = [&](Value value, bool defines) {
      LiveRange& range = ranges[value];
      if (range.first == kNoPc) {
        range.first = pc;
        range.dominated = defines;
      }
      range.last = pc;
      ++(defines ? range.definitions : range.uses);
    };
    for (const Value arg : code[pc].args) mention(arg, false);
    if (code[pc].result != kNoValue) mention(code[pc].result, true);
  }
  for (LiveRange& range : ranges) {
    if (range.definitions == 0) continue;
    range.dominated = range.dominated && range.last < structure.armEnd(range.first);
    for (Pc loop = structure.loopAround(range.last); loop != kNoPc; loop = structure.loopAround(loop)) {
      if (range.dominated && loop < range.first) break;
      range.last = structure.end(loop);
    }
    if (range.dominated) continue;
    for (Pc loop = structure.loopAround(range.first); loop != kNoPc; loop = structure.loopAround(loop))
      range.first = loop;
  }
  return ranges;
}

}  // namespace smemlint::ir
