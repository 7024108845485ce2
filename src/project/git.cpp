#include "smemlint/project/git.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/programs.h"

// These commands must work with the oldest Git in docs/install.md.

namespace smemlint::project {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;
using Kind = Change::Kind;

ProgramOutcome git(const std::string& repository, const std::vector<std::string>& arguments,
                   std::string_view input = {}) {
  // Unset a hook's GIT_* variables, which are wrong in a submodule. Disable fsmonitor, which runs a program;
  // old Git would take "false" for a program name.
  std::vector<std::string> command{
      "env",      "-uGIT_DIR", "-uGIT_WORK_TREE", "-uGIT_INDEX_FILE", "git", "-C",
      repository, "-c",        "core.fsmonitor="};
  llvm::append_range(command, arguments);
  return runProgram(command, input);
}

/// Empty if there is no such commit.
std::string commitOf(const std::string& repository, const std::string& name) {
  return StringRef(git(repository, {"rev-parse", "--verify", "--quiet", name + "^{commit}"}).output)
      .trim()
      .str();
}

std::set<std::string> pathsIn(StringRef listing, const std::string& repository) {
  std::set<std::string> paths;
  for (const StringRef name : llvm::split(listing, '\0')) {
    if (!name.empty()) paths.insert(absolutePath(name.rtrim('/'), repository));
  }
  return paths;
}

bool isRepository(const std::string& path) {
  return !fs::is_symlink_file(path) && fs::exists(path + "/.git");
}

/// With an empty `revision`, every file is new.
void addChanges(const std::string& repository, const std::string& revision, Changes& changes) {
  const auto ask = [&](const std::vector<std::string>& arguments) {
    ProgramOutcome outcome = git(repository, arguments);
    if (!outcome.succeeded)
      throw InputError("cannot tell what differs from '{}': {}", revision.empty() ? "HEAD" : revision,
                       outcome.complaint);
    return std::move(outcome.output);
  };
  const auto addNew = [&](const std::string& listing, Kind kind) {
    for (const std::string& path : pathsIn(listing, repository)) {
      if (isRepository(path))
        addChanges(path, "", changes);
      else
        changes[path] = {fs::is_symlink_file(path) ? Kind::Redirected : kind};
    }
  };
  addNew(ask({"ls-files", "-z", "--others", "--exclude-standard"}), Kind::Untracked);
  if (revision.empty()) return addNew(ask({"ls-files", "-z"}), Kind::Added);

  const std::string listing =
      ask({"diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none", revision, "--"});
  // Each record is ":MODE MODE OBJECT OBJECT STATUS", the earlier first, and then a path.
  for (StringRef rest = listing; !rest.empty();) {
    llvm::SmallVector<StringRef> fields;
    rest.split('\0').first.ltrim(':').split(fields, ' ');
    rest = rest.split('\0').second;
    const std::string path = absolutePath(rest.split('\0').first, repository);
    rest = rest.split('\0').second;
    if (fields.size() < 3) throw InputError("cannot read what Git says about {}", path);
    const auto isPlain = [](StringRef mode) { return mode.starts_with("10") || mode == "000000"; };
    if (isRepository(path)) {
      // A shallow submodule lacks its earlier commit.
      addChanges(path, commitOf(path, fields[2].str()), changes);
    } else if (!isPlain(fields[0]) || !isPlain(fields[1]) || fs::is_symlink_file(path)) {
      changes[path] = {Kind::Redirected};
    } else if (fields[0] == "000000") {
      changes[path] = {Kind::Added};
    } else {
      changes[path] = {fs::exists(path) ? Kind::Edited : Kind::Removed, repository, fields[2].str()};
    }
  }
}

}  // namespace

Changes changesSince(const std::string& revision, const std::string& directory) {
  const std::string repository = repositoryOf(directory);
  if (repository.empty()) throw InputError("--changed needs a Git repository, and {} is in none", directory);
  if (revision.starts_with('-'))
    throw InputError("cannot tell what differs from '{}': it is no revision", revision);
  Changes changes;
  // Before the first commit, there is no HEAD.
  addChanges(repository, revision == "HEAD" ? commitOf(repository, revision) : revision, changes);
  return changes;
}

std::string revisionOfHook(const std::string& directory) {
  const std::string from = llvm::sys::Process::GetEnv("PRE_COMMIT_FROM_REF").value_or("");
  if (from.empty() || from.starts_with('-')) return "HEAD";
  const ProgramOutcome base = git(directory, {"merge-base", from, "HEAD"});
  return base.succeeded ? StringRef(base.output).trim().str() : from;
}

Texts earlierTexts(const std::set<std::string>& files, const Changes& changes) {
  std::map<std::string, std::vector<std::string>> filesIn;
  for (const std::string& file : files) {
    if (const Change& change = changes.at(file); !change.blob.empty())
      filesIn[change.repository].push_back(file);
  }
  Texts texts;
  for (const auto& [repository, own] : filesIn) {
    std::string blobs;
    for (const std::string& file : own) blobs += changes.at(file).blob + '\n';
    const std::string output = git(repository, {"cat-file", "--batch"}, blobs).output;
    // Each answer is "OBJECT missing\n" or "OBJECT blob SIZE\nCONTENT\n".
    StringRef rest = output;
    for (const std::string& file : own) {
      const auto [head, body] = rest.split('\n');
      std::size_t size = 0;
      const bool isThere = llvm::to_integer(head.rsplit(' ').second, size) && size < body.size();
      if (isThere) texts[file] = body.take_front(size);
      rest = isThere ? body.drop_front(size + 1) : body;
    }
  }
  return texts;
}

std::set<std::string> ignoredPaths(const std::string& repository) {
  return pathsIn(
      git(repository, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
          .output,
      repository);
}

}  // namespace smemlint::project
