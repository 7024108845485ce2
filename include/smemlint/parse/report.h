#pragma once

#include "smemlint/model/finding.h"
#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

struct ParseReport {
  std::vector<std::string> command;  ///< Clang's arguments, without precompiled headers.
  std::vector<LocatedMessage> errors;
  std::vector<LocatedMessage> missingHeaders;
  std::vector<LocatedMessage> notices;
  std::vector<std::string> includedFiles;
  std::map<std::string, std::uint64_t> digests;  ///< Content hash of each user file.
  std::vector<LocatedMessage> lostKernels;       ///< Kernels whose definition did not parse.
  /// Headers to check whose templates went unchecked, because no kernel uses any of their functions.
  std::vector<std::string> idleHeaders;
  OtherBuilds otherBuilds;
  unsigned clangRuns = 0;
  bool errorsBearOnKernels = false;
  bool hasDeviceCode = true;
  std::string failure;
};

/// Clang's arguments and include-path environment variables. Empty if there are no CUDA headers.
std::vector<std::string> clangCommand(const ParseOptions& options);

/// The folders with the headers of the C++ library, the C library and CUDA.
std::vector<std::string> systemFolders(const ParseOptions& options);

}  // namespace smemlint::parse
