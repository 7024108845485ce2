#pragma once

#include <map>
#include <string>
#include <vector>

namespace smemlint::frontend {

/// A kernel that passes one of these, with its calls inlined, is refused.
struct Limits {
  unsigned callDepth = 200;
  unsigned instructions = 3'000'000;
};

/// How to parse one file.
struct Options {
  std::string file;       ///< Absolute.
  std::string directory;  ///< Relative paths in `flags` start here.
  /// In Clang's spelling, and only what shapes the parse: -I, -isystem, -D, -U, -include, -std, -fgpu-rdc.
  std::vector<std::string> flags;
  std::string arch = "sm_90";  ///< With its suffix, as in sm_90a.
  std::string gpu;             ///< Whose limits hold; empty for those of `arch`.
  std::string cudaPath;        ///< Empty: the machine's toolkit, else the headers that come with smemlint.
  std::map<std::string, std::string> overlays;  ///< Text to read in place of the file at an absolute path.
  std::string cacheFolder;                      ///< For precompiled headers; empty for none.
  std::vector<std::string>
      instances;  ///< Kernel templates with their arguments, to instantiate if the file has them.
  Limits limits;
  bool forHost = false;  ///< Reads the file as the host's compiler does, with no `__CUDA_ARCH__`.

  [[nodiscard]] const std::string& target() const { return gpu.empty() ? arch : gpu; }
};

}  // namespace smemlint::frontend
