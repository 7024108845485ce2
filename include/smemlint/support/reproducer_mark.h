#pragma once

#include <string_view>

namespace smemlint {

/// What every reproducer starts with, and is known by.
inline constexpr std::string_view kReproducerMark = "// Written by smemlint, to show a finding of ";

}  // namespace smemlint
