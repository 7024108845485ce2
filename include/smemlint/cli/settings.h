#pragma once

#include "smemlint/cli/config.h"
#include "smemlint/cli/options.h"
#include "smemlint/triage/triage.h"

namespace smemlint::cli {

/// Per-file settings: the nearest .smemlint.yaml, overridden by the command line.
class SettingsResolver {
 public:
  SettingsResolver(const Options& options, RuleTable rules, std::string directory);

  driver::FileSettings forFile(const std::string& file);
  /// The policy must not outlive this object.
  triage::TriagePolicy policy();
  const Config& configFor(const std::string& file);

 private:
  std::vector<std::string> sourcesFor(const std::string& file);
  std::string baselinePathFor(const std::string& file);
  bool excludes(const std::string& file);
  const triage::Baseline* baselineFor(const std::string& file);
  [[nodiscard]] std::set<std::string> enabledRules(const Config& config) const;

  const Options& options_;
  RuleTable rules_;
  std::string directory_;
  std::vector<std::string> excludedPaths_;  ///< The --exclude patterns that start with / or ..
  Config fallback_;
  std::map<std::string, std::optional<Config>> byFolder_;
  std::map<std::string, triage::Baseline> baselines_;
};

}  // namespace smemlint::cli
