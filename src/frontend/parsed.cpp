#include "smemlint/frontend/parsed.h"

#include <clang/AST/Decl.h>

#include "parse/compiler.h"

namespace smemlint::frontend {

std::vector<const clang::Decl*> Parsed::declarationsIn(const clang::DeclContext& scope) const {
  if (!scope.isTranslationUnit()) return {scope.decls_begin(), scope.decls_end()};
  std::vector<const clang::Decl*> found(ofPreamble.begin(), ofPreamble.end());
  for (const clang::Decl* declaration : scope.noload_decls()) {
    if (isParsedFromUser(*declaration)) found.push_back(declaration);
  }
  return found;
}

}  // namespace smemlint::frontend
