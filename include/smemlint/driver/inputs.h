#pragma once

#include <span>
#include <string>
#include <vector>

namespace smemlint::driver {

struct Input {
  std::string file;     ///< Absolute. A link keeps its name, since its includes start at its own folder.
  std::string failure;  ///< Why it cannot be analysed.
};

/// The files that the paths name, each once, in order of name. Directories are searched for .cu and .cuh
/// files.
std::vector<Input> expandPaths(std::span<const std::string> paths, const std::string& directory);

}  // namespace smemlint::driver
