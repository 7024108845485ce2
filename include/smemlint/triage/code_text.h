#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string_view>

#include "smemlint/ir/location.h"
#include "smemlint/support/sources.h"

namespace smemlint::triage {

/// Finds a file's comments, line by line.
class CommentScanner {
 public:
  /// The line's comments, with delimiters.
  std::vector<llvm::StringRef> commentsOn(llvm::StringRef line);

 private:
  bool inBlock_ = false;
};

/// Source text without comments or whitespace, so that reformatting does not change it.
class StatementText {
 public:
  explicit StatementText(SourceTexts& sources) : sources_(sources) {}

  std::string of(const Location& range);
  /// The statement at `where`, or the head of its `if` or loop.
  std::string statementAt(const Location& where);

 private:
  struct File {
    std::string code;  ///< Comments are blanked, and each directive ends in ';'.
    std::vector<std::size_t> lineStarts;

    [[nodiscard]] std::size_t offsetOf(std::uint32_t line, std::uint32_t column) const;
  };

  const File& file(const std::string& path);

  SourceTexts& sources_;
  std::map<std::string, File> files_;
};

std::string withoutBlanks(std::string_view text);

}  // namespace smemlint::triage
