#include "assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace smemlint::audit {
namespace {

using llvm::Regex;
using llvm::StringRef;

struct Statement {
  bool guarded = false;
  std::string opcode;
  std::string operands;
};

std::string withoutComments(StringRef text) {
  static const Regex kComment("//[^\n]*|/[*]([^*]|[*]+[^*/])*[*]+/");
  std::string rest = text.str();
  while (kComment.match(rest)) rest = kComment.sub(" ", rest);
  return rest;
}

std::vector<Statement> statementsOf(StringRef text) {
  // Braces, which LLVM may write as `$(` and `$)`, and labels; a predicate; the opcode.
  static const Regex kStatement(
      R"(^([[:space:]{}]|\$[()]|[[:alnum:]_$%]+(\{:uid\})?[[:space:]]*:)*(@[^[:space:]]+[[:space:]]+)?)"
      R"(([a-z][[:alnum:]_.:$]*)(.*)$)");
  std::vector<Statement> statements;
  const std::string code = withoutComments(text);
  for (const StringRef piece : llvm::split(code, ';')) {
    if (llvm::SmallVector<StringRef, 6> parts; kStatement.match(piece, &parts))
      statements.push_back({!parts[3].empty(), parts[4].str(), parts[5].str()});
  }
  return statements;
}

/// The state spaces that an opcode names. For a copy, the destination's comes first.
llvm::SmallVector<StringRef, 2> spacesOf(StringRef opcode) {
  llvm::SmallVector<StringRef, 2> spaces;
  for (const StringRef part : llvm::split(opcode, '.')) {
    const StringRef space = part.split("::").first;
    if (llvm::is_contained({"shared", "global", "local", "const", "param"}, space)) spaces.push_back(space);
  }
  return spaces;
}

/// An address in a register of the text's own may come from any operand.
bool hasSharedAddress(StringRef operands, StringRef text, llvm::function_ref<bool(unsigned)> mayBeShared) {
  const StringRef address = operands.split('[').second.split(']').first;
  for (StringRef rest : llvm::drop_begin(llvm::split(address.contains('$') ? address : text, '$'))) {
    rest.consume_front("{");
    if (unsigned number = 0; !rest.consumeInteger(10, number) && mayBeShared(number)) return true;
  }
  return false;
}

Effect accessBy(StringRef opcode) {
  return llvm::StringSwitch<Effect>(opcode)
      .StartsWith("ld", Effect::Read)
      .StartsWith("wmma.load", Effect::Read)
      .StartsWith("st", Effect::Write)
      .StartsWith("wmma.store", Effect::Write)
      .StartsWith("atom", Effect::Atomic)
      .StartsWith("red", Effect::Atomic)
      .Default(Effect::Use);
}

}  // namespace

std::vector<Effect> assemblyEffects(StringRef text, llvm::function_ref<bool(unsigned)> mayBeShared) {
  static const Regex kBarrier(R"(^(bar|barrier|mbarrier|cp\.async\.mbarrier|tcgen05\.commit)\.)");
  // These find shared memory through descriptors.
  static const Regex kMatrixRead(R"(^(wgmma\.mma_async|tcgen05\.mma|tcgen05\.cp)\.)");
  std::vector<Effect> effects;
  for (const auto& [guarded, opcode, operands] : statementsOf(text)) {
    const auto spaces = spacesOf(opcode);
    if (kBarrier.match(opcode)) {
      effects.push_back(Effect::Sync);
    } else if (kMatrixRead.match(opcode)) {
      effects.push_back(Effect::Read);
    } else if (opcode.starts_with("cp.") && spaces.size() == 2) {
      if (spaces[0] == "shared") effects.push_back(Effect::Write);
      if (spaces[1] == "shared") effects.push_back(Effect::Read);
    } else if (StringRef(operands).contains('[') &&
               (spaces.empty() ? hasSharedAddress(operands, text, mayBeShared) : spaces[0] == "shared")) {
      effects.push_back(accessBy(opcode));
    }
  }
  return effects;
}

bool alwaysStops(StringRef text) {
  const std::vector<Statement> statements = statementsOf(text);
  return !statements.empty() && !statements[0].guarded &&
         (statements[0].opcode == "trap" || statements[0].opcode == "exit");
}

}  // namespace smemlint::audit
