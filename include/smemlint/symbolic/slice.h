#pragma once

#include <map>

#include <llvm/ADT/ArrayRef.h>
#include "smemlint/ir/standalone_slice.h"
#include "smemlint/ir/structure.h"

namespace smemlint::symbolic {

using ir::Pc;

/// The part of a kernel that a proof is about, with what can be said of it without running it.
class Slice {
 public:
  /// A variable is a register whose value depends on the path taken; they are numbered densely.
  static constexpr std::uint32_t kNoVariable = UINT32_MAX;
  /// A variable of the prover's own: how many `__syncwarp` calls the thread has made since a block barrier.
  static constexpr std::uint32_t kWarpSyncs = 0;

  struct Variable {
    ir::Type type;
    Pc first;
    Pc last;
  };

  struct Loop {
    std::vector<std::uint32_t> carried;  ///< The variables that one iteration hands to the next.
    std::vector<std::uint32_t>
        scaled;                 ///< Those of them that it multiplies, divides or shifts by a constant.
    std::vector<Pc> exitTests;  ///< The comparisons that decide whether it goes on.
    bool hasBarrier = false;
    bool hasExchange = false;
    bool affectsRest = false;  ///< It changes a variable that outlives it, or jumps further than its own end.
  };

  explicit Slice(const ir::StandaloneSlice& slice);

  const Loop& loop(Pc start) const;
  [[nodiscard]] const Location& placeOf(Pc pc) const { return program.sites[code[pc].site].where; }
  [[nodiscard]] const ir::AccessTargets& targetsOf(const ir::Instr& access) const {
    return targets_[&access - code.data()];
  }
  /// Whether lanes that part on the way here can wait at nothing but `__syncwarp()`, whose calls all pair up.
  [[nodiscard]] bool onlyWarpSyncsFollow(Pc pc) const;

  const ir::Program& program;
  const ir::Code& code;
  ir::Structure structure;
  std::vector<Variable> variables;
  std::vector<std::uint32_t> variableOf;  ///< By value.

 private:
  void findTests(Pc start, Pc before, ir::Value condition, Loop& loop) const;

  llvm::ArrayRef<ir::AccessTargets> targets_;
  Pc afterOtherWaits_ = 0;
  mutable std::map<Pc, Loop> loops_;
};

}  // namespace smemlint::symbolic
