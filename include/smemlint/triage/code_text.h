#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/ir/location.h"
#include "smemlint/support/sources.h"

namespace smemlint::triage {

/// Code as no formatter changes it: without comments, blanks and line breaks. Valid UTF-8.
class CodeText {
 public:
  explicit CodeText(Sources& sources) : sources_(sources) {}

  std::string of(const Location& range);
  /// The statement around a place, or the head of its `if` or loop. Braces around a body change neither.
  std::string statementAt(const Location& where);

 private:
  struct File {
    std::string code;  ///< With blanks for comments, and a ';' at the end of each directive.
    std::vector<std::size_t> lineStarts;

    [[nodiscard]] std::size_t offsetOf(std::uint32_t line, std::uint32_t column) const;
  };

  const File& file(const std::string& path);

  Sources& sources_;
  std::map<std::string, File> files_;
};

std::string withoutBlanks(std::string_view text);

}  // namespace smemlint::triage
