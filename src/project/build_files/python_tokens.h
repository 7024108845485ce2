#pragma once

#include <cstdint>

#include "target.h"

namespace smemlint::project::python {

struct Token {
  enum class Kind : std::uint8_t { Word, String, FormatString, Sign };

  Kind kind = Kind::Sign;
  std::string text;  ///< A string's text, without its quotes.

  [[nodiscard]] bool isString() const { return kind == Kind::String || kind == Kind::FormatString; }
  bool operator==(llvm::StringRef spelling) const { return !isString() && text == spelling; }
};

/// A logical line, which brackets and backslashes may spread over several.
struct Line {
  std::size_t indent = 0;
  std::vector<Token> tokens;  ///< Never empty.
};

std::vector<Line> linesOf(llvm::StringRef source);

/// 1 for an opening bracket, -1 for a closing one, otherwise 0.
int nesting(const Token& token);

}  // namespace smemlint::project::python
