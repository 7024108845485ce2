#pragma once

#include <string_view>

namespace smemlint::report {

/// The Markdown of docs/rules/ID.md, which the build embeds. Empty if there is no such page.
std::string_view rulePage(std::string_view id);

}  // namespace smemlint::report
