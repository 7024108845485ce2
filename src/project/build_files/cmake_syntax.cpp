#include "cmake_syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VersionTuple.h>

#include "smemlint/support/platforms.h"

namespace smemlint::project::cmake {
namespace {

using llvm::StringRef;

constexpr unsigned kMaxNesting = 64;
/// A longer value becomes unknown, since a loop can double one again and again.
constexpr std::size_t kMaxValueSize = 1 << 18;

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

class Parser {
 public:
  explicit Parser(StringRef text) : rest_(text) {}

  std::vector<Command> all() {
    std::vector<Command> commands;
    std::vector<std::vector<Command>*> open{&commands};
    while (std::optional<Command> command = next()) {
      const StringRef name = command->name;
      const bool continues = name == "elseif" || name == "else";
      const bool ends = name.starts_with("end") && startsBlock(name.drop_front(3));
      if ((continues || ends) && open.size() > 1) open.pop_back();
      if (ends) continue;
      const bool opens = continues || startsBlock(name);
      open.back()->push_back(std::move(*command));
      if (opens) open.push_back(&open.back()->back().body);
      if (open.size() > kMaxNesting) break;
    }
    return commands;
  }

 private:
  static bool startsBlock(StringRef name) {
    return llvm::is_contained({"if", "foreach", "while", "function", "macro"}, name);
  }

  std::optional<Command> next() {
    while (skipBlanks(), !rest_.empty()) {
      const StringRef name = rest_.take_while(isNameCharacter);
      rest_ = rest_.drop_front(std::max<std::size_t>(name.size(), 1)).ltrim(" \t");
      if (!name.empty() && rest_.consume_front("(")) return Command{name.lower(), arguments()};
    }
    return std::nullopt;
  }

  std::vector<Argument> arguments() {
    std::vector<Argument> found;
    for (int depth = 1; skipBlanks(), !rest_.empty();) {
      if (rest_.front() == '(' || rest_.front() == ')') {
        depth += rest_.front() == '(' ? 1 : -1;
        found.push_back({rest_.take_front().str()});
        rest_ = rest_.drop_front();
        if (depth == 0) return {found.begin(), found.end() - 1};
      } else if (const std::optional<StringRef> text = bracketed()) {
        found.push_back({text->str(), true});
      } else {
        found.push_back(word());
      }
    }
    return found;
  }

  /// Reads a quoted argument, or a plain one, which may have quotes inside as in `-DNAME="a b"`.
  Argument word() {
    Argument argument{.isQuoted = rest_.consume_front("\"")};
    for (bool inQuotes = argument.isQuoted; !rest_.empty(); rest_ = rest_.substr(1)) {
      if (!inQuotes && StringRef(" \t\r\n()#").contains(rest_.front())) break;
      if (argument.isQuoted && rest_.consume_front("\"")) break;
      if (rest_.front() == '"') inQuotes = !inQuotes;
      const bool isEscaped = rest_.size() > 1 && rest_.consume_front("\\");
      if (!isEscaped || !StringRef("\r\n").contains(rest_.front())) argument.text += rest_.front();
    }
    return argument;
  }

  /// Reads `[==[ text ]==]`, if that comes next.
  std::optional<StringRef> bracketed() {
    const StringRef signs = rest_.substr(1).take_while([](char c) { return c == '='; });
    if (!rest_.starts_with("[") || !rest_.substr(signs.size() + 1).starts_with("[")) return std::nullopt;
    StringRef text;
    std::tie(text, rest_) = rest_.substr(signs.size() + 2).split("]" + signs.str() + "]");
    return text;
  }

  void skipBlanks() {
    for (rest_ = rest_.ltrim(); rest_.consume_front("#"); rest_ = rest_.ltrim()) {
      if (!bracketed()) rest_ = rest_.split('\n').second;
    }
  }

