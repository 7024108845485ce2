#include "preamble_blockers.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::parse {
namespace {

using namespace clang;

class Watcher final : public PPCallbacks {
 public:
  Watcher(PreambleBlockers& ends, Preprocessor& preprocessor) : ends_(ends), preprocessor_(preprocessor) {}

  /// The lexer stands before the pragma's words, also if they come from `_Pragma`.
  void PragmaDirective(SourceLocation /*where*/, PragmaIntroducerKind introducer) override {
    if (introducer == PIK___pragma) return;
    const auto& lexer = static_cast<const Lexer&>(*preprocessor_.getCurrentLexer());
    const StringRef rest = lexer.getBuffer().substr(lexer.getBufferLocation() - lexer.getBuffer().begin());
    SmallVector<StringRef> words;
    llvm::SplitString(rest.substr(0, rest.find_first_of("\r\n/\"")), words, " \t(),_.");
    for (const StringRef word : words)
      ends_.openPragmas += word == "push" || word == "begin" ? 1 : word == "pop" || word == "end" ? -1 : 0;
  }

  void MacroExpands(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    ends_.namesMainFile |= name.getIdentifierInfo()->isStr("__BASE_FILE__");
  }

 private:
  PreambleBlockers& ends_;
  Preprocessor& preprocessor_;
};

}  // namespace

void watchPreambleBlockers(PreambleBlockers& ends, Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(ends, preprocessor));
}

}  // namespace smemlint::parse
