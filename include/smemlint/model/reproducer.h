#pragma once

#include <string>
#include <vector>

namespace smemlint {

/// A program that triggers a finding on a GPU.
struct Reproducer {
  std::string refusal;  ///< Why no reproducer could be written.
  std::string source;
  std::vector<std::string> flags;  ///< Compiler flags, in Clang's spelling.
  std::string architecture;
  std::string tool;  ///< The compute-sanitizer tool that detects the bug, if any.
  std::string outcome;
  std::string program;  ///< The code that follows the #include.
};

}  // namespace smemlint
