#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "smemlint/report/fix_preview.h"
#include "smemlint/report/formats.h"

namespace smemlint::report {

using Color = llvm::raw_ostream::Colors;

Color colorOf(Severity severity);

/// Prints the parts of a diagnostic. Whatever comes from the user is made safe for a terminal here.
class Printer {
 public:
  Printer(const Context& context, llvm::raw_ostream& out) : context_(context), out_(out) {}

  /// "file:line:column: label: message". The column counts characters.
  void headline(const Location& where, std::string_view label, Color color, std::string_view message);

  /// The first line of the range, and a caret under the range.
  void excerpt(const Location& where);

  /// "= label: message", under an excerpt.
  void footnote(std::string_view label, std::string_view message);

  /// The changed lines. The file is named if it is not `currentFile`.
  void hunk(const Hunk& hunk, const std::string& currentFile);

 private:
  void styled(std::string_view text, Color color, bool bold);
  void sourceLine(std::uint32_t number, char marker, std::string_view text, Color color);

  const Context& context_;
  llvm::raw_ostream& out_;
};

}  // namespace smemlint::report
