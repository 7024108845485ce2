#include "python_tokens.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::project::python {
namespace {

using llvm::StringRef;

bool isQuote(char c) { return c == '"' || c == '\''; }

/// Reads a string literal from its opening quote on.
std::string takeString(StringRef& rest) {
  const StringRef quotes = rest.take_front(rest.starts_with(std::string(3, rest.front())) ? 3 : 1);
  std::string text;
  for (rest = rest.substr(quotes.size()); !rest.empty() && !rest.consume_front(quotes);
       rest = rest.substr(1)) {
    if (rest.size() > 1) rest.consume_front("\\");
    text += rest.front();
  }
  return text;
}

Token takeToken(StringRef& rest) {
  const StringRef word = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (word.size() <= 2 && word.size() < rest.size() && isQuote(rest[word.size()]) &&
      word.find_first_not_of("rbfuRBFU") == StringRef::npos) {
    rest = rest.substr(word.size());
    return {word.contains_insensitive('f') ? Token::Kind::FormatString : Token::Kind::String,
            takeString(rest)};
  }
  const bool isPair = rest.size() > 1 && rest[1] == '=' && StringRef("=!<>+").contains(rest.front());
  const StringRef text = word.empty() ? rest.take_front(isPair ? 2 : 1) : word;
  rest = rest.substr(text.size());
  return {word.empty() ? Token::Kind::Sign : Token::Kind::Word, text.str()};
}

}  // namespace

int nesting(const Token& token) {
  if (token.kind != Token::Kind::Sign) return 0;
  return StringRef("([{").contains(token.text) ? 1 : StringRef(")]}").contains(token.text) ? -1 : 0;
}

std::vector<Line> linesOf(StringRef source) {
  std::vector<Line> lines;
  while (!source.empty()) {
    Line line{.indent = source.size() - source.ltrim(" \t").size()};
    for (int depth = 0; !(source = source.ltrim(" \t\r\f")).empty();) {
      if (source.starts_with("#")) {
        source = source.drop_until([](char c) { return c == '\n'; });
      } else if (source.consume_front("\n")) {
        if (depth <= 0) break;
      } else if (!source.consume_front("\\\n") && !source.consume_front("\\\r\n")) {
        depth += nesting(line.tokens.emplace_back(takeToken(source)));
      }
    }
    if (!line.tokens.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace smemlint::project::python
