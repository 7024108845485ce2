#include <llvm/ADT/DenseSet.h>

#include "passes.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

/// Copies code without the arms that constants rule out, what follows a jump, and scopes that do nothing.
class Pruner {
 public:
  explicit Pruner(Program& program) : program_(program), code_(program.code), structure_(code_) {}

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
  Structure structure_;
  Code out_;
  llvm::DenseMap<std::uint32_t, unsigned> breaks_;
  llvm::DenseSet<std::uint32_t> needless_;
};

}  // namespace

bool pruneControl(Program& program) {
  const std::size_t size = program.code.size();
  program.code = Pruner(program).run();
  return program.code.size() != size;
}

}  // namespace smemlint::ir
