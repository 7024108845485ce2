#pragma once

#include "world.h"

namespace smemlint::exec {

class GlobalMemory {
 public:
  using Sample = llvm::function_ref<Word()>;

  explicit GlobalMemory(State& state) : state_(state) {}

  /// Runs one thread's access and returns the value read. `sample` supplies unwritten data.
  Word access(const Instr& instr, const OuterAccess& access, Sample sample);

 private:
  [[nodiscard]] Word initialValue(const Instr& instr, const OuterAccess& access, Sample sample) const;

  struct Stored {
    Word word;
    unsigned bytes = 0;
  };

  State& state_;
  llvm::DenseMap<std::int64_t, Stored> stored_;  ///< Keyed by address; loads must match the size.
};

}  // namespace smemlint::exec
