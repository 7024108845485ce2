#pragma once

#include "smemlint/model/finding.h"
#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

struct ParseReport {
  std::vector<std::string> command;  ///< Clang's, as it would be with no precompiled header.
  std::vector<Remark> errors;
  std::vector<Remark> missingHeaders;
  std::vector<Remark> notices;
  std::vector<std::string> includedFiles;
  std::map<std::string, std::uint64_t> digests;  ///< Of the bytes of each of the user's files.
  std::vector<Remark> lostKernels;               ///< The names of those whose definition did not parse.
  /// Those of `ParseOptions::headers` that have templates worth checking, while no kernel uses a function of
  /// theirs.
  std::vector<std::string> idleHeaders;
  unsigned clangRuns = 0;
  bool errorsBearOnKernels = false;
  bool hasDeviceCode = true;
  std::string failure;
};

/// All that Clang is told, by its arguments or by the environment. Empty if there are no CUDA headers.
std::vector<std::string> clangCommand(const ParseOptions& options);

}  // namespace smemlint::parse
