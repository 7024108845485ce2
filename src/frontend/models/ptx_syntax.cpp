#include "smemlint/frontend/ptx_syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::frontend::ptx {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kBlanks = " \t\r\n";

StringRef takeWord(StringRef& text) {
  const StringRef word =
      text.take_until([](char c) { return kBlanks.contains(c) || c == ';' || c == '[' || c == '{'; });
  text = text.drop_front(word.size()).ltrim();
  return word;
}

/// Skips what may stand before an instruction: braces, comments and labels.
StringRef skipPreamble(StringRef text, Labels& labels) {
  while (true) {
    text = text.ltrim(" \t\r\n{};");
    const StringRef label =
        text.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_$%=").contains(c); });
    const StringRef after = text.drop_front(label.size()).ltrim();
    if (text.starts_with("//"))
      text = text.split('\n').second;
    else if (text.starts_with("/*"))
      text = text.split("*/").second;
    else if (!label.empty() && after.starts_with(":"))
      text = (labels.push_back(label), after.drop_front());
    else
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

void parseOperands(StringRef text, Instruction& instruction) {
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ',';
    depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (c != ',' || (depth > 0 && i < text.size())) continue;
    if (Operand operand = parseOperand(text.slice(start, i)); !operand.terms.empty())
      instruction.operands.push_back(std::move(operand));
    start = i + 1;
  }
}

}  // namespace

bool Instruction::has(StringRef modifier) const {
  return llvm::any_of(llvm::split(opcode, '.'),
                      [&](StringRef part) { return part.split("::").first == modifier; });
}

std::vector<Instruction> parse(StringRef text, Labels* atEnd) {
  std::vector<Instruction> instructions;
  Labels labels;
  for (text = skipPreamble(text, labels); !text.empty(); text = skipPreamble(text, labels)) {
    auto [statement, rest] = text.split(';');
    text = rest;
    Instruction instruction;
    if (statement.consume_front("@")) instruction.guard = takeWord(statement);
    instruction.opcode = takeWord(statement);
    if (instruction.opcode.empty() || instruction.opcode.starts_with(".")) continue;
    parseOperands(statement, instruction);
    instruction.labels = std::exchange(labels, {});
    instructions.push_back(std::move(instruction));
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

}  // namespace smemlint::frontend::ptx
