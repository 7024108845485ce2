#pragma once

#include <string_view>

#include "smemlint/report/fix_preview.h"
#include "smemlint/report/formats.h"

namespace smemlint::report {

using Color = llvm::raw_ostream::Colors;

/// Prints the parts of a diagnostic, with user text made safe for a terminal.
class Printer {
 public:
  Printer(const ReportContext& context, llvm::raw_ostream& out) : context_(context), out_(out) {}

  /// "file:line:column: label: message". The column counts characters.
  void headline(const Location& where, std::string_view label, Severity severity, std::string_view message);

  /// Prints the range's first line and a caret.
  void excerpt(const Location& where);

  /// "= label: message", under an excerpt.
  void footnote(std::string_view label, std::string_view message);

  /// Prints a hunk, naming its file unless that is `currentFile`.
  void hunk(const Hunk& hunk, const std::string& currentFile);

 private:
  void styled(std::string_view text, Color color, bool bold);
  void sourceLine(std::uint32_t number, char marker, std::string_view text, Color color);

  const ReportContext& context_;
  llvm::raw_ostream& out_;
};

}  // namespace smemlint::report
