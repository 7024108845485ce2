#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

/// Clang's arguments for a device-side parse that sees what nvcc would.
struct CommandLine {
  std::vector<std::string> settings;  ///< All but the files to read, so they suit a precompiled header too.
  std::vector<std::string> inputs;    ///< The user's forced includes, and the file.
  std::vector<std::string> environment;  ///< The variables from which Clang takes more include folders.
  unsigned cudaVersion = 0;              ///< As CUDA_VERSION has it.
  std::string cudaFolder;
};

/// Fails if there are no CUDA headers.
llvm::Expected<CommandLine> clangCommandLine(const ParseOptions& options);

}  // namespace smemlint::parse
