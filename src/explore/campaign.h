#pragma once

#include "hosts.h"
#include "trials.h"

namespace smemlint::explore {

/// Decides which scenarios to run for one kernel: a few ordinary and ragged ones for each launch, then
/// whatever reaches the rest of its code, then the other block shapes that a finding has to survive.
class Campaign {
 public:
  Campaign(const ir::Kernel& kernel, const Plan& plan, std::optional<Dim3> blockDim, Thrift thrift)
      : trials(kernel, plan, thrift), kernel_(kernel), plan_(plan), blockDim_(blockDim) {}

  void run(HostCache& hosts, const ir::Launchers& launchers);

  /// The shared accesses and barriers that no trial reached.
  [[nodiscard]] std::vector<Pc> unreached() const;

  struct Start {
    Source source;
    Scenario scenario;
    std::vector<Launch> launches;
  };
  [[nodiscard]] const std::vector<Start>& starts() const { return starts_; }

  Trials trials;

 private:
  void addLaunches(HostCache& hosts, llvm::ArrayRef<ir::Launchers::Lazy> programs);
  void add(Source source);
  void assumeShape(Source& source);
  void runProfiles();
  void reachTheRest();
  bool pursue(Goal goal);
  [[nodiscard]] std::vector<Goal> goals() const;
  [[nodiscard]] bool isTarget(Pc pc) const;
  [[nodiscard]] Coverage coverage(Pc branch) const;
  [[nodiscard]] bool hasOneSidedVote() const;
  void varyData();
  void tryOtherShapes();

  const ir::Kernel& kernel_;
  const Plan& plan_;
  std::optional<Dim3> blockDim_;
  std::vector<Start> starts_;
  std::vector<Dim3> shapes_;
  std::optional<Dim3> constantShape_;  ///< Of a launch that may turn out to be out of reach.
};

}  // namespace smemlint::explore
