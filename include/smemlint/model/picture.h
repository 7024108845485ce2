#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

namespace smemlint {

/// The contents of a diagram of how a hazard happens, independent of the output format.
struct HazardDiagram {
  struct Lane {
    std::string name;
    std::string detail;  ///< The thread's warp, or the threads that behave alike.
  };

  /// One column of the time line.
  struct Step {
    enum class Kind : std::uint8_t { Access, Barrier, Signal, Branch, Stuck, Exit, Omission };

    Kind kind = Kind::Access;
    std::vector<std::uint32_t> lanes;
    Location where;
    std::string text;
    std::string when;
    bool culprit = false;
  };

  struct Cell {
    enum class State : std::uint8_t { Idle, Touched, Clash, Witness };

    std::uint32_t span = 1;  ///< The width, in units of the narrowest cell.
    std::string index;
    std::string threads;
    State state = State::Idle;
    bool outside = false;  ///< The cell lies outside the array.
  };

  /// Part of an array, as one access sees it. All rows cover the same bytes.
  struct Row {
    std::string title;
    std::vector<Cell> cells;
  };

  /// A group of deadlocked threads.
  struct Wait {
    std::string who;
    std::string place;
    std::string barrier;  ///< Empty if the threads have exited.
    std::string lack;
    std::vector<std::uint32_t> on;  ///< Indices of the waits that block this group.
  };

  std::vector<Lane> lanes;
  std::vector<Step> steps;
  std::string fault;  ///< The caption that spans the steps marked `culprit`.
  std::string rowsCaption;
  std::vector<Row> rows;
  std::vector<Wait> waits;
};

}  // namespace smemlint
