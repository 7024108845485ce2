#include "smemlint/parse/parsed.h"

#include <clang/AST/Decl.h>

#include "smemlint/parse/compiler.h"

namespace smemlint::parse {

std::vector<const clang::Decl*> ParsedFile::declarationsIn(const clang::DeclContext& scope) const {
  if (!scope.isTranslationUnit()) return {scope.decls_begin(), scope.decls_end()};
  std::vector<const clang::Decl*> found(inherited.declarations.begin(), inherited.declarations.end());
  for (const clang::Decl* declaration : scope.noload_decls()) {
    if (isParsedFromUser(*declaration)) found.push_back(declaration);
  }
  return found;
}

std::size_t ParsedFile::rankOf(const clang::Decl& instance) const {
  const auto known = inherited.ranks.find(instance.getCanonicalDecl()->getGlobalID().getRawValue());
  return known != inherited.ranks.end() ? known->second : SIZE_MAX;
}

}  // namespace smemlint::parse
