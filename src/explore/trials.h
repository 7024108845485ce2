#pragma once

#include <deque>

#include "machine/machine.h"
#include "smemlint/ir/unit.h"

namespace smemlint::explore {

/// Where a kernel's launches come from.
struct Source {
  const Plan* host = nullptr;  ///< Null if there is no launch in sight.
  std::optional<Dim3> shape;   ///< In place of the host's.
  bool shapeAssumed = false;
};

/// One run of the whole block.
struct Trial {
  Source source;
  Scenario scenario;
  Launch launch;
  Run run;
  Taint doubted = 0;  ///< The inputs for which no values were found that meet the preconditions.
  std::vector<Inputs::Input> inputs;
};

/// What a kernel's budgets are divided by.
struct Thrift {
  unsigned trials = 1;
  unsigned search = 1;
};

/// Runs one kernel under scenarios, repairing those that break a precondition, within a budget of steps.
class Trials {
 public:
  Trials(const ir::Kernel& kernel, const Plan& plan, Thrift thrift);

  /// The launches that a source makes in a scenario, which is repaired as far as the host code demands.
  std::vector<Launch> launches(const Source& source, Scenario& scenario);
  /// Null if the source makes no such launch, or if an earlier trial has shown all that this one would.
  const Trial* run(const Source& source, Scenario scenario);
  /// Looks for a scenario near a trial's in which a branch goes a given way, and runs it.
  const Trial* pursue(const Trial& near, Goal goal, Thread thread);
  [[nodiscard]] bool fits(const Source& source);
  /// Runs a trial again on a larger slice, and returns the digest of its results.
  std::uint64_t replay(const Trial& trial, const Plan& plan, ir::SiteId garbageSite, double garbage);
  /// Runs a trial again in front of an observer.
  void watch(const Trial& trial, Observer& observer);

  [[nodiscard]] bool exhausted() const { return trialWork_ > trialsBudget_; }
  [[nodiscard]] bool searchExhausted() const { return searchWork_ > searchBudget_; }
  [[nodiscard]] const std::deque<Trial>& all() const { return trials_; }

 private:
  struct HostRun {
    std::vector<Launch> launches;
    std::vector<Miss> misses;
  };

  HostRun runHost(const Source& source, const Scenario& scenario);
  HostRun repairHost(const Source& source, Scenario& scenario);
  std::optional<std::vector<Miss>> probe(const Source& source, const Scenario& scenario, Thread thread,
                                         Goal goal);
  [[nodiscard]] bool repeats(const Trial& earlier, const Scenario& scenario, const Launch& launch) const;

  const ir::Kernel& kernel_;
  const Plan& plan_;
  std::uint64_t trialsBudget_;
  std::uint64_t searchBudget_;
  unsigned haste_;
  Inputs inputs_;
  std::deque<Trial> trials_;
  std::uint64_t trialWork_ = 0;
  std::uint64_t searchWork_ = 0;
};

}  // namespace smemlint::explore
