#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace smemlint::ptx {

struct Operand {
  bool isAddress = false;  ///< The operand is in brackets.
  /// The operand's expressions: several for a vector or a `value|predicate` pair, otherwise one.
  llvm::SmallVector<llvm::StringRef, 2> terms;
};

using Labels = llvm::SmallVector<llvm::StringRef, 1>;
using Names = std::initializer_list<llvm::StringRef>;

/// A PTX instruction that tracks which modifiers and operands its lowering has consumed, so that an
/// overlooked one is detected. Modifiers are named without their dot; a name ending in `::` matches as a
/// prefix.
class Instruction {
 public:
  Instruction(llvm::StringRef opcode, llvm::ArrayRef<Operand> operands);

  [[nodiscard]] llvm::StringRef name() const { return name_; }
  /// The name with all modifiers.
  [[nodiscard]] std::string opcode() const;
  /// Substitutes constant operands for placeholders in modifiers, as in `cta_group::%2`.
  void splice(llvm::function_ref<std::optional<std::int64_t>(llvm::StringRef)> numberOf);

  /// Looks for a modifier without consuming it.
  [[nodiscard]] bool has(llvm::StringRef modifier) const;
  /// Consumes the first modifier that passes the test and is not yet consumed. Empty if there is none.
  llvm::StringRef takeIf(llvm::function_ref<bool(llvm::StringRef)> test);
  llvm::StringRef takeOneOf(Names modifiers);
  bool take(llvm::StringRef modifier) { return !takeOneOf({modifier}).empty(); }
  /// Consumes one of the modifiers of a table, and returns what it stands for.
  template <typename Meaning>
  std::optional<Meaning> choose(std::initializer_list<std::pair<llvm::StringRef, Meaning>> table) {
    for (const auto& [modifier, meaning] : table) {
      if (take(modifier)) return meaning;
    }
    return std::nullopt;
  }
  /// Consumes modifiers that do not affect the emitted IR.
  void allow(Names modifiers);
  /// Consumes all modifiers and operands.
  void takeAll();

  [[nodiscard]] std::size_t operandCount() const { return operands_.size(); }
  /// Returns an operand without consuming it, or an empty Operand past the last.
  [[nodiscard]] const Operand& peek(std::size_t position) const;
  /// Consumes an operand unless it has over `mostTerms` terms. A missing operand counts as a leftover.
  const Operand& takeOperand(std::size_t position, std::size_t mostTerms = SIZE_MAX);

  /// Describes the first unconsumed modifier or operand, if any.
  [[nodiscard]] std::optional<std::string> leftover() const;

  Labels labels;          ///< The labels before the instruction.
  llvm::StringRef guard;  ///< The predicate after @, with its ! if it has one.

 private:
  struct Modifier {
    std::string text;
    bool consumed = false;
  };

  llvm::StringRef name_;
  std::vector<Modifier> modifiers_;
  llvm::SmallVector<Operand, 4> operands_;
  llvm::SmallVector<bool, 4> consumedOperands_;
  bool lacksOperand_ = false;
};

/// Replaces each comment with a space. parse() and hidesRegister() expect comment-free text.
std::string withoutComments(llvm::StringRef text);

/// Splits inline assembly into instructions that point into `text`. Declarations are dropped. Any text is
/// accepted. `atEnd` gets the labels after the last instruction.
std::vector<Instruction> parse(llvm::StringRef text, Labels* atEnd = nullptr);

/// Whether a register declaration shadows another.
bool hidesRegister(llvm::StringRef text);

}  // namespace smemlint::ptx
