#include <algorithm>

#include "fuzz.h"
#include "smemlint/ptx/syntax.h"

void smemlint::test::fuzz(std::string_view text) {
  const auto isPart = [&](llvm::StringRef part) {
    return part.empty() || (part.begin() >= text.data() && part.end() <= text.data() + text.size());
  };
  for (const ptx::Instruction& instruction : ptx::parse(text)) {
    require(!instruction.opcode().empty() && isPart(instruction.name()) && isPart(instruction.guard));
    for (std::size_t position = 0; position < instruction.operandCount(); ++position) {
      const ptx::Operand& operand = instruction.peek(position);
      require(!operand.terms.empty() && std::ranges::all_of(operand.terms, isPart));
    }
  }
}
