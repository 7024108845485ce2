#pragma once

#include <string>
#include <string_view>

namespace smemlint::report {

/// The page of a rule as a terminal shows it: without the marks of Markdown, and with its tables lined up.
std::string plainPage(std::string_view markdown);

}  // namespace smemlint::report
