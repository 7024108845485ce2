#pragma once

#include <map>
#include <set>

#include "smemlint/support/sources.h"

namespace smemlint::project {

/// How a path differs from a revision.
struct Change {
  enum class Kind : std::uint8_t {
    Edited,
    Added,
    Untracked,
    Removed,
    Unsaved,     ///< Changed only in an editor.
    Redirected,  ///< The path is or was a symlink or a submodule.
  };

  Kind kind = Kind::Edited;
  std::string repository;
  std::string blob;  ///< The object id of the old text, if any.

  [[nodiscard]] bool isNew() const { return kind == Kind::Added || kind == Kind::Untracked; }
};

/// By path, in a canonical folder.
using Changes = std::map<std::string, Change>;

/// Diffs the working tree, with submodules, against a revision. Throws an InputError.
Changes changesSince(const std::string& revision, const std::string& directory);

/// The base revision of a pre-commit run.
std::string revisionOfHook(const std::string& directory);

/// The pre-change texts of `files`, where Git has them.
Texts earlierTexts(const std::set<std::string>& files, const Changes& changes);

/// The untracked paths that Git ignores; empty if Git fails.
std::set<std::string> ignoredPaths(const std::string& repository);

}  // namespace smemlint::project
