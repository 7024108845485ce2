#pragma once

#include <set>
#include <string>

#include "command_line.h"

namespace smemlint::frontend {

/// The large libraries of the system that a file includes, and that may come in any order among themselves.
/// It preprocesses only the user's files, so the parse must confirm them.
std::set<std::string> scoutLibraries(const Options& options, const CommandLine& command);

}  // namespace smemlint::frontend
