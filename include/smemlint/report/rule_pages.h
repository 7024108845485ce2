#pragma once

#include <string>
#include <string_view>

namespace smemlint::report {

/// The embedded docs/rules/ID.md, or empty.
std::string_view rulePage(std::string_view id);

/// Renders a rule's Markdown page as plain text.
std::string plainPage(std::string_view markdown);

}  // namespace smemlint::report
