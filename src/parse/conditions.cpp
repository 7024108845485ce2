#include "conditions.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

#include "smemlint/parse/parsed.h"

namespace smemlint::parse {
namespace {

using namespace clang;
using Value = std::optional<std::int64_t>;

constexpr unsigned kMaxMacroDepth = 16;
constexpr std::size_t kMaxWords = 1000;
/// Stands for an operand that has no known value.
constexpr const char* kUnknown = "unknown";

Value numberIn(StringRef word) {
  std::int64_t number = 0;
  return word.rtrim("uUlL").getAsInteger(0, number) ? Value() : number;
}

int precedenceOf(StringRef sign) {
  constexpr auto kLevels = std::to_array<std::array<StringRef, 4>>({{"||"},
                                                                    {"&&"},
                                                                    {"|"},
                                                                    {"^"},
                                                                    {"&"},
                                                                    {"==", "!="},
                                                                    {"<", ">", "<=", ">="},
                                                                    {"<<", ">>"},
                                                                    {"+", "-"},
                                                                    {"*", "/", "%"}});
  const auto* level =
      llvm::find_if(kLevels, [&](const auto& signs) { return llvm::is_contained(signs, sign); });
  return level != kLevels.end() ? static_cast<int>(level - kLevels.begin()) : -1;
}

Value apply(Value left, StringRef sign, Value right) {
  if (sign == "&&" && (left == 0 || right == 0)) return 0;
  if (sign == "||" && (left.value_or(0) != 0 || right.value_or(0) != 0)) return 1;
  if (!left || !right) return std::nullopt;
  const std::int64_t a = *left;
  const std::int64_t b = *right;
  const auto bits = static_cast<std::uint64_t>(a);
  if (sign == "/" || sign == "%") return b <= 0 ? Value() : sign == "/" ? a / b : a % b;
  if (sign == "<<" || sign == ">>")
    return b < 0 || b > 63 ? Value() : sign == "<<" ? Value(bits << b) : a >> b;
  return llvm::StringSwitch<Value>(sign)
      .Case("&&", 1)
      .Case("||", 0)
      .Case("|", a | b)
      .Case("^", a ^ b)
      .Case("&", a & b)
      .Case("+", bits + b)
      .Case("-", bits - b)
      .Case("*", bits * b)
      .Case("!=", a != b)
      .Default(sign.contains(a < b    ? '<'
                             : a == b ? '='
                                      : '>'));
}

class Expression {
 public:
  explicit Expression(ArrayRef<std::string> words) : rest_(words) {}

  Value whole() {
    const Value value = choice();
    return rest_.empty() ? value : std::nullopt;
  }

 private:
  bool take(StringRef sign) {
    const bool isNext = !rest_.empty() && rest_.front() == sign;
    if (isNext) rest_ = rest_.drop_front();
    return isNext;
  }

  Value choice() {
    const Value test = binary(0);
    if (!take("?")) return test;
    const Value then = choice();
    const Value otherwise = take(":") ? choice() : std::nullopt;
    return !test ? std::nullopt : test != 0 ? then : otherwise;
  }

  Value binary(int least) {
    Value left = unary();
    while (!rest_.empty() && precedenceOf(rest_.front()) >= least) {
      const StringRef sign = rest_.consume_front();
      left = apply(left, sign, binary(precedenceOf(sign) + 1));
    }
    return left;
  }

  Value unary() {
    if (take("!")) return apply(unary(), "==", 0);
    if (take("-")) return apply(0, "-", unary());
    if (!take("(")) return rest_.empty() ? Value() : numberIn(rest_.consume_front());
    const Value inner = choice();
    return take(")") ? inner : std::nullopt;
  }

