#include "smemlint/cli/settings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/files.h"

namespace smemlint::cli {

SettingsResolver::SettingsResolver(const Options& options, RuleTable rules, std::string directory)
    : options_(options), rules_(rules), directory_(std::move(directory)) {
  for (const std::string& name : llvm::concat<const std::string>(options.rules.enable, options.rules.disable))
    checkRuleOrGroup(name, rules);
  if (!options.config.empty()) {
    const std::string path = canonicalPath(absolutePath(options.config, directory_));
    fallback_ = parseConfig(readTextFile(path), path, rules);
  }
  for (const std::string& pattern : options.exclude) {
    if (pattern.starts_with('/') || pattern.starts_with(".."))
      excludedPaths_.push_back(canonicalPath(absolutePath(pattern, directory_)));
  }
  llvm::for_each(excludedPaths_, checkGlob);
  // Load --baseline now, to reject a bad file even with nothing to check.
  if (!options.baseline.empty()) baselineFor({});
}

driver::FileSettings SettingsResolver::forFile(const std::string& file) {
  const Config& config = configFor(file);
  driver::FileSettings settings{
      .request = {.parse = {.cacheFolder = options_.cacheFolder, .limits = options_.limits},
                  .rules = enabledRules(config),
                  .blockDim = options_.blockDim ? options_.blockDim : config.blockDim,
                  .dumpIr = options_.dumpIr,
                  .dumpScenarios = options_.dumpScenarios,
                  .dumpCommand = options_.dumpCommand,
                  .usage = options_.usage || options_.format == Format::Html,
                  .pictures = options_.format == Format::Html,
                  .reproducers = !options_.reproduce.empty()},
      .flags = config.flags,
      .excluded = excludes(file),
      .infers = config.infers && !options_.noInference,
      .sources = sourcesFor(file)};
  settings.flags.append(options_.flags);
  for (const auto& [name, kernel] : config.kernels) {
    settings.request.launches[name] = kernel.launch;
    if (name.ends_with('>')) settings.request.parse.instances.push_back(name);
  }
  return settings;
}

triage::TriagePolicy SettingsResolver::policy() {
  const auto silences = [this](const std::string& kernel, const Location& where, std::string_view rule) {
    return llvm::any_of(configFor(where.file).kernels, [&](const auto& entry) {
      if (entry.first != triage::plainKernelName(kernel) &&
          triage::withoutBlanks(entry.first) != triage::withoutBlanks(kernel))
        return false;
      std::set<std::string> kept;
      RuleChoice{.enable = {"all"}}.applyTo(kept, rules_);
      entry.second.rules.applyTo(kept, rules_);
      return rule.empty() ? kept.empty() : !kept.contains(std::string(rule));
    });
  };
  return {.excludes = std::bind_front(&SettingsResolver::excludes, this),
          .enables =
              [this](const std::string& file, std::string_view rule) {
                return enabledRules(configFor(file)).contains(std::string(rule));
              },
          .severityOf =
              [this](const Finding& finding) {
                const auto& chosen = configFor(finding.where.file).severities;
                return chosen.contains(finding.rule) ? chosen.at(finding.rule) : finding.severity;
              },
          .silences = silences,
          .baselineFor = std::bind_front(&SettingsResolver::baselineFor, this),
          .strictnessOf =
              [this](const std::string& file) {
                using enum triage::Strictness;
                const std::optional<bool> strict = options_.strict ? options_.strict : configFor(file).strict;
                return !strict ? Default : *strict ? Strict : Lenient;
              },
          .failsOn =
              [this](const std::string& file) {
                return options_.failOn.value_or(configFor(file).failOn.value_or(Severity::Warning));
              }};
}

bool SettingsResolver::excludes(const std::string& file) {
  const Config& config = configFor(file);
  return matchesAny(config.exclude, file, config.directory) ||
         matchesAny(options_.exclude, file, directory_) || matchesAny(excludedPaths_, file, "/");
}

std::vector<std::string> SettingsResolver::sourcesFor(const std::string& file) {
  namespace path = llvm::sys::path;
  std::vector<std::string> sources;
  if (std::string baseline = baselinePathFor(file); !baseline.empty()) sources.push_back(std::move(baseline));
  if (!options_.config.empty()) sources.push_back(absolutePath(options_.config, directory_));
  if (options_.noConfig || !options_.config.empty()) return sources;
  const std::string& last = configFor(file).directory;
  for (auto folder = path::parent_path(file); !folder.empty(); folder = path::parent_path(folder)) {
    sources.push_back(absolutePath(".smemlint.yaml", folder));
    if (folder == last) break;
  }
  return sources;
}

std::string SettingsResolver::baselinePathFor(const std::string& file) {
  if (options_.noBaseline) return {};
  return options_.baseline.empty() ? configFor(file).baseline : absolutePath(options_.baseline, directory_);
}

const triage::Baseline* SettingsResolver::baselineFor(const std::string& file) {
  const std::string path = baselinePathFor(file);
  if (path.empty()) return nullptr;
  if (!baselines_.contains(path)) baselines_.emplace(path, triage::Baseline::load(path));
  return &baselines_.at(path);
}

const Config& SettingsResolver::configFor(const std::string& file) {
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

std::set<std::string> SettingsResolver::enabledRules(const Config& config) const {
  std::set<std::string> enabled = defaultRules(rules_);
  config.rules.applyTo(enabled, rules_);
  options_.rules.applyTo(enabled, rules_);
  return enabled;
}

}  // namespace smemlint::cli
