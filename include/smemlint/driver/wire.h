#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "smemlint/analysis/analyze.h"

namespace smemlint::driver {

/// A result as it travels from a worker to its parent. Both are one executable, so the format has no version.
std::string encode(const analysis::FileResult& result);

/// Nothing if the bytes were cut short.
std::optional<analysis::FileResult> decode(std::string_view bytes);

}  // namespace smemlint::driver
