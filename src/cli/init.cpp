#include "init.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/YAMLParser.h>

#include <filesystem>

#include "smemlint/cli/settings.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/staged_file.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

using project::InferredBuild;

constexpr const char* kHead = R"(# smemlint's settings, for this folder and all below it.
version: 1

# smemlint works out the build in each run. What stands here wins over that.
)";

constexpr const char* kTail = R"(
# Work nothing out, and use only the flags above.
# infer: false

# Check one architecture, in place of each that changes a kernel.
# arch: sm_90

# Code that is not yours.
# exclude: [third_party]

# Fail only on new findings, after `smemlint --write-baseline smemlint-baseline.json .`
# baseline: smemlint-baseline.json
)";

class ConfigurationWriter {
 public:
  ConfigurationWriter(const driver::JobPlan& plan, std::string directory) : directory_(std::move(directory)) {
    for (const driver::Job& job : plan.jobs) {
      for (const InferredBuild& build : job.inferred) builds_.emplace_back(job.parse().file, &build);
    }
    for (const auto& [file, build] : builds_) {
      headers_.insert(build->headers.folderOf.begin(), build->headers.folderOf.end());
      headers_.insert(build->headers.templates.begin(), build->headers.templates.end());
    }
    for (const auto& [file, build] : builds_) add(file, *build);
  }

  [[nodiscard]] std::string text() const {
    std::string flags;
    std::string comments;
    for (const auto& [setting, use] : settings_) {
      if (use.holdsForAll)
        flags += fmt::format("  - \"{}\"{}\n", llvm::yaml::escape(setting),
                             use.origin.empty() ? "" : "  # from " + printable(use.origin));
      else
        comments +=
            fmt::format("#   {}, for {}{}\n", printable(setting), printable(*use.files.begin()),
                        use.files.size() > 1 ? " and " + counted(use.files.size() - 1, "more file") : "");
    }
    return kHead + (flags.empty() ? "# flags: [-Iinclude, -DNAME=1]\n" : "flags:\n" + flags) +
           (comments.empty() ? ""
                             : "\n# Also worked out, but no flag for all files can say it:\n" + comments) +
           kTail;
  }

 private:
  struct Use {
    bool holdsForAll = false;
    std::string origin;
    std::set<std::string> files;
  };

  [[nodiscard]] std::string relative(const std::string& path) const {
    return std::filesystem::path(path).lexically_relative(directory_).string();
  }

  void add(const std::string& file, const InferredBuild& build) {
    const project::BuildSettings& own = build.settings;
    const auto note = [&](const std::string& setting, const std::string& origin, auto allows) {
      const auto [entry, isNew] = settings_.try_emplace(setting);
      if (isNew)
        entry->second = {llvm::all_of(llvm::make_second_range(builds_), allows),
                         origin.empty() ? "" : relative(origin)};
      entry->second.files.insert(relative(file));
    };
    const auto never = [](const InferredBuild*) { return false; };
    for (const auto& macro : own.macros)
      note(macro.second, own.buildFile,
           [&](const InferredBuild* other) { return llvm::is_contained(other->settings.macros, macro); });
    if (!own.standard.empty())
      note(own.standard, own.buildFile,
           [&](const InferredBuild* other) { return other->settings.standard == own.standard; });
    for (const project::FoundHeaders::Folder& folder : build.headers.folders) {
      const auto [known, isNew] = hides_.try_emplace(folder.path);
      if (isNew) known->second = folder.hidesSystemHeader || hidesHeader(folder.path);
      note("-I" + relative(folder.path), "",
           [hides = known->second](const InferredBuild*) { return !hides; });
    }
    if (!own.archs.empty()) note(fmt::format("the architectures {}", fmt::join(own.archs, " ")), "", never);
    for (const auto& [name, source] : build.headers.templates)
      note(name + " from " + relative(source), "", never);
  }

  /// Whether the folder has a namesake of a header that some file takes from elsewhere.
  [[nodiscard]] bool hidesHeader(const std::string& folder) const {
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string top = llvm::sys::path::filename(entry->path()).str();
      for (auto header = headers_.lower_bound({top, ""});
           header != headers_.end() && header->first.starts_with(top); ++header) {
        if (header->second != folder && llvm::sys::fs::exists(folder + '/' + header->first)) return true;
      }
    }
    return false;
  }

  std::string directory_;
  std::vector<std::pair<std::string, const InferredBuild*>> builds_;
  std::set<std::pair<std::string, std::string>>
      headers_;  ///< Each name, with each folder or template that it is from.
  std::map<std::string, bool> hides_;
  std::map<std::string, Use> settings_;
};

}  // namespace

void writeConfiguration(const Options& options, const ProcessEnvironment& environment) {
  const std::string path = absolutePath(".smemlint.yaml", environment.directory);
  if (llvm::sys::fs::exists(path) || llvm::sys::fs::is_symlink_file(path))
    throw InputError("there is a .smemlint.yaml already; --init never replaces one");
  SettingsResolver settings(options, environment.rules, environment.directory);
  const driver::JobPlan plan =
      driver::planJobs({.paths = options.paths,
                        .directory = environment.directory,
                        .settingsFor = [&](const std::string& file) { return settings.forFile(file); },
                        .systemFolders = environment.systemFolders});
  StagedFile(path, ConfigurationWriter(plan, environment.directory).text()).commit();
  environment.err << "wrote .smemlint.yaml\n";
}

}  // namespace smemlint::cli
