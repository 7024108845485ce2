#pragma once

#include <set>
#include <string>

namespace smemlint::driver {

/// The canonical paths of the files that differ from a revision, new and deleted ones included. Throws an
/// InputError that names the cause.
std::set<std::string> changedFiles(const std::string& directory, const std::string& revision);

/// The untracked files and folders that Git ignores in a repository. None if Git cannot tell.
std::set<std::string> ignoredPaths(const std::string& repository);

}  // namespace smemlint::driver
