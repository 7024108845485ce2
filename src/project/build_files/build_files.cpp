#include "smemlint/project/build_files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>

#include "cmake_project.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/files.h"
#include "smemlint/support/platforms.h"

namespace smemlint::project {
namespace {

namespace path = llvm::sys::path;
using llvm::StringRef;

/// The oldest architecture and standard that CUDA 12's headers compile for. An older standard becomes C++17.
constexpr unsigned kOldestArch = 50;
constexpr auto kNewStandards = std::to_array<StringRef>({"20", "2a", "23", "2b", "26", "2c"});

/// How well a target's sources name a file.
enum class Match : std::uint8_t { None, Pattern, OptionalTarget, Name };

Match matchOf(const BuildTarget& target, const std::string& file) {
  Match best = Match::None;
  for (StringRef source : target.sources) {
    source = source.substr(source.rfind(kUnknown) + 1);
    source.consume_front("./");
    if (!source.contains('*') && !StringRef(file).ends_with(source)) continue;
    const std::string ending = (source.starts_with("/") ? "" : "/") + source.str();
    if (!source.contains('*')) {
      if (file.ends_with(ending)) return target.isOptional ? Match::OptionalTarget : Match::Name;
    } else if (const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create('*' + ending));
               pattern && pattern->match(file) && !target.isOptional) {
      best = Match::Pattern;
    }
  }
  return best;
}

bool isMacroName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

BuildSettings settingsOf(const BuildTarget& target) {
  // A response file may not exist before the build has run.
  Words arguments;
  for (const std::string& word : target.arguments) {
    if (!word.starts_with('@') && !word.starts_with("-optf") && !word.starts_with("--options-file"))
      arguments.push_back(word);
  }
  const CompilerFlags flags = translateFlags(arguments, path::parent_path(target.buildFile).str());
  BuildSettings settings{.buildFile = target.buildFile};
  for (StringRef flag : flags.flags) {
    const std::string name = flag.slice(2, flag.find_first_of("=(")).str();
    if (flag.starts_with("-D") || flag.starts_with("-U")) settings.macros.erase(name);
    if (flag.starts_with("-U")) settings.undefined.insert(name);
    if (flag.starts_with("-D") && flag.contains(kUnknown) && isMacroName(name)) settings.unknown.insert(name);
    if (flag.contains(kUnknown)) continue;
    // The macros of nvcc's own switches change no kernel, and would each need their own precompiled headers.
    if (flag.starts_with("-D") && isMacroName(name) && !namesOtherPlatform(name) &&
        !name.starts_with("__CUDACC_"))
      settings.macros[name] = flag;
    else if (flag.starts_with("-std="))
      settings.standard = llvm::is_contained(kNewStandards, flag.take_back(2)) ? flag : "";
    else if (flag.consume_front("-I"))
      settings.folders.push_back(canonicalPath(flag));
  }
  settings.archs = flags.toolchain.otherArchs;
  if (!flags.arch.empty()) settings.archs.push_back(flags.arch);
  std::erase_if(settings.archs,
                [](StringRef arch) { return Architecture::named(arch).number < kOldestArch; });
  return settings;
}

/// Keeps what two targets agree on.
void intersect(BuildSettings& settings, const BuildSettings& other) {
  std::erase_if(settings.macros, [&](const auto& macro) { return !llvm::is_contained(other.macros, macro); });
  settings.standard = std::max(settings.standard, other.standard);
  if (settings.archs != other.archs) settings.archs.clear();
}

}  // namespace

Words architectureArguments(StringRef list) {
  llvm::SmallVector<StringRef> items;
  llvm::SplitString(list, items, "; ,");
  Words arguments;
  for (const StringRef item : items) {
    std::string number = item.take_until([](char c) { return c == '-' || c == '+'; }).str();
    std::erase(number, '.');
    if (parseArch("sm_" + number)) arguments.push_back("-gencode=arch=compute_" + number);
  }
  return arguments;
}

/// The build files in a folder and above it.
struct BuildFiles::Folder {
  const Folder* outer = nullptr;
  std::shared_ptr<const cmake::Project> cmake;  ///< Shared with `outer`, unless this folder adds to it.
  std::vector<BuildTarget> targets;             ///< Those that `outer` lacks.
};

BuildFiles::BuildFiles(std::string root, Texts replaced)
    : root_(std::move(root)), replaced_(std::move(replaced)) {}
