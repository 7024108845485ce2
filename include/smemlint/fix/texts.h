#pragma once

#include <map>
#include <span>
#include <string>

#include "smemlint/model/finding.h"
#include "smemlint/support/error.h"
#include "smemlint/support/sources.h"

namespace smemlint::fix {

/// `edits` belong to this text and do not overlap. Insertions at one place keep their order.
std::string applyEdits(std::string_view text, std::span<const Edit> edits);

/// `addition` with the end that a line of `text` has.
std::string withLineEndsOf(std::string_view text, std::uint32_t line, std::string_view addition);

/// As `patch -p1` reads it. Empty if the two are equal.
std::string unifiedDiff(const std::string& name, std::string_view before, std::string_view after);

InputError changedMeanwhile(const std::string& path);

/// Writes all the edited files or none, since one fix may span several. Throws an InputError that names the
/// cause, such as a file that is read-only or no longer holds its original.
void replaceFiles(const Texts& originals, const Texts& edited);

}  // namespace smemlint::fix
