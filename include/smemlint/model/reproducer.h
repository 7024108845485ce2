#pragma once

#include <string>
#include <vector>

namespace smemlint {

/// A program that leads a GPU to a finding, but for the paths, which depend on where it is written.
struct Reproducer {
  std::string refusal;             ///< Why there is none.
  std::string source;              ///< The file to include.
  std::vector<std::string> flags;  ///< As in ParseOptions.
  std::string architecture;
  std::string tool;     ///< Of compute-sanitizer; empty if none sees this kind of bug.
  std::string outcome;  ///< What to expect of a run.
  std::string program;  ///< What follows the inclusion.
};

}  // namespace smemlint
