#pragma once

#include <string>
#include <string_view>

namespace smemlint::report {

/// Long lists of template arguments become `<...>`, for the formats that people read.
std::string foldTemplateArguments(std::string_view text);

}  // namespace smemlint::report
