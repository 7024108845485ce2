#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/cli/values.h"
#include "smemlint/driver/compiler_flags.h"
#include "smemlint/ir/stated_launch.h"

namespace smemlint::cli {

/// A .smemlint.yaml.
struct Config {
  std::string directory;  ///< Its paths start here.
  RuleChoice rules;
  std::map<std::string, Severity> severities;
  std::vector<std::string> exclude;  ///< Valid globs.
  driver::CompilerFlags flags;
  std::optional<Dim3> blockDim;
  std::map<std::string, StatedLaunch> launches;  ///< By kernel, or by an instantiation to make.

  [[nodiscard]] bool excludes(const std::string& file) const;
};

/// Throws an InputError with the line and column of the mistake. `path` is absolute.
Config parseConfig(std::string_view yaml, const std::string& path, RuleTable rules);

}  // namespace smemlint::cli
