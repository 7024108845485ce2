#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "smemlint/model/toolchain.h"

namespace smemlint {
class FileDependencies;
}

namespace smemlint {

/// A kernel that passes one of these, with its calls inlined, is refused.
struct LoweringLimits {
  unsigned callDepth = 200;
  unsigned instructions = 3'000'000;
};

/// From this offset on, the text that is parsed stands at that place in its file.
struct TextOrigin {
  unsigned offset = 0;
  unsigned line = 0;
  unsigned column = 0;
};

/// How to parse one file.
struct ParseOptions {
  std::string file;       ///< Absolute.
  std::string directory;  ///< Relative paths in `flags` start here.
  /// In Clang's spelling, and only what shapes the parse: -I, -isystem, -D, -U, -include, -std and a few -f.
  std::vector<std::string> flags;
  std::string arch = "sm_90";  ///< With its suffix, as in sm_90a.
  std::string gpu;             ///< Whose limits hold; empty for those of `arch`.
  std::string cudaPath;        ///< Empty: the machine's toolkit, else the headers that come with smemlint.
  Toolchain toolchain;
  std::map<std::string, std::string> overlays;  ///< Text to read in place of the file at an absolute path.
  std::string cacheFolder;                      ///< Empty for none.
  std::vector<std::string>
      instances;  ///< Kernel templates with their arguments, to instantiate if the file has them.
  /// The headers that are checked through this file. Canonical.
  std::set<std::string> headers;
  bool embedded = false;  ///< The file's overlay is one of the programs in its strings.
  std::vector<TextOrigin>
      origins;  ///< Of that program, by offset; none if it stands where the overlay has it.
  FileDependencies* dependencies =
      nullptr;  ///< If there is one, it gets all that the parse asks of the disk.
  LoweringLimits limits;
  bool forHost = false;  ///< Reads the file as the host's compiler does, with no `__CUDA_ARCH__`.

  [[nodiscard]] const std::string& target() const { return gpu.empty() ? arch : gpu; }
};

}  // namespace smemlint
