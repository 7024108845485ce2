#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smemlint {

struct ProgramOutcome {
  bool succeeded = false;
  std::string output;
  std::string complaint;  ///< The last line of stderr, or why the program could not start.
};

/// Runs a program from the PATH to its end, with no shell.
ProgramOutcome runProgram(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace smemlint
