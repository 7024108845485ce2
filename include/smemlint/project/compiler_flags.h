#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/model/toolchain.h"

namespace smemlint::project {

/// The part of a compiler's command line that shapes the parse.
struct CompilerFlags {
  std::vector<std::string> flags;  ///< In Clang's spelling, with absolute paths.
  std::string arch;                ///< Empty if none is named.
  std::string gpu;       ///< The one that `arch` is compiled on for; empty if that is `arch` itself.
  std::string cudaPath;  ///< Empty if none is named.
  std::vector<std::string> responseFiles;  ///< That some of the flags were read from.
  Toolchain toolchain;

  bool operator==(const CompilerFlags&) const = default;

  /// Adds flags that come later, and so win.
  void append(const CompilerFlags& later);
};

/// Translates arguments for nvcc or Clang, with or without the compiler and its launcher in front. Only known
/// flags get through, so a command line cannot make us load a plugin or write a file. Relative paths start at
/// `directory`. Throws an InputError for a response file that cannot be read.
CompilerFlags translateFlags(std::span<const std::string> arguments, const std::string& directory);

/// Adds what nvcc takes from NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN. Their architectures join
/// the build's, but one that the build names stays the one that is analysed.
CompilerFlags withFlagsOfEnvironment(const CompilerFlags& build, const std::string& directory);

/// "sm_80" for sm_80, compute_80 or lto_80, with a suffix as in sm_90a; nothing for any other word.
std::optional<std::string> parseArch(std::string_view name);

/// Splits a command as a POSIX shell would, expanding nothing.
std::vector<std::string> splitCommand(std::string_view command);

/// The nvcc or Clang at the front of a command, after any launchers; empty for another compiler.
std::string_view cudaCompilerOf(std::span<const std::string> arguments);

}  // namespace smemlint::project
