#pragma once

#include <map>
#include <optional>
#include <string>

#include "smemlint/cli/config.h"
#include "smemlint/cli/options.h"
#include "smemlint/driver/plan.h"

namespace smemlint::cli {

/// What holds for each file: its nearest .smemlint.yaml, overridden by the command line.
class Settings {
 public:
  Settings(const Options& options, RuleTable rules, const std::string& directory);

  driver::FileSettings forFile(const std::string& file);
  bool excludes(const std::string& file);

  /// Nothing if the finding's rule is off for the file in which it lies.
  std::optional<Severity> severityOf(const Finding& finding);

 private:
  const Config& configFor(const std::string& file);
  [[nodiscard]] std::set<std::string> enabledRules(const Config& config) const;

  const Options& options_;
  RuleTable rules_;
  Config fallback_;
  std::map<std::string, std::optional<Config>> byFolder_;
};

}  // namespace smemlint::cli
