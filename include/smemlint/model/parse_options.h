#pragma once

#include <set>

#include "smemlint/model/other_builds.h"
#include "smemlint/model/toolchain.h"

namespace smemlint {

class FileDependencies;

/// A kernel that exceeds a limit after inlining is refused.
struct LoweringLimits {
  unsigned callDepth = 200;
  unsigned instructions = 3'000'000;
};

/// Maps an offset in the parsed text to a line and column of its file.
struct TextOrigin {
  unsigned offset = 0;
  unsigned line = 0;
  unsigned column = 0;
};

/// Who has named the architectures.
enum class ArchSource : std::uint8_t { None, BuildFiles, User };

/// Another source of the repository, which may launch a kernel of the file or call one of its launchers.
struct OtherSource {
  std::string file;
  std::vector<std::string> flags;
  std::map<std::string, std::string> generated;
  Toolchain toolchain;
  std::set<std::string> names;  ///< The functions of the file that it uses.
};

struct ParseOptions {
  std::string file;       ///< An absolute path.
  std::string directory;  ///< Relative paths in `flags` start here.
  /// The Clang flags that affect parsing, such as -I, -D and -std.
  std::vector<std::string> flags;
  /// The part of `flags` that was worked out, in the user's words. Proofs rest on it.
  std::vector<std::string> inferredFlags;
  ArchSource archSource = ArchSource::None;
  std::vector<std::string> archsToCompare;  ///< The parse finds out which kernels differ for each of these.
  std::set<KernelKey> settledKernels;       ///< Kernels to leave out, since another parse stands for them.
  std::string arch = "sm_90";               ///< May have a suffix, as in sm_90a.
  std::string gpu;                          ///< The GPU whose limits apply; empty for those of `arch`.
  std::string cudaPath;                     ///< The toolkit's root; empty to search for one.
  Toolchain toolchain;
  std::map<std::string, std::string> overlays;   ///< Replacement file contents, by absolute path.
  std::map<std::string, std::string> generated;  ///< The headers that the build would generate, likewise.
  std::string cacheFolder;                       ///< Empty disables the cache.
  std::vector<std::string> instances;            ///< Kernel template instantiations to add.
  std::set<std::string> headers;  ///< Canonical paths of the headers checked through this file.
  std::vector<OtherSource> otherSources;
  std::set<std::string> usedTooWidely;  ///< Functions with users that `otherSources` leaves out.
  /// `overlays` replaces `file` by CUDA source taken from one of its string literals.
  bool embedded = false;
  std::vector<TextOrigin> origins;           ///< An embedded program's source map, if it needs one.
  FileDependencies* dependencies = nullptr;  ///< If set, records the parse's file accesses.
  LoweringLimits limits;
  bool freesMemory = false;  ///< Free the syntax tree, which takes time, since the process has more to parse.
  bool forHost = false;      ///< Parse as host code, without `__CUDA_ARCH__`.

  [[nodiscard]] const std::string& target() const { return gpu.empty() ? arch : gpu; }
};

}  // namespace smemlint
