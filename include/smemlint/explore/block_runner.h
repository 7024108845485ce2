#pragma once

#include "smemlint/detect/detect.h"
#include "smemlint/support/memo.h"

namespace smemlint::explore {

/// Simulates a kernel's blocks to detect hazards. Template instantiations with equal slices share results.
class BlockRunner {
 public:
  BlockRunner(const ir::Program& kernel, const ir::Slicer& slicer, Memo* memo)
      : kernel_(kernel), slicer_(slicer), memo_(memo) {}

  detect::ObservedRun run(const exec::ExecutionPlan& plan, exec::RunInputs inputs, const exec::Launch& launch,
                          const exec::RunOptions& options);
  /// Where the solver's answers are kept.
  Memo& answers() { return memo_ != nullptr ? *memo_ : ownAnswers_; }

 private:
  /// The kernel's slice if an earlier kernel had an equal slice, else null.
  const ir::StandaloneSlice* repeatedSlice(ir::SliceContents detail);

  const ir::Program& kernel_;
  const ir::Slicer& slicer_;
  Memo* memo_;
  Memo ownAnswers_;
  std::map<ir::SliceContents, std::optional<ir::StandaloneSlice>> slices_;
};

}  // namespace smemlint::explore
