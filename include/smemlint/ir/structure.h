#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// A position in code.
using Pc = std::uint32_t;
inline constexpr Pc kNoPc = UINT32_MAX;

/// How the scopes of some code nest. A scope is named by the position of its opener.
class ScopeTree {
 public:
  explicit ScopeTree(const Code& code);

  /// The innermost scope around an instruction, or kNoPc. An Else and an End lie inside their scope.
  [[nodiscard]] Pc parent(Pc pc) const { return nodes_[pc].parent; }
  [[nodiscard]] Pc loopAround(Pc pc) const { return nodes_[pc].loop; }
  [[nodiscard]] Pc end(Pc scope) const { return nodes_[scope].end; }
  /// The Else of an If, or its End if it has none.
  [[nodiscard]] Pc middle(Pc scope) const { return nodes_[scope].middle; }
  /// The scope that a Break leaves.
  [[nodiscard]] Pc target(Pc pc) const { return nodes_[pc].middle; }
  [[nodiscard]] bool contains(Pc scope, Pc pc) const { return scope < pc && pc <= end(scope); }
  /// The end of the block or branch arm around `pc`: an Else, an End, or the end of the code.
  [[nodiscard]] Pc armEnd(Pc pc) const;
  /// The reconvergence point of an If.
  [[nodiscard]] Pc join(Pc branch) const { return nodes_[branch].join; }
  /// Where the code that a branch controls starts: at the branch, or at the top of a loop that it can exit.
  [[nodiscard]] Pc reach(Pc branch) const { return nodes_[branch].reach; }
  /// Whether the branch decides if `pc` runs, or runs again.
  [[nodiscard]] bool controls(Pc branch, Pc pc) const {
    return nodes_[branch].reach < pc && pc < join(branch);
  }
  /// For each position, whether some path leads from it to `goal`, which may be the end of the code.
  [[nodiscard]] std::vector<bool> reaching(const Code& code, Pc goal) const;

 private:
  struct Node {
    Pc parent = kNoPc;
    Pc loop = kNoPc;
    Pc middle = kNoPc;
    Pc end = kNoPc;
    Pc join = kNoPc;
    Pc reach = kNoPc;
    Pc lastJump = kNoPc;  ///< Lists a scope's Breaks: in a scope, the last; in a Break, the one before.
  };

  void findJoins(const Code& code);

  std::vector<Node> nodes_;
  Pc lastExit_ = kNoPc;
};

/// The stretch of code in which a register may hold a value that is still needed.
struct LiveRange {
  Pc first = kNoPc;
  Pc last = 0;
  std::uint32_t definitions = 0;
  std::uint32_t uses = 0;
  bool dominated = true;  ///< The first definition dominates every use.
};

std::vector<LiveRange> liveRanges(const Code& code, const ScopeTree& structure, std::size_t valueCount);

}  // namespace smemlint::ir
