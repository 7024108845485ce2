#pragma once

#include "smemlint/cli/values.h"
#include "smemlint/ir/stated_launch.h"

namespace smemlint::cli {

/// Throws an InputError for an invalid glob.
void checkGlob(const std::string& glob);
/// As in .gitignore: a folder stands for all that is in it, and a bare name matches at any depth.
bool matchesAny(std::span<const std::string> globs, const std::string& file, const std::string& directory);

struct KernelSettings {
  Location where;
  UserLaunch launch;
  RuleChoice rules;
};

/// The contents of a .smemlint.yaml.
struct Config {
  std::string directory;  ///< The base of relative paths.
  RuleChoice rules;
  std::map<std::string, Severity> severities;
  std::vector<std::string> exclude;
  project::CompilerFlags flags;
  std::optional<Dim3> blockDim;
  std::map<std::string, KernelSettings> kernels;  ///< By kernel name; `k<int>` also instantiates k.
  std::string baseline;                           ///< Absolute; empty for none.
  std::optional<bool> strict;
  std::optional<Severity> failOn;
  bool infers = true;
};

/// Throws an InputError with the line and column of the mistake. `path` is absolute.
Config parseConfig(std::string_view yaml, const std::string& path, RuleTable rules);

}  // namespace smemlint::cli