BuildFiles::~BuildFiles() = default;

bool BuildFiles::exists(const std::string& file) const {
  return replaced_.contains(file) || llvm::sys::fs::is_regular_file(file);
}

std::string BuildFiles::read(const std::string& file) {
  if (!liesUnder(canonicalPath(file), root_) || !exists(file)) return {};
  filesRead_.insert(file);
  return std::string(withoutByteOrderMark(currentText(file, replaced_).value_or("")));
}

const BuildFiles::Folder& BuildFiles::folderAt(const std::string& name) {
  std::unique_ptr<Folder>& folder = folders_[name];
  if (folder) return *folder;
  const TextReader reader = std::bind_front(&BuildFiles::read, this);
  const Folder* outer = name.size() > root_.size() ? &folderAt(path::parent_path(name).str()) : nullptr;
  folder = std::make_unique<Folder>(
      outer, outer != nullptr ? outer->cmake : std::make_shared<cmake::Project>(reader));
  const auto has = [&](const char* file) { return exists(name + file); };
  // A copy, so that what one file gets does not depend on which others were asked about.
  if (has("/CMakeLists.txt") && !folder->cmake->hasFolder(name)) {
    auto project = std::make_shared<cmake::Project>(*folder->cmake);
    project->addFolder(name);
    folder->targets = project->newTargets();
    folder->cmake = std::move(project);
  }
  if (has("/setup.py")) llvm::append_range(folder->targets, readSetupScript(name + "/setup.py", reader));
  constexpr std::array kMakefiles{"/GNUmakefile", "/makefile", "/Makefile.am", "/Makefile"};
  // CMake writes a Makefile too, if it is run in the source folder.
  if (const auto* makefile = llvm::find_if(kMakefiles, has);
      makefile != kMakefiles.end() && !has("/CMakeCache.txt"))
    llvm::append_range(folder->targets, readMakefile(name + *makefile, reader));
  return *folder;
}

std::vector<BuildSettings> BuildFiles::settingsFor(const std::string& file) {
  std::vector<const BuildTarget*> naming;
  std::vector<const BuildTarget*> nearest;
  Match best = Match::Pattern;
  const auto depthOf = [](const BuildTarget* target) { return path::parent_path(target->buildFile).size(); };
  for (const Folder* folder = &folderAt(path::parent_path(file).str()); folder != nullptr;
       folder = folder->outer) {
    for (const BuildTarget& target : folder->targets) {
      const Match match = matchOf(target, file);
      if (match > best) naming.clear();
      // Only one build system counts, though a project may have several.
      if (match >= best &&
          (naming.empty() || path::filename(naming.front()->buildFile) == path::filename(target.buildFile)))
        naming.push_back(&target);
      best = std::max(best, match);
      if (!naming.empty() || target.isOptional || target.arguments.empty() ||
          !liesUnder(file, path::parent_path(target.buildFile)))
        continue;
      if (!nearest.empty() && depthOf(&target) > depthOf(nearest.front())) nearest.clear();
      if (nearest.empty() || nearest.front()->buildFile == target.buildFile) nearest.push_back(&target);
    }
  }
  std::vector<BuildSettings> all;
  for (const BuildTarget* target : naming) all.push_back(settingsOf(*target));
  if (!all.empty() || nearest.empty()) return all;

  // No target names the file, so it gets what the targets of the nearest build file have in common.
  const auto hasSources = [](const BuildTarget* target) { return !target->sources.empty(); };
  if (llvm::any_of(nearest, hasSources)) std::erase_if(nearest, std::not_fn(hasSources));
  BuildSettings common = settingsOf(*nearest.front());
  for (const BuildTarget* target : llvm::drop_begin(nearest)) intersect(common, settingsOf(*target));
  return {common};
}

std::string BuildFiles::templateOf(std::string_view header, const std::string& source) {
  for (const auto& [output, input] : folderAt(path::parent_path(source).str()).cmake->templates()) {
    if (couldName(header, output) && !read(input).empty()) return input;
  }
  return {};
}

std::string BuildFiles::configure(const std::string& file, const std::string& source) {
  const Folder& folder = folderAt(path::parent_path(source).str());
  return cmake::configure(read(file), folder.cmake->variablesAt(source));
}

}  // namespace smemlint::project
