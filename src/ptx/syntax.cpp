#include "smemlint/ptx/syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::ptx {
namespace {

using llvm::StringRef;

StringRef takeWord(StringRef& text) {
  const StringRef word = text.take_until([](char c) { return llvm::isSpace(c) || c == '[' || c == '{'; });
  text = text.drop_front(word.size()).ltrim();
  return word;
}

/// Takes words off the front of `text` while `goesOn(word, rest)` holds.
StringRef takeWords(StringRef& text, llvm::function_ref<bool(StringRef, StringRef)> goesOn) {
  const StringRef whole = text;
  StringRef word = takeWord(text);
  while (!word.empty() && goesOn(word, text)) word = takeWord(text);
  return whole.drop_back(text.size()).rtrim();
}

/// Skips what may stand before an instruction: braces, labels, and the directives that end with their line.
StringRef skipPreamble(StringRef text, Labels& labels) {
  while (true) {
    text = text.ltrim().ltrim("{};");
    const StringRef label =
        text.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_$%=").contains(c); });
    const StringRef after = text.drop_front(label.size()).ltrim();
    if (!label.empty() && after.starts_with(":"))
      text = (labels.push_back(label), after.drop_front());
    else if (llvm::is_contained({".loc", ".file"}, text.take_until(llvm::isSpace)))
      text = text.split('\n').second;
    else if (text == text.ltrim())
      return text;
  }
}

Operand parseOperand(StringRef text) {
  Operand operand{.isAddress = text.ltrim().starts_with("[")};
  // Within parentheses, a bar is an operator.
  llvm::SplitString(text, operand.terms, text.contains('(') ? "[]{}," : "[]{},|");
  for (StringRef& term : operand.terms) term = term.trim();
  llvm::erase(operand.terms, "");
  return operand;
}

llvm::SmallVector<Operand, 4> parseOperands(StringRef text) {
  llvm::SmallVector<Operand, 4> operands;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ',';
    depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (c != ',' || (depth > 0 && i < text.size())) continue;
    if (Operand operand = parseOperand(text.slice(start, i)); !operand.terms.empty())
      operands.push_back(std::move(operand));
    start = i + 1;
  }
  return operands;
}

}  // namespace

std::string withoutComments(StringRef text) {
  std::string code;
  while (!text.empty()) {
    const bool toEndOfLine = text.starts_with("//");
    if (toEndOfLine || text.starts_with("/*")) {
      code += ' ';
      text = text.drop_front(2).split(toEndOfLine ? "\n" : "*/").second;
    } else {
      code += text.front();
      text = text.drop_front();
    }
  }
  return code;
}

std::vector<Instruction> parse(StringRef text, Labels* atEnd) {
  std::vector<Instruction> instructions;
  Labels labels;
  for (text = skipPreamble(text, labels); !text.empty(); text = skipPreamble(text, labels)) {
    auto [statement, rest] = text.split(';');
    text = rest;
    // Blanks may follow the @ and the ! of a guard, and come before each modifier.
    StringRef guard;
    if (statement.consume_front("@")) {
      statement = statement.ltrim();
      guard = takeWords(statement, [](StringRef word, StringRef) { return word == "!"; });
    }
    const StringRef opcode =
        takeWords(statement, [](StringRef, StringRef next) { return next.starts_with("."); });
    if (opcode.empty() || opcode.starts_with(".")) continue;
    Instruction& instruction = instructions.emplace_back(opcode, parseOperands(statement));
    instruction.guard = guard;
    instruction.labels = std::exchange(labels, {});
  }
  if (atEnd != nullptr) *atEnd = labels;
  return instructions;
}

bool hidesRegister(StringRef text) {
  std::vector<std::pair<std::ptrdiff_t, StringRef>> inScope;
  std::ptrdiff_t depth = 0;
  for (const StringRef statement : llvm::split(text, ';')) {
    Labels labels;
    const StringRef code = skipPreamble(statement, labels);
    for (const char c : statement.drop_back(code.size())) {
      depth += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
      std::erase_if(inScope, [&](const auto& declared) { return declared.first > depth; });
    }
    llvm::SmallVector<StringRef> words;
    if (code.starts_with(".reg")) llvm::SplitString(code, words, " \t\r\n,");
    for (const StringRef word : words) {
      if (word.starts_with(".")) continue;
      if (llvm::is_contained(llvm::make_second_range(inScope), word)) return true;
      inScope.emplace_back(depth, word);
    }
  }
  return false;
}

}  // namespace smemlint::ptx
