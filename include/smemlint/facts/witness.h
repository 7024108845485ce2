#pragma once

#include <array>
#include <map>

#include "smemlint/facts/facts.h"

namespace smemlint::facts {

/// The events that led to a hazard. In `parts`, 0 is the thread of Hazard::first, 1 that of `second`.
struct HazardTrace {
  /// A thread's iteration count in one enclosing loop.
  struct Iteration {
    ir::SiteId loop = 0;
    std::uint32_t count = 0;
    bool exact = true;  ///< False if the simulation skipped earlier iterations.
  };

  /// A synchronisation, an exit, or an access of the hazard.
  struct Step {
    ir::Op op = ir::Op::Exit;
    std::array<bool, 2> parts{};
    Event event;  ///< `object` is set for accesses and mbarriers.
  };

  struct ThreadAccess {
    std::uint32_t thread = 0;
    std::int64_t offset = 0;
    std::uint32_t bytes = 0;
  };

  /// One thread's side of the hazard.
  struct HazardThread {
    std::optional<std::size_t> step;
    std::vector<Iteration> iterations;  ///< The enclosing loops, outermost first.
    std::vector<ThreadAccess> touches;  ///< The accesses of all threads that ran the instruction together.
  };

  /// Threads of one block that were stopped at one site when the hazard occurred.
  struct StoppedGroup {
    Step step;
    std::vector<std::uint32_t> threads;
    std::vector<std::size_t> signallers;  ///< The groups that arrived at this group's mbarrier.
  };

  std::vector<Step> steps;  ///< The events up to the first sync after the hazard.
  std::array<HazardThread, 2> parts;
  std::vector<StoppedGroup> stoppedGroups;
  std::optional<std::uint32_t> stage;  ///< The pipeline stage of the accessed buffer.
};

/// The launch and data that trigger a hazard, with simulated addresses.
struct LaunchInputs {
  struct MemoryValue {
    ir::Type type = ir::Type::I32;
    std::int64_t bits = 0;
  };

  /// A byte range within an object.
  struct Extent {
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };

  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  std::uint64_t dynamicBytes = 0;
  bool cooperative = false;
  std::vector<std::int64_t> arguments;  ///< One value per parameter.
  /// Global memory values that affect branches or addresses, by address.
  std::map<std::int64_t, MemoryValue> data;
  std::map<std::int64_t, Extent> extents;  ///< The accessed range of each global object.
};

/// The run that showed a hazard. Each query replays the run.
class Witness {
 public:
  virtual ~Witness() = default;

  [[nodiscard]] virtual const HazardTrace& hazardTrace() const = 0;
  /// The inputs that reproduce the hazard, given the kernel's parameter types.
  [[nodiscard]] virtual LaunchInputs stimulus(const std::vector<ir::Type>& types) const = 0;
};

}  // namespace smemlint::facts
