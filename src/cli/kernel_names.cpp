#include "kernel_names.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "smemlint/project/inputs.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

/// A run may see few of a project's files, so the others get a say.
void dropNamesWrittenUnder(const std::string& folder, std::map<std::string, Location>& names) {
  if (names.empty()) return;
  for (const project::Input& input : project::FolderSearch().find(folder, {.wants = project::isAnySource})) {
    const std::string text = currentText(input.file, {}).value_or("");
    std::erase_if(names, [&](const auto& name) { return hasWord(text, name.first); });
    if (names.empty()) return;
  }
}

}  // namespace

std::vector<Remark> findUnknownKernels(const triage::Results& results, Settings& settings) {
  std::map<std::string, const Config*> configs;
  std::set<std::string_view> seen;
  for (const auto& [file, result] : results) {
    const Config& config = settings.configFor(file);
    configs.emplace(config.directory, &config);
    for (const KernelResult& kernel : result.kernels) seen.insert(triage::plainKernelName(kernel.name));
  }
  const std::vector<std::string_view> candidates(seen.begin(), seen.end());
  std::vector<Remark> notices;
  for (const auto& [folder, config] : configs) {
    std::map<std::string, Location> unknown;
    for (const auto& [key, kernel] : config->kernels) {
      if (const std::string_view name = triage::plainKernelName(key); !seen.contains(name))
        unknown.emplace(name, kernel.where);
    }
    dropNamesWrittenUnder(folder, unknown);
    for (const auto& [name, where] : unknown)
      notices.push_back(
          {where, fmt::format("there is no kernel '{}'{}", name,
                              name.find("::") != std::string::npos ? "; write its name without the namespace"
                                                                   : suggestion(name, candidates))});
  }
  return notices;
}

}  // namespace smemlint::cli
