/// Tracks which modifiers and operands of a PTX instruction its lowering has consumed.

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "smemlint/ptx/syntax.h"

namespace smemlint::ptx {
namespace {

using llvm::StringRef;

bool matches(StringRef modifier, StringRef name) {
  return name.ends_with("::") ? modifier.starts_with(name) : modifier == name;
}

}  // namespace

Instruction::Instruction(StringRef opcode, llvm::ArrayRef<Operand> operands)
    : name_(opcode.split('.').first.rtrim()), operands_(operands), consumedOperands_(operands.size()) {
  for (const StringRef modifier : llvm::drop_begin(llvm::split(opcode, '.')))
    modifiers_.push_back({modifier.rtrim().str()});
}

std::string Instruction::opcode() const {
  std::string text = name_.str();
  for (const Modifier& modifier : modifiers_) text += '.' + modifier.text;
  return text;
}

void Instruction::splice(llvm::function_ref<std::optional<std::int64_t>(StringRef)> numberOf) {
  for (Modifier& modifier : modifiers_) {
    std::string& text = modifier.text;
    for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
      const std::size_t length = 1 + StringRef(text).drop_front(at + 1).take_while(llvm::isDigit).size();
      if (const auto number = numberOf(StringRef(text).substr(at, length)))
        text.replace(at, length, std::to_string(*number));
    }
  }
}

bool Instruction::has(StringRef modifier) const {
  return llvm::any_of(modifiers_, [&](const Modifier& own) { return matches(own.text, modifier); });
}

StringRef Instruction::takeIf(llvm::function_ref<bool(StringRef)> test) {
  const auto found = llvm::find_if(
      modifiers_, [&](const Modifier& modifier) { return !modifier.consumed && test(modifier.text); });
  if (found == modifiers_.end()) return {};
  found->consumed = true;
  return found->text;
}

StringRef Instruction::takeOneOf(Names modifiers) {
  return takeIf([&](StringRef own) {
    return llvm::any_of(modifiers, [&](StringRef modifier) { return matches(own, modifier); });
  });
}

void Instruction::allow(Names modifiers) {
  while (!takeOneOf(modifiers).empty()) {
  }
}

void Instruction::takeAll() {
  for (Modifier& modifier : modifiers_) modifier.consumed = true;
  std::ranges::fill(consumedOperands_, true);
}

const Operand& Instruction::peek(std::size_t position) const {
  static const Operand kAbsent;
  return position < operands_.size() ? operands_[position] : kAbsent;
}

const Operand& Instruction::takeOperand(std::size_t position, std::size_t mostTerms) {
  if (position >= operands_.size())
    lacksOperand_ = true;
  else if (operands_[position].terms.size() <= mostTerms)
    consumedOperands_[position] = true;
  return peek(position);
}

std::optional<std::string> Instruction::leftover() const {
  if (const auto found = std::ranges::find(modifiers_, false, &Modifier::consumed); found != modifiers_.end())
    return fmt::format("the modifier .{}", found->text);
  if (const auto* found = llvm::find(consumedOperands_, false); found != consumedOperands_.end())
    return fmt::format("operand {}", found - consumedOperands_.begin() + 1);
  return lacksOperand_ ? std::optional<std::string>("this short form") : std::nullopt;
}

}  // namespace smemlint::ptx
