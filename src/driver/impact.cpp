#include "impact.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace smemlint::driver {
namespace {

namespace path = llvm::sys::path;
using Kind = project::Change::Kind;

bool isBuildScript(llvm::StringRef file) {
  return llvm::is_contained({"CMakeLists.txt", "CMakePresets.json", "GNUmakefile", "meson.build", "BUILD",
                             ".bazelrc", "setup.py", "xmake.lua"},
                            path::filename(file)) ||
         llvm::is_contained({".cmake", ".mk", ".bazel", ".bzl"}, path::extension(file)) ||
         path::filename(file).starts_with_insensitive("make");
}

}  // namespace

ChangeImpact::ChangeImpact(const project::Changes& changes, ProjectMap& project)
    : changes_(changes), project_(project) {
  for (const auto& [file, change] : changes) {
    llvm::StringRef name = path::filename(file);
    byName_.emplace(name, &file);
    if (change.kind == Kind::Redirected) targets_.insert(canonicalPath(file));
    if (name.consume_back(".in") || name.consume_back(".cmake") || change.kind == Kind::Redirected)
      redirectedNames_.insert(name);
    if (project::isAnySource(file) && !project::isPython(file))
      usesIn_[file] = project::FunctionNames::in(currentText(file, project.options().unsaved).value_or(""));
    // Untracked build scripts are usually generated.
    if (isBuildScript(file)) scripts_.insert(file);
    changesBuildScript_ |= change.kind != Kind::Untracked && isBuildScript(file);
  }
}

std::set<std::string> ChangeImpact::changesReaching(const std::string& file) {
  const project::Includes& includes = project_.includesOf(file);
  std::set<std::string> reaching;
  for (const std::string_view header : includes.files) {
    if (changes_.contains(std::string(header))) reaching.emplace(header);
  }
  for (const std::string_view name : includes.names) {
    const auto [first, last] = byName_.equal_range(path::filename(name));
    for (const std::string* changed : llvm::make_second_range(llvm::make_range(first, last))) {
      // After a removal, the #include may resolve to another file.
      if (changes_.at(*changed).kind == Kind::Removed ||
          (includes.unfound.contains(name) && couldName(name, *changed)))
        reaching.insert(*changed);
    }
  }
  addChangedUsers(file, reaching);
  return reaching;
}

/// Adds the changed files that may launch a kernel of `file`, or call one of its launchers.
void ChangeImpact::addChangedUsers(const std::string& file, std::set<std::string>& reaching) const {
  const std::string text = usesIn_.empty() ? "" : currentText(file, project_.options().unsaved).value_or("");
  if (!llvm::StringRef(text).contains("__global__") && !llvm::StringRef(text).contains("<<<")) return;
  const project::FunctionNames own = project::FunctionNames::in(text);
  for (const auto& [changed, uses] : usesIn_) {
    const auto isUsed = [&](llvm::StringRef name) {
      return (uses.called.contains(name) || (uses.values.contains(name) && uses.declared.contains(name))) &&
             !uses.defined.contains(name);
    };
    if (llvm::any_of(own.defined.keys(), isUsed)) reaching.insert(changed);
  }
}

bool ChangeImpact::needsFullCheck(const std::string& file) {
  return changesSettingsOf(file) || changesBuildOf(file) || redirects(file) ||
         llvm::any_of(project_.includesOf(file).files,
                      [&](std::string_view header) { return changesSettingsOf(header); });
}

bool ChangeImpact::anyChanged(const std::vector<std::string>& files) const {
  return llvm::any_of(files, [&](const std::string& file) {
    return changes_.contains(file) || changes_.contains(canonicalPath(file));
  });
}

bool ChangeImpact::changesSettingsOf(std::string_view file) {
  const auto [entry, isNew] = changesSettingsIn_.try_emplace(path::parent_path(file).str());
  if (isNew && liesUnder(file, project_.root()))
    entry->second = anyChanged(project_.options().settingsFor(std::string(file)).sources);
  return entry->second;
}

bool ChangeImpact::changesBuildOf(const std::string& file) {
  if (anyChanged(project_.responseFilesOf(file))) return true;
  const project::CompileDatabase* database = project_.databaseFor(file);
  if (database == nullptr) return changesInferredBuildOf(file);
  // A generated database has no history, so a changed build script counts instead.
  const auto change = changes_.find(canonicalPath(database->path()));
  return changesBuildScript_ || (change != changes_.end() && change->second.kind != Kind::Untracked);
}

bool ChangeImpact::changesInferredBuildOf(const std::string& file) {
  if (scripts_.empty()) return false;
  if (!earlier_) {
    PlanOptions options = project_.options();
    for (const std::string& script : scripts_) options.unsaved[script].clear();
    for (auto& [script, text] : project::earlierTexts(scripts_, changes_))
      options.unsaved[script] = std::move(text);
    earlier_.emplace(std::move(options));
  }
  const auto buildOf = [](const AnalysisRequest& request) {
    const ParseOptions& parse = request.parse;
    return std::tie(parse.flags, parse.arch, parse.toolchain, parse.generated);
  };
  return !std::ranges::equal(project_.jobFor(file).builds, earlier_->jobFor(file).builds, {}, buildOf,
                             buildOf);
}

bool ChangeImpact::redirects(const std::string& file) {
  if (redirectedNames_.empty()) return false;
  const project::Includes& includes = project_.includesOf(file);
  const auto passesLink = [&](std::string_view name) {
    return std::any_of(path::begin(name), path::end(name),
                       [&](llvm::StringRef part) { return redirectedNames_.contains(part); });
  };
  const auto liesBehindLink = [&](llvm::StringRef header) {
    while (!header.empty() && !targets_.contains(std::string_view(header)))
      header = path::parent_path(header);
    return !header.empty();
  };
  return llvm::any_of(includes.names, passesLink) || llvm::any_of(includes.files, liesBehindLink) ||
         liesBehindLink(canonicalPath(file));
}

}  // namespace smemlint::driver
