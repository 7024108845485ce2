#pragma once

#include <map>
#include <span>
#include <string>

#include "smemlint/rules/finding.h"

namespace smemlint::fix {

/// The bytes of files, by canonical path.
using Texts = std::map<std::string, std::string>;

/// `edits` belong to this text and do not overlap. Insertions at one place keep their order.
std::string applyEdits(std::string_view text, std::span<const Edit> edits);

/// `addition` with the line ends that `text` uses.
std::string withLineEndsOf(std::string_view text, std::string_view addition);

/// As `patch -p1` reads it. Empty if the two are equal.
std::string unifiedDiff(const std::string& name, std::string_view before, std::string_view after);

/// Throws an InputError if the file is read-only or no longer holds `expected`.
void checkReplaceable(const std::string& path, std::string_view expected);

/// Replaces a file in one step and keeps its permissions. Throws an InputError that names the cause.
void replaceFile(const std::string& path, std::string_view text);

}  // namespace smemlint::fix
