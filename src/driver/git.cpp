#include "smemlint/driver/git.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/programs.h"

namespace smemlint::driver {
namespace {

ProgramOutcome git(const std::string& repository, const std::vector<std::string>& arguments) {
  // Git names its own repository to a hook, which may look into a submodule. And the configuration of a
  // repository is not to start a program.
  std::vector<std::string> command{
      "env",      "-uGIT_DIR", "-uGIT_WORK_TREE",     "-uGIT_INDEX_FILE", "git", "-C",
      repository, "-c",        "core.fsmonitor=false"};
  llvm::append_range(command, arguments);
  return runProgram(command);
}

/// Empty if there is no such object.
std::string resolve(const std::string& repository, const std::string& name) {
  return llvm::StringRef(git(repository, {"rev-parse", "--verify", "--quiet", name}).output).trim().str();
}

std::set<std::string> pathsIn(llvm::StringRef listing, const std::string& repository) {
  std::set<std::string> paths;
  for (const llvm::StringRef name : llvm::split(listing, '\0')) {
    if (!name.empty()) paths.insert(absolutePath(name.rtrim('/'), repository));
  }
  return paths;
}

/// With no revision, all is new.
void addChanges(const std::string& repository, const std::string& revision, std::set<std::string>& files) {
  const ProgramOutcome untracked = git(repository, {"ls-files", "-z", "--others", "--exclude-standard"});
  const ProgramOutcome differing =
      revision.empty() ? git(repository, {"ls-files", "-z"})
                       : git(repository, {"diff", "-z", "--name-only", "--no-renames",
                                          "--ignore-submodules=none", "--end-of-options", revision, "--"});
  if (!differing.succeeded || !untracked.succeeded)
    throw InputError("cannot tell what differs from '{}': {}", revision, differing.complaint);
  for (const std::string& path : pathsIn(differing.output + untracked.output, repository)) {
    if (llvm::sys::fs::is_symlink_file(path) || !llvm::sys::fs::exists(path + "/.git")) {
      files.insert(canonicalPath(path));
      continue;
    }
    const std::string before =
        revision.empty() ? "" : resolve(repository, revision + ':' + displayPath(path, repository));
    // A shallow submodule lacks its earlier commit.
    addChanges(path, before.empty() ? "" : resolve(path, before + "^{commit}"), files);
  }
}

}  // namespace

std::set<std::string> changedFiles(const std::string& directory, const std::string& revision) {
  const std::string repository = repositoryOf(directory);
  if (repository.empty()) throw InputError("--changed needs a Git repository, and {} is in none", directory);
  std::set<std::string> files;
  // Before the first commit, there is no HEAD.
  addChanges(repository, revision == "HEAD" ? resolve(repository, revision) : revision, files);
  return files;
}

std::set<std::string> ignoredPaths(const std::string& repository) {
  return pathsIn(
      git(repository, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
          .output,
      repository);
}

}  // namespace smemlint::driver
