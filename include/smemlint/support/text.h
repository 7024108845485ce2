#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace smemlint {

/// Safe to show on a terminal: control characters become <U+001B> and invalid bytes <E9>.
std::string printable(std::string_view text);

/// Invalid bytes become U+FFFD.
std::string validUtf8(std::string_view text);

/// Converts a byte column to characters, or UTF-16 code units.
std::uint32_t characterColumn(std::string_view line, std::uint32_t byteColumn);
std::uint32_t utf16Column(std::string_view line, std::uint32_t byteColumn);

/// Whether `text` contains `word` as a whole word.
bool hasWord(std::string_view text, std::string_view word);

/// "1 kernel", "2 kernels".
std::string counted(std::size_t count, std::string_view noun);

/// "; did you mean 'x'?" if a candidate is close to `word`, else empty.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace smemlint
