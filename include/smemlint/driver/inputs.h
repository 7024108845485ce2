#pragma once

#include <span>
#include <string>
#include <vector>

namespace smemlint::driver {

struct Input {
  std::string file;     ///< Absolute. A link keeps its name, since its includes start at its own folder.
  std::string failure;  ///< Why it cannot be analysed.
};

/// By its name: `.cu`, or `.cu.cc` and `.cu.cpp` as Bazel projects have it.
bool isCudaSource(std::string_view file);

/// The files that the paths name, each once, in order of name. Directories are searched for CUDA sources and
/// .cuh files.
std::vector<Input> expandPaths(std::span<const std::string> paths, const std::string& directory);

}  // namespace smemlint::driver
