#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/plan.h"

namespace smemlint::explore {

/// Finds the loads whose value other data than a run's might put to another use.
class DataSteering {
 public:
  /// `plan` must keep the kernel's results.
  explicit DataSteering(const exec::ExecutionPlan& plan);

  /// False if the kernel compares no data, or only reduces and stores what `load` gets, whatever the data.
  [[nodiscard]] bool affects(ir::SiteId load) const;

 private:
  [[nodiscard]] bool hasDataOperand(const ir::Instr& instr) const;
  [[nodiscard]] bool isUnderDataBranch(ir::Pc pc) const;
  [[nodiscard]] bool isSteered(ir::Pc pc) const;

  const exec::ExecutionPlan& plan_;
  llvm::DenseSet<ir::Value> data_;  ///< The values that depend on a loaded one.
  bool comparesData_ = false;
};

}  // namespace smemlint::explore
