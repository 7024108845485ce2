#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace smemlint::ptx {

struct Operand {
  bool isAddress = false;  ///< In brackets.
  /// Expressions over registers, numbers and placeholders such as %0. Several for a vector or a
  /// `value|predicate` pair.
  llvm::SmallVector<llvm::StringRef, 2> terms;
};

using Labels = llvm::SmallVector<llvm::StringRef, 1>;
using Names = std::initializer_list<llvm::StringRef>;

/// One instruction, and which of its modifiers and operands have been consumed. A model stands for an
/// instruction only if it has consumed them all, so it cannot overlook one that changes the meaning.
///
/// A modifier is named without its dot. A name that ends in `::` stands for all modifiers that start with it.
class Instruction {
 public:
  Instruction(llvm::StringRef opcode, llvm::ArrayRef<Operand> operands);

  [[nodiscard]] llvm::StringRef name() const { return name_; }
  /// The name with all modifiers.
  [[nodiscard]] std::string opcode() const;
  /// Rewrites each placeholder within a modifier, as in `cta_group::%2`, for which there is a number.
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
  /// Consumes modifiers that make no difference to the model.
  void allow(Names modifiers);
  /// For an instruction whose model holds in any form.
  void takeAll();

  [[nodiscard]] std::size_t operandCount() const { return operands_.size(); }
  /// Looks at an operand without consuming it. Past the last, it has no terms.
  [[nodiscard]] const Operand& peek(std::size_t position) const;
  /// Consumes an operand, unless it has more terms than the model reads. Asking for one that is not there
  /// also leaves the instruction unconsumed.
  const Operand& takeOperand(std::size_t position, std::size_t mostTerms = SIZE_MAX);

  /// The first part that has not been consumed, in words; nothing if there is none.
  [[nodiscard]] std::optional<std::string> leftover() const;

  Labels labels;          ///< That stand before it.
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

/// The text with a blank for each comment. The functions below expect none.
std::string withoutComments(llvm::StringRef text);

/// Splits inline assembly into instructions that point into `text`. Declarations are dropped. Any text is
/// accepted. `atEnd` gets the labels after the last instruction.
std::vector<Instruction> parse(llvm::StringRef text, Labels* atEnd = nullptr);

/// Whether a register is declared again within the scope of one of the same name.
bool hidesRegister(llvm::StringRef text);

}  // namespace smemlint::ptx
