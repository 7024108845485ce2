#pragma once

#include <clang/Basic/TokenKinds.h>

namespace clang {
class CompilerInstance;
class CXXRecordDecl;
class DeclContext;
class IdentifierInfo;
class Token;
}  // namespace clang

namespace smemlint::parse {

/// Declares what PyTorch's stand-ins lack, just before the parser looks for it. So an unknown method,
/// function or type costs only its own value, and not the statement around it.
class MissingMembers {
 public:
  explicit MissingMembers(clang::CompilerInstance& compiler);

  /// Takes each token that the parser gets.
  void read(const clang::Token& token);

 private:
  clang::CXXRecordDecl* standIn(const char* name);
  /// Declares the name in `scope` if need be. Returns the scope that it opens, if that is one of the
  /// stand-ins'.
  clang::DeclContext* provide(clang::DeclContext& scope, const clang::Token& name, bool mayBeType);

  clang::CompilerInstance& compiler_;
  const clang::IdentifierInfo& marker_;  ///< A macro that only the stand-ins define.
  clang::CXXRecordDecl* open_ = nullptr;
  clang::CXXRecordDecl* unknown_ = nullptr;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  clang::DeclContext* scope_ = nullptr;  ///< What the qualified name so far stands for.
};

}  // namespace smemlint::parse
