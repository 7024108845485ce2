#pragma once

#include <memory>

#include "smemlint/facts/proof.h"
#include "smemlint/scenarios/trials.h"

namespace smemlint::scenarios {

/// A kernel, and all that is known of how it is started.
struct Subject {
  const ir::Kernel& kernel;
  const ir::Slicer& slicer;
  const ir::Launchers& launchers;
  HostCache& hosts;
  StatedLaunch stated;
  Watch watch = detect::watchBlock;
};

/// A source of launches, with a scenario in which it makes them.
struct Start {
  Source source;
  Scenario scenario;
  std::vector<Launch> launches;
};

/// The runs of one kernel.
struct Exploration {
  Exploration(const Subject& subject, std::unique_ptr<Plan> slice)
      : plan(std::move(slice)), trials(subject.kernel, subject.stated, *plan, subject.watch) {}

  /// Whether an instruction is one that the runs try to reach: a shared access, a barrier or a warp
  /// collective; or else an access to global memory.
  [[nodiscard]] bool isTarget(Pc pc) const {
    if (plan->followsGlobal()) return plan->roles[pc].contested;
    return !plan->objects[pc].empty() || plan->code[pc].op == ir::Op::Barrier ||
           has(plan->code[pc].op, ir::kNamesLanes);
  }
  [[nodiscard]] bool reached(Pc pc) const;
  [[nodiscard]] std::vector<Pc> unreached() const;

  std::unique_ptr<Plan> plan;
  Trials trials;
  std::vector<Start> starts;
  std::vector<Dim3> assumedShapes;  ///< Where no launch settles it: the likeliest first.
  ir::Ledger ledger;                ///< The launches that were left out.
};

std::unique_ptr<Plan> planOf(const Subject& subject, ir::Detail detail);

/// Runs a kernel in a few chosen scenarios. `plan` has its addresses; stored values are added if need be.
Exploration explore(const Subject& subject, std::unique_ptr<Plan> plan);

/// Runs several of its blocks side by side, for races on global memory. Nothing if it writes none.
std::optional<Exploration> exploreGrid(const Subject& subject);

/// Runs it under the prover's inputs, as far as its host code leaves them open.
Exploration replay(const Subject& subject, const Exploration& earlier, const facts::Suspicion& suspicion);

/// Repeats the first run that left out a part of a long loop, with all iterations. Nothing if none did.
std::optional<Exploration> runLoopsWhole(const Subject& subject, const Exploration& earlier);

/// Finds the launches, and runs nothing.
Exploration findStarts(const Subject& subject, std::unique_ptr<Plan> plan);

/// The limits on dynamic shared memory that host code asks for. Nothing if it may ask for any.
std::optional<std::set<std::uint64_t>> optIns(const Subject& subject, Trials& trials);

}  // namespace smemlint::scenarios
