#pragma once

#include <llvm/Support/Error.h>

#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

/// Clang's arguments for a device-side parse that sees what nvcc would.
struct CommandLine {
  std::vector<std::string> settings;     ///< All arguments except `inputs`.
  std::vector<std::string> inputs;       ///< The user's forced includes, and the file.
  std::vector<std::string> environment;  ///< Values of CPATH and CPLUS_INCLUDE_PATH.
  unsigned cudaVersion = 0;              ///< Encoded like CUDA_VERSION.
  std::string cudaFolder;
};

/// Fails if there are no CUDA headers.
llvm::Expected<CommandLine> clangCommandLine(const ParseOptions& options);

/// The macros by which nvcc tells device code its architecture.
Macros macrosOfArch(llvm::StringRef arch);

}  // namespace smemlint::parse
