#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "run.h"

namespace smemlint::explore {

class ViewTracker;

/// Watches a run without changing it.
class Observer {
 public:
  using ByThread = llvm::function_ref<std::int64_t(Thread)>;

  virtual ~Observer() = default;

  /// The threads, in ascending order, run an access together. `second` gives its second operand.
  virtual void access(Pc pc, llvm::ArrayRef<Thread> threads, ByThread address, ByThread second) = 0;
  /// The run is over. `views` is null if the kernel has no dynamic buffer.
  virtual void finish(const ViewTracker* views) = 0;
};

}  // namespace smemlint::explore
