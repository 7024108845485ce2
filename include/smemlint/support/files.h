#pragma once

#include <string>
#include <string_view>

namespace smemlint {

std::string absolutePath(std::string_view path, std::string_view directory);

/// Resolves dots and, if the file exists, symbolic links.
std::string canonicalPath(std::string_view path);

/// Canonicalises all but the last component of a path.
std::string inCanonicalFolder(std::string_view path);

bool liesUnder(std::string_view path, std::string_view directory);

/// Whether `#include <name>` could resolve to `file`.
bool couldName(std::string_view name, std::string_view file);

/// The nearest folder at or above `path` that has a `.git`, or an empty string.
std::string repositoryOf(std::string_view path);

/// A file's repository, else `directory` if it contains the file, else its folder.
std::string rootOf(const std::string& file, const std::string& directory);

/// The part of `other` below the innermost folder that also holds `file`.
std::string_view wayTo(std::string_view file, std::string_view other);
/// The steps up from `file` to a folder that also holds `other`, and then those down to it.
std::pair<std::size_t, std::size_t> distanceBetween(std::string_view file, std::string_view other);

/// `path` relative to `directory` if it lies under it, else unchanged.
std::string displayPath(std::string_view path, std::string_view directory);

/// Throws InputError if the file is unreadable or not text.
std::string readTextFile(const std::string& path);

/// Why these bytes cannot be read as text, or an empty string.
std::string whyNotText(std::string_view bytes);

std::string_view withoutByteOrderMark(std::string_view text);

}  // namespace smemlint
