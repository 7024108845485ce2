#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <string>

namespace clang {
class Preprocessor;
class SourceManager;
class Token;
}  // namespace clang

namespace smemlint::parse {

/// Tokens to insert where nvcc accepts code that Clang rejects, such as a missing `template` or `typename`.
/// The errors of one run of Clang say where, and the next run gets them. No token of the source moves.
class TokenRepairs {
 public:
  /// Whether some repair may cure this diagnostic, which is an error or a note.
  static bool mayCure(unsigned diagnostic);

  /// An error's text without the names that the repairs insert.
  static std::string inUsersTerms(const std::string& error);

  /// Records the repair for a diagnostic at `where`. False if there is none, or it is known.
  bool addFor(unsigned diagnostic, const clang::SourceManager& sources, clang::SourceLocation where);

  /// Has the preprocessor return next what belongs after `token`, if anything does.
  void insertAfter(const clang::Token& token, clang::Preprocessor& preprocessor) const;

  [[nodiscard]] bool empty() const { return insertions_.empty(); }

 private:
  /// By the offset of the token that they follow, and then by its file's absolute path.
  std::map<unsigned, std::map<std::string, std::string>> insertions_;
};

}  // namespace smemlint::parse