  StringRef rest_;
};

std::string valueOf(StringRef name, const Variables& variables) {
  const auto found = variables.find(name);
  return found != variables.end() ? found->second : std::string(1, kUnknown);
}

/// Replaces each `open ... close` by what `replace` makes of its inside, the innermost first.
std::string replaceNested(std::string text, StringRef open, char close,
                          llvm::function_ref<std::string(StringRef)> replace) {
  for (std::size_t at = text.size(); at > 0 && (at = text.rfind(open, at - 1)) != std::string::npos;) {
    const std::size_t end = text.find(close, at);
    if (end == std::string::npos) continue;
    text.replace(at, end + 1 - at, replace(StringRef(text).slice(at + open.size(), end)));
    if (text.size() > kMaxValueSize) return {kUnknown};
  }
  return text;
}

std::string withValues(std::string text, const Variables& variables) {
  text = replaceNested(std::move(text), "$ENV{", '}', [](StringRef) { return std::string{kUnknown}; });
  return replaceNested(std::move(text), "${", '}', [&](StringRef name) { return valueOf(name, variables); });
}

std::string generatorValue(StringRef expression) {
  const auto [name, operands] = expression.split(':');
  const auto items = llvm::split(operands, ',');
  const auto digit = [](bool truth) { return truth ? "1" : "0"; };
  if (name == "1" || name == "BUILD_INTERFACE") return operands.str();
  if (name == "0" || name == "INSTALL_INTERFACE") return {};
  if (name.starts_with("COMPILE_LANG")) return digit(llvm::is_contained(items, "CUDA"));
  if (name == "CONFIG") return digit(llvm::is_contained(items, "Release"));
  if (name == "BOOL") return digit(isTrue(operands));
  if (operands.contains(kUnknown)) return {kUnknown};
  if (name == "IF")
    return (operands.starts_with("1") ? operands.split(',').second.split(',').first
                                      : operands.rsplit(',').second)
        .str();
  if (name == "STREQUAL") return digit(operands.split(',').first == operands.split(',').second);
  if (name == "NOT") return digit(operands == "0");
  if (name == "AND") return digit(!llvm::is_contained(items, "0"));
  if (name == "OR") return digit(llvm::is_contained(items, "1"));
  return {kUnknown};
}

/// Whether a build for CUDA sets the option. Beside a switch for CUDA, one for a GPU is for some other kind.
bool isTurnedOn(StringRef option, const Variables& variables) {
  const auto isForCuda = [](StringRef name) {
    return name.contains_insensitive("CUDA") && turnsCudaOn(name);
  };
  return turnsCudaOn(option) &&
         (isForCuda(option) || llvm::none_of(llvm::make_first_range(variables), isForCuda));
}

/// Evaluates in three values, where nothing means unknown.
class Condition {
 public:
  using Truth = std::optional<bool>;

  Condition(llvm::ArrayRef<Argument> words, const Variables& variables)
      : rest_(words), variables_(variables) {}

  /// CMake gives AND and OR the same precedence.
  Truth chain(unsigned depth = 0) {
    Truth left = term(depth);
    for (bool isOr = false; (isOr = take("OR")) || take("AND");) {
      const Truth right = term(depth);
      left = left == isOr || right == isOr ? Truth(isOr) : left && right ? Truth(!isOr) : std::nullopt;
    }
    return left;
  }

 private:
  bool take(StringRef keyword) {
    const bool isNext = !rest_.empty() && !rest_.front().isQuoted && rest_.front().text == keyword;
    if (isNext) rest_ = rest_.drop_front();
    return isNext;
  }

  Argument next() { return rest_.empty() ? Argument() : rest_.consume_front(); }

  Truth term(unsigned depth) {
    if (depth > kMaxNesting) return std::nullopt;
    if (take("NOT")) {
      const Truth inner = term(depth + 1);
      return inner ? Truth(!*inner) : std::nullopt;
    }
    if (take("(")) {
      const Truth inner = chain(depth + 1);
      take(")");
      return inner;
    }
    if (take("DEFINED")) return variables_.contains(next().text);
    if (take("EXISTS") || take("TARGET") || take("COMMAND") || take("POLICY") || take("IS_DIRECTORY")) {
      next();
      return std::nullopt;
    }
    const Argument left = next();
    if (!rest_.empty() && !llvm::is_contained({"AND", "OR", ")"}, rest_.front().text)) {
      const std::string relation = next().text;
      return compare(left, relation, next());
    }
    if (!left.isQuoted && isTurnedOn(left.text, variables_)) return true;
    const std::string value = operand(left);
    if (value.find(kUnknown) != std::string::npos) return std::nullopt;
    // A name with no value is false, unless it is a constant such as ON.
    return isTrue(value) && (variables_.contains(left.text) || llvm::isDigit(value.front()) ||
                             llvm::is_contained({"ON", "YES", "TRUE", "Y"}, StringRef(value).upper()));
  }

