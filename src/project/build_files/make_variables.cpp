#include "make_variables.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::project::make {
namespace {

using llvm::StringRef;

/// Limits on one expansion, since variables can refer to themselves.
constexpr unsigned kMaxReferences = 1000;
constexpr std::size_t kMaxValueSize = 1 << 16;

llvm::SmallVector<StringRef> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return words;
}

/// A function that changes each word of its last operand; nothing for any other.
std::optional<std::string> changeWord(StringRef function, const Words& operands, StringRef word) {
  const StringRef first = StringRef(operands.front()).trim();
  const std::size_t name = word.rfind('/') + 1;
  if (llvm::is_contained({"wildcard", "strip", "sort", "abspath", "realpath"}, function)) return word.str();
  if (function == "dir") return name == 0 ? "./" : word.take_front(name).str();
  if (function == "notdir") return word.substr(name).str();
  if (function == "basename") return word.rsplit('.').first.str();
  if (function == "addprefix") return (first + word).str();
  if (function == "addsuffix") return (word + first).str();
  if (function.starts_with("filter")) {
    const bool matches =
        llvm::any_of(wordsOf(first), [&](StringRef pattern) { return stemOf(word, pattern).has_value(); });
    return matches == (function == "filter") ? word.str() : "";
  }
  if (operands.size() != 3 || first.empty()) return std::nullopt;
  if (function == "subst") return llvm::join(llvm::split(word, first), operands[1]);
  const std::optional<StringRef> stem = stemOf(word, first);
  return function != "patsubst" ? std::nullopt
                                : std::optional(stem ? withStem(operands[1], *stem) : word.str());
}

}  // namespace

std::pair<StringRef, StringRef> splitOutside(StringRef text, StringRef signs) {
  int depth = 0;
  for (const auto [at, c] : llvm::enumerate(text)) {
    if (depth == 0 && signs.contains(c)) return {text.take_front(at), text.substr(at + 1)};
    depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
  }
  return {text, {}};
}

std::optional<StringRef> stemOf(StringRef word, StringRef pattern) {
  const auto [prefix, suffix] = pattern.split('%');
  const bool matches =
      word.consume_front(prefix) && word.consume_back(suffix) && (pattern.contains('%') || word.empty());
  return matches ? std::optional(word) : std::nullopt;
}

std::string withStem(StringRef pattern, StringRef stem) {
  return llvm::join(llvm::split(pattern, '%'), stem);
}

void Variables::assign(StringRef line) {
  const auto [left, text] = splitOutside(line, "=");
  const StringRef words = left.rtrim(":+?! \t");
  const std::string name = expand(words.substr(words.find_last_of(" \t") + 1));
  const std::string value = left.ends_with(":")   ? expand(text.trim())
                            : left.ends_with("!") ? std::string{kUnknown}
                                                  : text.trim().str();
  if (left.ends_with("?"))
    values.try_emplace(name, value);
  else if (left.ends_with("+"))
    values[name] += ' ' + value;
  else
    values[name] = value;
}

std::string Variables::expand(StringRef text) {
  references_ = 0;
  return expandWithin(text);
}

std::string Variables::expandWithin(StringRef text) {
  std::string result;
  while (text.contains('$')) {
    if (++references_ > kMaxReferences || result.size() > kMaxValueSize) return {kUnknown};
    result += text.split('$').first;
    text = text.split('$').second;
    StringRef reference = text.take_front();
    text = text.substr(1);
    if (reference == "(" || reference == "{") std::tie(reference, text) = splitOutside(text, ")}");
    result += reference == "$" ? "$" : valueOf(reference);
  }
  return result + text.str();
}

std::string Variables::valueOf(StringRef reference) {
  if (const auto [function, operands] = splitOutside(reference, " "); !operands.empty())
    return call(function, operands);
  const auto [variable, change] = splitOutside(reference, ":");
  if (const auto [from, to] = change.split('='); !change.empty()) {
    const char* stem = from.contains('%') ? "" : "%";
    return call("patsubst", (stem + from + "," + stem + to + ",$(" + variable + ")").str());
  }
  const std::string name = expandWithin(variable);
  const auto found = values.find(name);
  // The environment or `configure` may name the compiler.
  return found != values.end() ? expandWithin(std::string(found->second)) : name == "NVCC" ? "nvcc" : "";
}

std::string Variables::call(StringRef function, StringRef operands) {
  if (function == "eval") return toEvaluate += expandWithin(operands) + '\n', "";
  if (function == "shell" && llvm::is_contained({"uname", "uname -s"}, operands.trim())) return "Linux";
  if (function == "foreach") {
    const auto [variable, rest] = splitOutside(operands, ",");
    const auto [listed, body] = splitOutside(rest, ",");
    const std::string list = expandWithin(listed);
    std::string result;
    for (const StringRef item : wordsOf(list)) {
      values[variable.trim().str()] = item;
      result += expandWithin(body) + ' ';
    }
    return result;
  }

  Words given;
  for (StringRef rest = operands; !rest.empty(); rest = splitOutside(rest, ",").second)
    given.push_back(expandWithin(splitOutside(rest, ",").first));
  const StringRef first = StringRef(given.front()).trim();
  if (function == "call") {
    for (const auto [index, value] : llvm::enumerate(given)) values[std::to_string(index)] = value;
    return expandWithin("$(" + first.str() + ")");
  }
  if (function == "if" && !first.contains(kUnknown)) {
    given.resize(3);
    return given[StringRef(given[0]).trim().empty() ? 2 : 1];
  }
  if (function == "firstword") return llvm::getToken(first).first.str();
  if (function == "lastword") return first.substr(first.rfind(' ') + 1).str();
  Words results;
  for (const StringRef word : wordsOf(given.back()))
    results.push_back(changeWord(function, given, word).value_or(std::string{kUnknown}));
  return StringRef(llvm::join(results, " ")).trim().str();
}

}  // namespace smemlint::project::make
