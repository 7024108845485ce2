#include "smemlint/project/function_names.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::project {
namespace {

using llvm::StringRef;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Splits text into words and single other characters, without comments and strings.
std::vector<StringRef> tokenize(StringRef text) {
  std::vector<StringRef> tokens;
  while (!(text = text.ltrim()).empty()) {
    if (text.starts_with("//")) {
      text = text.split('\n').second;
    } else if (text.consume_front("/*")) {
      text = text.split("*/").second;
    } else if (text.consume_front("\"")) {
      while (!text.empty() && text.front() != '"' && text.front() != '\n')
        text = text.substr(text.front() == '\\' ? 2 : 1);
      text = text.substr(1);
    } else {
      tokens.push_back(isWordCharacter(text.front()) ? text.take_while(isWordCharacter) : text.take_front());
      text = text.drop_front(tokens.back().size());
    }
  }
  return tokens;
}

/// The position after the bracket that closes the one at `open`, or that of a `;` or `{` that comes first.
std::size_t pastBrackets(llvm::ArrayRef<StringRef> tokens, std::size_t open, StringRef closer) {
  std::size_t at = open;
  for (int depth = 0; at < tokens.size() && tokens[at] != ";" && tokens[at] != "{";) {
    depth += tokens[at] == tokens[open] ? 1 : tokens[at] == closer ? -1 : 0;
    ++at;
    if (depth == 0) break;
  }
  return at;
}

}  // namespace

FunctionNames FunctionNames::in(StringRef text) {
  const std::vector<StringRef> tokens = tokenize(text);
  const auto at = [&](std::size_t position) {
    return position < tokens.size() ? tokens[position] : StringRef(";");
  };
  FunctionNames names;
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const StringRef word = tokens[position];
    if (!isWordCharacter(word.front()) ||
        llvm::is_contained({"if", "for", "while", "switch", "catch", "constexpr"}, word))
      continue;
    // Look past the scopes before the name, and the template arguments after it.
    std::size_t start = position;
    while (at(start - 1) == ":" && at(start - 2) == ":" && isWordCharacter(at(start - 3).front())) start -= 3;
    const StringRef before = at(start - 1);
    if (before == "." || (before == ">" && at(start - 2) == "-") || tokens[start] == "std") continue;
    const auto isLaunch = [&](std::size_t first) {
      return at(first) == "<" && at(first + 1) == "<" && at(first + 2) == "<";
    };
    const std::size_t next = at(position + 1) == "<" && !isLaunch(position + 1)
                                 ? pastBrackets(tokens, position + 1, ">")
                                 : position + 1;
    if (isLaunch(next)) {
      names.called.insert(word);
    } else if (at(next) != "(") {
      if (!isWordCharacter(before.front()) || before == "return") names.values.insert(word);
    } else if (const std::size_t end = pastBrackets(tokens, next, ")");
               at(end - 1) == ")" && at(end) == "{" && before != "(" && before != "!") {
      names.defined.insert(word);
    } else if (!isWordCharacter(before.front()) || llvm::is_contained({"return", "else", "do"}, before)) {
      names.called.insert(word);
      if (before == "*" || before == "&" || before == ">") names.declared.insert(word);
    } else {
      names.declared.insert(word);
    }
  }
  return names;
}

}  // namespace smemlint::project
