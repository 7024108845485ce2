#pragma once

#include <clang/AST/ASTContext.h>

namespace smemlint::lower {

using namespace clang;

/// Tells the user's own code from the libraries that a build reaches with a plain -I.
class LibraryDetector {
 public:
  explicit LibraryDetector(const ASTContext& context);

  [[nodiscard]] bool isInLibrary(const Decl& declaration);
  /// The same for text outside any declaration, by its file alone.
  [[nodiscard]] bool isInLibrary(SourceLocation where);

 private:
  /// Where a header lies, as seen from the main file.
  struct HeaderLocation {
    std::vector<std::string> folders;  ///< The lower-case path components not shared with the main file.
    bool belowMainFile = false;
    bool foreign = false;  ///< The header is vendored, or in another repository.
  };

  const HeaderLocation& header(FileID file);

  const SourceManager& sources_;
  std::string mainFolder_;
  llvm::DenseMap<FileID, HeaderLocation> headers_;
};

}  // namespace smemlint::lower
