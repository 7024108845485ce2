#pragma once

#include <clang/AST/ASTContext.h>

namespace smemlint::lower {

/// Tells the user's own code from the libraries that a build reaches with a plain -I.
class Ownership {
 public:
  explicit Ownership(const clang::ASTContext& context);

  [[nodiscard]] bool isInLibrary(const clang::Decl& declaration);

 private:
  /// Where a header lies, as seen from the main file.
  struct Header {
    std::vector<std::string> folders;  ///< Those on its path that the main file is not in.
    bool belowMainFile = false;
    bool foreign = false;  ///< It is vendored, or of another repository.
  };

  const Header& header(clang::FileID file);

  const clang::SourceManager& sources_;
  std::string mainFolder_;
  llvm::DenseMap<clang::FileID, Header> headers_;
};

}  // namespace smemlint::lower