  ArrayRef<std::string> rest_;
};

/// Takes a macro's arguments off `words`, which start with their `(`.
std::vector<std::vector<std::string>> takeArguments(ArrayRef<std::string>& words) {
  std::vector<std::vector<std::string>> arguments(1);
  words = words.drop_front();
  for (int depth = 1; !words.empty();) {
    const std::string& word = words.consume_front();
    depth += nesting(word);
    if (depth == 0) break;
    if (depth == 1 && word == ",")
      arguments.emplace_back();
    else
      arguments.back().push_back(word);
  }
  return arguments;
}

}  // namespace

Tokens restOfLine(SourceLocation start, const Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(start);
  const StringRef text = sources.getBufferData(file);
  Lexer lexer({}, preprocessor.getLangOpts(), text.begin(), text.begin() + offset, text.end());
  Tokens tokens;
  for (Token token{}; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (!tokens.empty() && token.isAtStartOfLine()) break;
    // A token at the start of a continued line begins with the backslash.
    tokens.push_back(
        StringRef(lexer.getBufferLocation() - token.getLength(), token.getLength()).ltrim("\\\r\n"));
  }
  return tokens;
}

Tokens conditionOf(ArrayRef<StringRef> directive) {
  Tokens condition;
  if (directive.front().ends_with("ndef")) condition.emplace_back("!");
  if (directive.front().ends_with("def")) condition.emplace_back("defined");
  llvm::append_range(condition, directive.drop_front());
  return condition;
}

const MacroInfo* ConditionEvaluator::definitionOf(StringRef name) const {
  const IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
  return where_.isValid() ? preprocessor_.getMacroDefinitionAtLoc(identifier, where_).getMacroInfo()
                          : preprocessor_.getMacroInfo(identifier);
}

std::optional<bool> ConditionEvaluator::holds(ArrayRef<StringRef> condition, const Macros& changed) {
  Words expanded;
  expand(Words(condition.begin(), condition.end()), changed, 0, expanded);
  const Value value = expanded.size() < kMaxWords ? Expression(expanded).whole() : std::nullopt;
  return value ? std::optional(*value != 0) : std::nullopt;
}

void ConditionEvaluator::expand(ArrayRef<std::string> words, const Macros& changed, unsigned depth,
                                Words& result) {
  while (!words.empty() && result.size() < kMaxWords) {
    std::string word = words.consume_front();
    if (word.empty() || !isName(word)) {
      if (const Value number = numberIn(word)) numbers.insert(*number);
      result.push_back(word);
      continue;
    }
    const bool isTest = word == "defined" && !words.empty();
    if (isTest)
      word = words.front() == "(" ? llvm::join(takeArguments(words).front(), "") : words.consume_front();
    const StringRef keyword = llvm::StringSwitch<StringRef>(word)
                                  .Case("true", "1")
                                  .Case("false", "0")
                                  .Case("and", "&&")
                                  .Case("or", "||")
                                  .Case("not", "!")
                                  .Default("");
    if (!keyword.empty()) {
      result.emplace_back(keyword);
      continue;
    }
    names.insert(word);
    const auto other = changed.find(word);
    const MacroInfo* macro = other == changed.end() ? definitionOf(word) : nullptr;
    const bool isCall = !words.empty() && words.front() == "(" &&
                        (macro == nullptr || macro->isFunctionLike() || macro->isBuiltinMacro());
    const auto arguments = isCall ? takeArguments(words) : std::vector<Words>();
    if (other != changed.end()) {
      const Tokens text = tokensOf(other->second);
      if (other->second == kUnknownMacro || depth > kMaxMacroDepth)
        result.emplace_back(kUnknown);
      else if (isTest || other->second.empty())
        result.emplace_back(other->second.empty() ? "0" : "1");
      else
        expand(Words(text.begin(), text.end()), changed, depth + 1, result);
    } else if (isTest || (macro == nullptr && !isCall))
      result.emplace_back(macro != nullptr ? "1" : "0");
    else if (macro == nullptr || macro->isBuiltinMacro() || depth > kMaxMacroDepth)
      result.emplace_back(kUnknown);
    else
      expand(substitute(*macro, arguments), changed, depth + 1, result);
  }
}

ConditionEvaluator::Words ConditionEvaluator::substitute(const MacroInfo& macro,
                                                         ArrayRef<Words> arguments) const {
  Words body;
  for (const Token& token : macro.tokens()) {
    const auto parameter = static_cast<std::size_t>(macro.getParameterNum(token.getIdentifierInfo()));
    llvm::append_range(
        body, parameter < arguments.size() ? arguments[parameter] : Words{preprocessor_.getSpelling(token)});
  }
  return body;
}

}  // namespace smemlint::parse
