#pragma once

#include "world.h"

namespace smemlint::exec {

class GlobalMemory {
 public:
  using Sample = llvm::function_ref<TaintedValue()>;

  explicit GlobalMemory(State& state) : state_(state) {}

  /// Runs one thread's access and returns the value read. `sample` supplies unwritten data.
  TaintedValue access(const Instr& instr, const NonSharedAccess& access, Sample sample);

 private:
  [[nodiscard]] TaintedValue initialValue(const Instr& instr, const NonSharedAccess& access,
                                          Sample sample) const;

  struct StoredWord {
    TaintedValue word;
    unsigned bytes = 0;
  };

  State& state_;
  llvm::DenseMap<std::int64_t, StoredWord> stored_;  ///< Keyed by address; loads must match the size.
};

}  // namespace smemlint::exec
