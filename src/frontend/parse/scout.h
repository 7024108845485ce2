#pragma once

#include <string>
#include <vector>

#include "command_line.h"

namespace smemlint::frontend {

/// A large library of the system that a file includes, and that may come in any order with the others.
struct Library {
  std::string name;
  /// Those that the user has defined or undefined since the last one, with a "(" if they take arguments; and
  /// with a "#" those that were tested and not found.
  std::vector<std::string> macrosBefore;
};

/// In the order of their first #include. It preprocesses only the user's files, so the parse must confirm it.
std::vector<Library> scoutLibraries(const Options& options, const CommandLine& command);

}  // namespace smemlint::frontend
