#pragma once

#include <span>

#include "smemlint/model/finding.h"
#include "smemlint/support/error.h"
#include "smemlint/support/sources.h"

namespace smemlint::fix {

/// Applies non-overlapping edits. Insertions at the same place keep their order.
std::string applyEdits(std::string_view text, std::span<const Edit> edits);

/// Converts `addition` to the line ending that `line` of `text` uses.
std::string withLineEndsOf(std::string_view text, std::uint32_t line, std::string_view addition);

/// A diff for `patch -p1`. Empty if the texts are equal.
std::string unifiedDiff(const std::string& name, std::string_view before, std::string_view after);

InputError changedMeanwhile(const std::string& path);

/// Writes all edited files or none. Throws InputError if a file is read-only or differs from its original.
void replaceFiles(const Texts& originals, const Texts& edited);

}  // namespace smemlint::fix
