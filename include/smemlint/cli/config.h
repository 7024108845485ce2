#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/cli/values.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/project/compiler_flags.h"

namespace smemlint::cli {

/// Throws an InputError if it is no pattern.
void checkGlob(const std::string& glob);
/// As in .gitignore: a folder stands for all that is in it, and a bare name matches at any depth.
bool matchesAny(std::span<const std::string> globs, const std::string& file, const std::string& directory);

struct KernelSettings {
  Location where;  ///< Of its name.
  StatedLaunch launch;
  RuleChoice rules;
};

/// A .smemlint.yaml.
struct Config {
  std::string directory;  ///< Its paths start here.
  RuleChoice rules;
  std::map<std::string, Severity> severities;
  std::vector<std::string> exclude;  ///< Valid globs.
  project::CompilerFlags flags;
  std::optional<Dim3> blockDim;
  std::map<std::string, KernelSettings> kernels;  ///< By name, or by an instantiation to make.
  std::string baseline;                           ///< Absolute; empty for none.
  std::optional<bool> strict;
};

/// Throws an InputError with the line and column of the mistake. `path` is absolute.
Config parseConfig(std::string_view yaml, const std::string& path, RuleTable rules);

}  // namespace smemlint::cli
