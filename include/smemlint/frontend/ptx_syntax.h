#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace smemlint::frontend::ptx {

struct Operand {
  bool isAddress = false;  ///< In brackets.
  /// Expressions over registers, numbers and placeholders such as %0. Several for a vector or a
  /// `value|predicate` pair.
  llvm::SmallVector<llvm::StringRef, 2> terms;
};

using Labels = llvm::SmallVector<llvm::StringRef, 1>;

struct Instruction {
  Labels labels;          ///< That stand before it.
  llvm::StringRef guard;  ///< The predicate after @, with its ! if it has one.
  llvm::StringRef opcode;
  llvm::SmallVector<Operand, 4> operands;

  [[nodiscard]] llvm::StringRef name() const { return opcode.split('.').first; }
  /// Whether a part of the opcode is `modifier`, or starts with it and `::`.
  [[nodiscard]] bool has(llvm::StringRef modifier) const;
};

/// Splits inline assembly into instructions that point into `text`. Declarations and comments are dropped.
/// Any text is accepted. `atEnd` gets the labels after the last instruction.
std::vector<Instruction> parse(llvm::StringRef text, Labels* atEnd = nullptr);

/// Whether a register is declared again within the scope of one of the same name.
bool hidesRegister(llvm::StringRef text);

}  // namespace smemlint::frontend::ptx
