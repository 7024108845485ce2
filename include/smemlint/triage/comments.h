#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace smemlint::triage {

/// Finds the comments of a file, one line after the other.
class CommentScanner {
 public:
  /// With their marks.
  std::vector<llvm::StringRef> commentsOn(llvm::StringRef line);

 private:
  bool inBlock_ = false;
};

}  // namespace smemlint::triage