  [[nodiscard]] std::string operand(const Argument& word) const {
    return !word.isQuoted && variables_.contains(word.text) ? variables_.at(word.text) : word.text;
  }

  [[nodiscard]] Truth compare(const Argument& first, StringRef relation, const Argument& second) const {
    const std::string left = operand(first);
    const std::string right = operand(second);
    if ((!first.isQuoted && !variables_.contains(first.text) && !llvm::isDigit(left.front())) ||
        (left + right).find(kUnknown) != std::string::npos)
      return std::nullopt;
    if (relation == "STREQUAL") return left == right;
    if (relation == "MATCHES") return llvm::Regex(right).match(left);
    relation.consume_front("VERSION_");
    llvm::VersionTuple a;
    llvm::VersionTuple b;
    if (a.tryParse(left) || b.tryParse(right)) return std::nullopt;
    return relation.contains(a < b ? "LESS" : a == b ? "EQUAL" : "GREATER");
  }

  llvm::ArrayRef<Argument> rest_;
  const Variables& variables_;
};

/// Replaces `@NAME@` and `${NAME}`. Inside a string, an unknown value changes no code and becomes empty.
std::string configureLine(StringRef line, const Variables& variables) {
  static const llvm::Regex reference("@([A-Za-z0-9_]+)@");
  std::string text = line.str();
  while (reference.match(text)) text = reference.sub("${\\1}", text);
  std::string result;
  bool inString = false;
  for (const char c : withValues(text, variables)) {
    inString = inString != (c == '"');
    if (c == kUnknown && !inString) return {};
    if (c != kUnknown) result += c;
  }
  return result;
}

}  // namespace

std::vector<Command> parse(StringRef text) { return Parser(text).all(); }

std::vector<Argument> expand(const std::vector<Argument>& arguments, const Variables& variables) {
  std::vector<Argument> expanded;
  for (const Argument& argument : arguments) {
    std::string text = withValues(argument.text, variables);
    if (argument.isQuoted) {
      expanded.push_back({std::move(text), true});
      continue;
    }
    for (const StringRef item : llvm::split(text, ';')) {
      if (!item.empty()) expanded.push_back({item.str()});
    }
  }
  return expanded;
}

Words itemsOf(std::string list) {
  list = replaceNested(std::move(list), "$<", '>', generatorValue);
  llvm::SmallVector<StringRef> items;
  llvm::SplitString(list, items, ";");
  return {items.begin(), items.end()};
}

bool isTrue(StringRef value) {
  return !llvm::is_contained({"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}, value.upper()) &&
         !value.ends_with("NOTFOUND") && !value.contains(kUnknown);
}

std::optional<bool> evaluate(const std::vector<Argument>& condition, const Variables& variables) {
  return Condition(condition, variables).chain();
}

std::string configure(StringRef text, const Variables& variables) {
  std::string result;
  for (const StringRef line : llvm::split(text, '\n')) {
    StringRef rest = line.ltrim();
    const bool isSwitch = rest.consume_front("#") && (rest = rest.ltrim()).consume_front("cmakedefine");
    const bool isDigit = isSwitch && rest.consume_front("01");
    const std::string name = rest.ltrim().take_while(isNameCharacter).str();
    const bool isOn = isSwitch && (isTurnedOn(name, variables) || isTrue(valueOf(name, variables)));
    if (isDigit)
      result += "#define " + name + (isOn ? " 1" : " 0");
    else if (!isSwitch || isOn)
      result += configureLine(isSwitch ? "#define" + rest.str() : line, variables);
    result += '\n';
  }
  return result;
}

}  // namespace smemlint::project::cmake
