#pragma once

#include <map>
#include <memory>
#include <optional>

#include "smemlint/facts/facts.h"

namespace smemlint::explore {

class HostCache;

/// Runs the kernels of one file in a few chosen scenarios, one block at a time.
class Explorer {
 public:
  /// A profile takes a second run of every scenario.
  Explorer(const Architecture& target, bool profiles);
  ~Explorer();
  Explorer(const Explorer&) = delete;
  Explorer& operator=(const Explorer&) = delete;

  /// `blockDim` is for launches that do not settle the block's shape.
  facts::KernelFacts explore(const ir::Kernel& kernel, const ir::Launchers& launchers,
                             std::optional<Dim3> blockDim);

 private:
  Architecture target_;
  bool profiles_;
  std::unique_ptr<HostCache> hosts_;
  std::map<Location, unsigned> instantiations_;
};

}  // namespace smemlint::explore
