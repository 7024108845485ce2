#include "missing_members.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::parse {

using namespace clang;

MissingMembers::MissingMembers(CompilerInstance& compiler)
    : compiler_(compiler),
      marker_(*compiler.getPreprocessor().getIdentifierInfo("SMEMLINT_UNKNOWN_OPERATOR")) {}

void MissingMembers::read(const Token& token) {
  if (!marker_.hasMacroDefinition()) return;
  const tok::TokenKind previous = std::exchange(previous_, token.getKind());
  if (token.is(tok::coloncolon)) return;
  DeclContext* scope = std::exchange(scope_, nullptr);
  if (token.isNot(tok::identifier) || previous == tok::kw_namespace ||
      compiler_.getSourceManager().isInSystemHeader(
          compiler_.getSourceManager().getSpellingLoc(token.getLocation())))
    return;
  if (open_ == nullptr)
    std::tie(open_, unknown_) = std::pair(standIn("__smemlint_open"), standIn("__smemlint_unknown"));
  if (open_ == nullptr || unknown_ == nullptr) return;

  if (previous == tok::period || previous == tok::arrow)
    provide(*open_, token, /*mayBeType=*/false);
  else if (previous == tok::coloncolon && scope != nullptr)
    scope_ = provide(*scope, token, /*mayBeType=*/true);
  else if (llvm::is_contained({"at", "c10", "torch", "py", "pybind11"}, token.getIdentifierInfo()->getName()))
    scope_ = provide(*compiler_.getASTContext().getTranslationUnitDecl(), token, /*mayBeType=*/true);
}

CXXRecordDecl* MissingMembers::standIn(const char* name) {
  ASTContext& ast = compiler_.getASTContext();
  const auto* found = ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(name)).find_first<CXXRecordDecl>();
  return found != nullptr ? found->getDefinition() : nullptr;
}

DeclContext* MissingMembers::provide(DeclContext& scope, const Token& name, bool mayBeType) {
  ASTContext& ast = compiler_.getASTContext();
  LookupResult found(compiler_.getSema(), name.getIdentifierInfo(), name.getLocation(),
                     Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  if (compiler_.getSema().LookupQualifiedName(found, &scope)) {
    if (const auto* alias = found.getAsSingle<TypedefDecl>())
      return alias->getUnderlyingType()->getAsCXXRecordDecl() == unknown_ ? open_ : nullptr;
    auto* space = found.getAsSingle<NamespaceDecl>();
    return space != nullptr &&
                   compiler_.getSourceManager().isInSystemHeader(space->getFirstDecl()->getLocation())
               ? space
               : nullptr;
  }

  // PyTorch's types start with a capital, and its functions and constants do not.
  const std::optional<Token> next =
      Lexer::findNextToken(compiler_.getSourceManager().getSpellingLoc(name.getLocation()),
                           compiler_.getSourceManager(), ast.getLangOpts());
  const bool isType = mayBeType && next &&
                      (next->isOneOf(tok::coloncolon, tok::raw_identifier) ||
                       (&scope != open_ && llvm::isUpper(name.getIdentifierInfo()->getName().front()) &&
                        !name.getIdentifierInfo()->isStr("None")));
  const SourceLocation where = unknown_->getLocation();
  const QualType type = ast.getCanonicalTagType(unknown_);
  TypeSourceInfo* source = ast.getTrivialTypeSourceInfo(type, where);
  NamedDecl* declaration = nullptr;
  if (isType)
    declaration = TypedefDecl::Create(ast, &scope, where, where, name.getIdentifierInfo(), source);
  else
    declaration = VarDecl::Create(ast, &scope, where, where, name.getIdentifierInfo(), type, source,
                                  scope.isRecord() ? SC_Static : SC_Extern);
  if (scope.isRecord()) declaration->setAccess(AS_public);
  scope.addDecl(declaration);
  return isType ? open_ : nullptr;
}

}  // namespace smemlint::parse
