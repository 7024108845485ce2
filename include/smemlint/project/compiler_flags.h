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
  std::string gpu;                 ///< The real GPU (-code), if newer than `arch`.
  std::string cudaPath;            ///< Empty if none is named.
  std::vector<std::string> responseFiles;
  Toolchain toolchain;

  bool operator==(const CompilerFlags&) const = default;

  [[nodiscard]] bool namesArch() const { return !arch.empty() || !toolchain.otherArchs.empty(); }

  /// Appends flags that take precedence.
  void append(const CompilerFlags& later);
};

/// Translates nvcc or Clang arguments. Only known flags pass, so none can load a plugin or write a file.
/// Throws an InputError for an unreadable response file.
CompilerFlags translateFlags(std::span<const std::string> arguments, const std::string& directory);

/// Adds NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN. The build's own architecture, if any, is still
/// the one analysed.
CompilerFlags withFlagsOfEnvironment(const CompilerFlags& build, const std::string& directory);

/// "sm_80" for sm_80, compute_80 or lto_80, with a suffix as in sm_90a; nothing for any other word.
std::optional<std::string> parseArch(std::string_view name);

/// Splits a command as a POSIX shell would, expanding nothing.
std::vector<std::string> splitCommand(std::string_view command);

/// The nvcc or Clang at the front of a command, after any launchers; empty for another compiler.
std::string_view cudaCompilerOf(std::span<const std::string> arguments);

}  // namespace smemlint::project
