#include "pragma_macros.h"

#include <clang/Lex/Preprocessor.h>

namespace smemlint::parse {
namespace {

using namespace clang;

class PragmaMacros final : public PPCallbacks {
 public:
  explicit PragmaMacros(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    const ArrayRef<Token> body = macro->getMacroInfo()->tokens();
    if (body.size() > 1 && body[0].is(tok::hash) && preprocessor_.getSpelling(body[1]) == "pragma")
      preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(),
                                            preprocessor_.AllocateMacroInfo(name.getLocation()));
  }

 private:
  Preprocessor& preprocessor_;
};

}  // namespace

void dropPragmaMacros(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PragmaMacros>(preprocessor));
}

}  // namespace smemlint::parse
