#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace smemlint::test {

/// Inputs for property tests, the same on every run and platform.
class Random {
 public:
  static constexpr int kRounds = 300;

  explicit Random(unsigned seed = 1) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[below(choices.size())]);
  }

  /// Up to `limit` of the pieces, joined.
  std::string sequence(std::initializer_list<std::string_view> pieces, std::size_t limit) {
    std::string text;
    for (std::size_t left = below(limit + 1); left > 0; --left) text += pick(pieces);
    return text;
  }

  /// Text made of what has a meaning in some report format, or is not valid in any.
  std::string awkwardText() {
    return sequence({"a",  " ", "\t", "\n",  "\r", "\x1b[31m", "\x7f", "\xE9", "\xF0\x9F", "é",  "漢",
                     "😀", "{", "}",  "{0}", "%",  "%0A",      "::",   ",",    "\"",       "\\", "[x](1)"},
                    12);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace smemlint::test
