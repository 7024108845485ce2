#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

namespace smemlint {

/// A witness as words and numbers, ready to be drawn.
struct Picture {
  struct Lane {
    std::string name;
    std::string detail;  ///< Its warp, or the threads that do the same.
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

    std::uint32_t span = 1;  ///< In columns of the narrowest cell.
    std::string index;
    std::string threads;
    State state = State::Idle;
    bool outside = false;  ///< Of the array.
  };

  /// A stretch of an array, as one of the accesses sees it. All rows cover the same bytes.
  struct Row {
    std::string title;
    std::vector<Cell> cells;
  };

  /// Some threads at a standstill.
  struct Wait {
    std::string who;
    std::string place;
    std::string barrier;  ///< Empty if they have left the kernel.
    std::string lack;
    std::vector<std::uint32_t> on;  ///< The waits of those who would have to come.
  };

  std::vector<Lane> lanes;
  std::vector<Step> steps;
  std::string fault;  ///< What is wrong with the stretch from the first culprit to the last.
  std::string rowsCaption;
  std::vector<Row> rows;
  std::vector<Wait> waits;
};

}  // namespace smemlint
