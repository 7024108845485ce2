#pragma once

#include <array>
#include <map>

#include "smemlint/facts/facts.h"

/// What only a second run of a hazard's scenario tells.
namespace smemlint::facts {

/// What led up to a hazard. Its two threads are the parts 0 and 1, for `first` and `second`.
struct Story {
  /// How often a thread had gone round one of the loops that it was in.
  struct Lap {
    ir::SiteId loop = 0;
    std::uint32_t count = 0;
    bool exact = true;  ///< The run skipped none of the iterations before.
  };

  /// A synchronisation, an exit, or an access of the hazard.
  struct Step {
    ir::Op op = ir::Op::Exit;
    std::array<bool, 2> parts{};
    Event event;  ///< It has an object for an access, and for an mbarrier.
  };

  struct Touch {
    std::uint32_t thread = 0;
    std::int64_t offset = 0;
    std::uint32_t bytes = 0;
  };

  /// One thread's share in the hazard.
  struct Part {
    std::optional<std::size_t> step;
    std::vector<Lap> laps;       ///< The outermost first.
    std::vector<Touch> touches;  ///< By all the threads that made the access together.
  };

  /// The threads of one block that had come to rest at one place when the hazard showed.
  struct Party {
    Step step;
    std::vector<std::uint32_t> threads;
    std::vector<std::size_t> signallers;  ///< The parties that have arrived at its mbarrier before.
  };

  std::vector<Step> steps;  ///< Up to the first synchronisation after the hazard.
  std::array<Part, 2> parts;
  std::vector<Party> parties;
  std::optional<std::uint32_t> stage;  ///< Of a ring of buffers that asynchronous copies fill in turn.
};

/// A launch that leads to a hazard. Addresses are those of the run.
struct Stimulus {
  struct Datum {
    ir::Type type = ir::Type::I32;
    std::int64_t bits = 0;
  };

  /// Offsets from the start of an object.
  struct Extent {
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };

  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  std::uint64_t dynamicBytes = 0;
  bool cooperative = false;
  std::vector<std::int64_t> arguments;     ///< By Program::params.
  std::map<std::int64_t, Datum> data;      ///< What it loads from outside the block, if that steers it.
  std::map<std::int64_t, Extent> extents;  ///< Of all its accesses there, by the address of their object.
};

/// The run that showed a hazard. Each answer costs another.
class Witness {
 public:
  virtual ~Witness() = default;

  [[nodiscard]] virtual const Story& story() const = 0;
  /// `types` are those of Program::params.
  [[nodiscard]] virtual Stimulus stimulus(const std::vector<ir::Type>& types) const = 0;
};

}  // namespace smemlint::facts
