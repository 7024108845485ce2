#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "smemlint/support/sources.h"

namespace smemlint::project {

/// How a path differs from a revision.
struct Change {
  enum class Kind : std::uint8_t {
    Edited,
    Added,
    Untracked,
    Removed,
    Unsaved,     ///< Only in an editor; the disk has the earlier text.
    Redirected,  ///< It is or was a link or a submodule, so any path through it may lead elsewhere.
  };

  Kind kind = Kind::Edited;
  std::string repository;
  std::string blob;  ///< Git's name for the earlier text, if there is one.

  [[nodiscard]] bool isNew() const { return kind == Kind::Added || kind == Kind::Untracked; }
};

/// By path, in a canonical folder.
using Changes = std::map<std::string, Change>;

/// What differs between a revision and the working tree, within submodules too. Throws an InputError that
/// names the cause.
Changes changesSince(const std::string& revision, const std::string& directory);

/// The revision that the files which pre-commit names are measured against.
std::string revisionOfHook(const std::string& directory);

/// The earlier texts of those of the files that had one, and that Git can still give.
Texts earlierTexts(const std::set<std::string>& files, const Changes& changes);

/// The untracked files and folders that Git ignores in a repository. None if Git cannot tell.
std::set<std::string> ignoredPaths(const std::string& repository);

}  // namespace smemlint::project
