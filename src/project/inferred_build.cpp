#include "smemlint/project/inferred_build.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/architecture.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/support/torch_headers.h"

namespace smemlint::project {
namespace {

constexpr const char* kGeneratedFolder = "/.smemlint-generated";

/// Adds what `torch.utils.cpp_extension` gives each file, which PyTorch's real headers count on.
void addFlagsOfTorch(BuildSettings& settings, bool needsCxx20) {
  if (needsCxx20 && settings.standard.empty()) settings.standard = "-std=c++20";
  if (!settings.buildFile.ends_with("/setup.py")) return;
  for (const std::string name : {"__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
                                 "__CUDA_NO_BFLOAT16_CONVERSIONS__", "__CUDA_NO_HALF2_OPERATORS__"}) {
    if (!settings.undefined.contains(name)) settings.macros.try_emplace(name, "-D" + name);
  }
}

/// A flag that only repeats what was worked out, as those of --init do, changes nothing.
void dropWhatIsGiven(BuildSettings& settings, const CompilerFlags& given) {
  for (const llvm::StringRef flag : given.flags) {
    if (flag.starts_with("-std=")) settings.standard.clear();
    if (!flag.starts_with("-D") && !flag.starts_with("-U")) continue;
    const std::string name = flag.slice(2, flag.find_first_of("=(")).str();
    std::erase_if(settings.macros,
                  [&](const auto& macro) { return macro.first == name && macro.second != flag; });
    settings.unknown.erase(name);
  }
  if (given.namesArch()) settings.archs.clear();
}

/// The macros on which some of the builds disagree.
std::set<std::string> disputedMacros(const std::vector<BuildSettings>& builds) {
  std::set<std::string> names;
  for (const BuildSettings& build : builds) {
    for (const auto& macro : build.macros) {
      if (llvm::any_of(builds,
                       [&](const BuildSettings& other) { return !llvm::is_contained(other.macros, macro); }))
        names.insert(macro.first);
    }
  }
  return names;
}

}  // namespace

CompilerFlags InferredBuild::flags() const {
  CompilerFlags result;
  llvm::append_range(result.flags, llvm::make_second_range(settings.macros));
  if (!settings.standard.empty()) result.flags.push_back(settings.standard);
  if (!generated.empty()) result.flags.push_back("-I" + root + kGeneratedFolder);
  for (const auto& [path, hidesSystemHeader] : headers.folders) {
    if (hidesSystemHeader)
      result.flags.insert(result.flags.end(), {"-idirafter", path});
    else
      result.flags.push_back("-I" + path);
  }
  if (settings.archs.empty()) return result;
  // A project's list need not hold for each of its kernels, so the limits are those of the roomiest GPU.
  result.arch = *std::ranges::max_element(
      settings.archs, {}, [](const std::string& arch) { return Architecture::named(arch).perBlock; });
  result.toolchain.otherArchs = settings.archs;
  std::erase(result.toolchain.otherArchs, result.arch);
  return result;
}

std::vector<std::string> InferredBuild::summary() const {
  std::vector<std::string> words;
  llvm::append_range(words, llvm::make_second_range(settings.macros));
  if (!settings.standard.empty()) words.push_back(settings.standard);
  for (const FoundHeaders::Folder& folder : headers.folders)
    words.push_back("-I" + (folder.path == root ? "." : displayPath(folder.path, root)));
  for (const std::string& name : settings.unknown)
    words.push_back(name + " undefined, for want of its value");
  for (const auto& [name, file] : headers.templates)
    words.push_back(name + " from " + displayPath(file, root));
  return words;
}

BuildInference::BuildInference(const std::string& root, std::vector<std::string> systemFolders,
                               const Texts& unsaved, IncludeScanner& scanner, FolderSearch& search)
    : root_(root),
      torchNeedsCxx20_(torchNeedsCxx20(systemFolders)),
      unsaved_(unsaved),
      scanner_(scanner),
      buildFiles_(root, unsaved),
      headers_(root, std::move(systemFolders), scanner, search, buildFiles_) {}

std::vector<InferredBuild> BuildInference::buildsOf(const std::string& file, const CompilerFlags& given) {
  std::vector<BuildSettings> targets = buildFiles_.settingsFor(file);
  if (targets.empty()) targets.emplace_back();
  const std::set<std::string> disputed = disputedMacros(targets);

  std::vector<InferredBuild> builds;
  std::map<std::pair<decltype(BuildSettings::macros), decltype(FoundHeaders::folderOf)>, std::size_t>
      distinct;
  for (const BuildSettings& settings : targets) {
    InferredBuild build{root_, settings, headers_.find(file, given.flags, settings.folders)};
    if (build.headers.usesInstalledTorch) addFlagsOfTorch(build.settings, torchNeedsCxx20_);
    dropWhatIsGiven(build.settings, given);
    for (const auto& [name, source] : build.headers.templates)
      build.generated[absolutePath(name, root_ + kGeneratedFolder)] = buildFiles_.configure(source, file);
    // Targets often differ only in macros such as NAME_EXPORTS, which this file never reads.
    std::vector<std::string> flags = given.flags;
    llvm::append_range(flags, build.flags().flags);
    const std::set<std::string> read = mentioned(disputed, file, flags);
    auto macros = build.settings.macros;
    std::erase_if(macros, [&](const auto& macro) { return !read.contains(macro.first); });
    build.settings.unknown = mentioned(build.settings.unknown, file, flags);
    const auto [same, isNew] =
        distinct.try_emplace({std::move(macros), build.headers.folderOf}, builds.size());
    if (isNew) builds.push_back(build);
    std::vector<std::string>& archs = builds[same->second].settings.archs;
    for (const std::string& arch : build.settings.archs) {
      if (!llvm::is_contained(archs, arch)) archs.push_back(arch);
    }
  }
  return builds;
}

std::set<std::string> BuildInference::mentioned(const std::set<std::string>& names, const std::string& file,
                                                const std::vector<std::string>& flags) {
  std::set<std::string> found;
  if (names.empty()) return found;
  Includes includes{.files = {file}};
  scanner_.scan(file, flags, root_, includes);
  for (const std::string_view each : includes.files) {
    const std::string text = currentText(std::string(each), unsaved_).value_or("");
    llvm::copy_if(names, std::inserter(found, found.end()),
                  [&](const std::string& name) { return hasWord(text, name); });
  }
  return found;
}

}  // namespace smemlint::project
