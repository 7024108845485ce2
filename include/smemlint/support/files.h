#pragma once

#include <string>
#include <string_view>

namespace smemlint {

/// `path` if it is absolute, else `path` under `directory`.
std::string absolutePath(std::string_view path, std::string_view directory);

/// The one name of a file: without dots and, if it exists, without symbolic links.
std::string canonicalPath(std::string_view path);

/// Only the last part may be a symbolic link, or not exist.
std::string inCanonicalFolder(std::string_view path);

/// Whether `path` is `directory`, or lies in it at any depth.
bool liesUnder(std::string_view path, std::string_view directory);

/// Whether an #include of that name could mean the file, given the right include folder.
bool couldName(std::string_view name, std::string_view file);

/// The nearest folder at or above `path` that has a `.git`, or an empty string.
std::string repositoryOf(std::string_view path);

/// The tree that a file belongs to: its repository, else `directory` if it lies there, else its own folder.
std::string rootOf(const std::string& file, const std::string& directory);

/// `path` relative to `directory` if it lies under it, else unchanged.
std::string displayPath(std::string_view path, std::string_view directory);

/// The bytes of a text file. Throws an InputError that names the file and the cause.
std::string readTextFile(const std::string& path);

/// Why these bytes cannot be read as text, or an empty string.
std::string whyNotText(std::string_view bytes);

std::string_view withoutByteOrderMark(std::string_view text);

}  // namespace smemlint
