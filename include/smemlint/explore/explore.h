#pragma once

#include <map>
#include <memory>
#include <optional>

#include "smemlint/facts/facts.h"
#include "smemlint/facts/proof.h"

namespace smemlint::explore {

class HostCache;
struct Source;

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
  /// The shapes in which the latest kernel ran, with the arguments that its host code fixes.
  [[nodiscard]] const std::vector<facts::LaunchCase>& launchCases() const { return launchCases_; }
  /// The races and divergent barriers that show in the latest kernel under the prover's inputs, all of them
  /// as guesses.
  [[nodiscard]] facts::KernelFacts replay(const ir::Kernel& kernel, const facts::Suspicion& suspicion) const;

 private:
  struct History {
    unsigned instantiations = 0;
    unsigned failedSearches = 0;
    bool neededValues = false;
  };

  Architecture target_;
  bool profiles_;
  std::unique_ptr<HostCache> hosts_;
  std::map<Location, History> templates_;
  std::vector<facts::LaunchCase> launchCases_;
  std::unique_ptr<std::map<Dim3, Source>> sources_;  ///< Of the latest kernel, if it is worth a replay.
};

}  // namespace smemlint::explore
