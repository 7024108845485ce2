#include "smemlint/driver/git.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

std::set<std::string> pathsIn(llvm::StringRef listing, const std::string& repository) {
  std::set<std::string> paths;
  for (const llvm::StringRef name : llvm::split(listing, '\0')) {
    if (!name.empty()) paths.insert(absolutePath(name.rtrim('/'), repository));
  }
  return paths;
}

}  // namespace

std::set<std::string> changedFiles(const std::string& directory, const std::string& revision) {
  const std::string repository = repositoryOf(directory);
  if (repository.empty()) throw InputError("--changed needs a Git repository, and {} is in none", directory);
  const ProgramOutcome untracked = git(repository, {"ls-files", "-z", "--others", "--exclude-standard"});
  ProgramOutcome differing =
      git(repository, {"diff", "-z", "--name-only", "--no-renames", "--end-of-options", revision, "--"});
  // Before the first commit, all is new.
  if (!differing.succeeded && revision == "HEAD") differing = git(repository, {"ls-files", "-z"});
  if (!differing.succeeded || !untracked.succeeded)
    throw InputError("cannot tell what differs from '{}': {}", revision, differing.complaint);

  std::set<std::string> files;
  for (const std::string& file : pathsIn(differing.output + untracked.output, repository))
    files.insert(canonicalPath(file));
  return files;
}

std::set<std::string> ignoredPaths(const std::string& repository) {
  return pathsIn(
      git(repository, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
          .output,
      repository);
}

}  // namespace smemlint::driver
