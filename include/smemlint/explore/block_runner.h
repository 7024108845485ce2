#pragma once

#include "smemlint/detect/detect.h"
#include "smemlint/support/memo.h"

namespace smemlint::explore {

/// Runs the blocks of one kernel in front of the detectors. Instantiations of a template often have equal
/// slices, and then share their runs.
class BlockRunner {
 public:
  /// With no memo, every run is made anew.
  BlockRunner(const ir::Program& kernel, const ir::Slicer& slicer, Memo* memo)
      : kernel_(kernel), slicer_(slicer), memo_(memo) {}

  /// Gives what detect::watchBlock gives.
  detect::WatchedRun run(const exec::ExecutionPlan& plan, exec::RunInputs inputs, const exec::Launch& launch,
                         const exec::BlockOptions& options);

 private:
  /// Null unless an earlier kernel has had the same.
  const ir::StandaloneSlice* repeatedSlice(ir::Detail detail);

  const ir::Program& kernel_;
  const ir::Slicer& slicer_;
  Memo* memo_;
  std::map<ir::Detail, std::optional<ir::StandaloneSlice>> slices_;
};

}  // namespace smemlint::explore
