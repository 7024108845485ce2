#include "smemlint/cli/settings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/files.h"

namespace smemlint::cli {

Settings::Settings(const Options& options, RuleTable rules, const std::string& directory)
    : options_(options), rules_(rules) {
  for (const std::string& name : llvm::concat<const std::string>(options.rules.enable, options.rules.disable))
    checkRuleOrGroup(name, rules);
  if (!options.config.empty()) {
    const std::string path = canonicalPath(absolutePath(options.config, directory));
    fallback_ = parseConfig(readTextFile(path), path, rules);
  }
}

driver::FileSettings Settings::forFile(const std::string& file) {
  const Config& config = configFor(file);
  driver::FileSettings settings{
      .request = {.parse = {.cacheFolder = options_.cacheFolder, .limits = options_.limits},
                  .rules = enabledRules(config),
                  .blockDim = options_.blockDim ? options_.blockDim : config.blockDim,
                  .launches = config.launches,
                  .dumpIr = options_.dumpIr,
                  .dumpCommand = options_.dumpCommand,
                  .usage = options_.usage || options_.format == Format::Html,
                  .pictures = options_.format == Format::Html,
                  .reproducers = !options_.reproduce.empty()},
      .flags = config.flags,
      .excluded = config.excludes(file)};
  settings.flags.append(options_.flags);
  for (const auto& [kernel, launch] : config.launches) {
    if (kernel.ends_with('>')) settings.request.parse.instances.push_back(kernel);
  }
  return settings;
}

bool Settings::excludes(const std::string& file) { return configFor(file).excludes(file); }

std::optional<Severity> Settings::severityOf(const Finding& finding) {
  const Config& config = configFor(finding.where.file);
  if (!enabledRules(config).contains(finding.rule)) return std::nullopt;
  const auto chosen = config.severities.find(finding.rule);
  return chosen == config.severities.end() ? finding.severity : chosen->second;
}

const Config& Settings::configFor(const std::string& file) {
  namespace path = llvm::sys::path;
  if (options_.noConfig || !options_.config.empty()) return fallback_;
  for (auto folder = path::parent_path(file); !folder.empty(); folder = path::parent_path(folder)) {
    const auto [entry, isNew] = byFolder_.try_emplace(folder.str());
    std::optional<Config>& config = entry->second;
    const std::string candidate = absolutePath(".smemlint.yaml", folder);
    if (isNew && llvm::sys::fs::exists(candidate))
      config = parseConfig(readTextFile(candidate), candidate, rules_);
    if (config) return *config;
  }
  return fallback_;
}

std::set<std::string> Settings::enabledRules(const Config& config) const {
  std::set<std::string> enabled = defaultRules(rules_);
  config.rules.applyTo(enabled, rules_);
  options_.rules.applyTo(enabled, rules_);
  return enabled;
}

}  // namespace smemlint::cli
