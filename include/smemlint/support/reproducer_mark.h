#pragma once

#include <string_view>

namespace smemlint {

/// The prefix that identifies a file as a reproducer.
inline constexpr std::string_view kReproducerMark = "// Written by smemlint, to show a finding of ";

}  // namespace smemlint
