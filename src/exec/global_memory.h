#pragma once

#include "world.h"

namespace smemlint::exec {

/// What the threads of a run write to global memory, if its plan follows that.
class GlobalMemory {
 public:
  using Sample = llvm::function_ref<Word()>;

  explicit GlobalMemory(State& state) : state_(state) {}

  /// One thread's part in the present instruction. Returns what it reads; `sample` makes up plain data.
  Word access(const ir::Instr& instr, const OuterAccess& access, Sample sample);

 private:
  [[nodiscard]] Word initialValue(const ir::Instr& instr, const OuterAccess& access, Sample sample) const;

  struct Stored {
    Word word;
    unsigned bytes = 0;
  };

  State& state_;
  llvm::DenseMap<std::int64_t, Stored> stored_;  ///< By address. A load of another size finds only data.
};

}  // namespace smemlint::exec
