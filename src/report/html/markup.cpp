#include "markup.h"

#include <llvm/ADT/StringExtras.h>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report::html {

std::string escaped(std::string_view text) {
  std::string safe;
  llvm::raw_string_ostream out(safe);
  llvm::interleave(
      llvm::split(text, '\t'), out,
      [&](llvm::StringRef part) { llvm::printHTMLEscaped(printable(part), out); }, "\t");
  return safe;
}

std::string placeName(const Location& where, const Context& context) {
  const std::string file = displayPath(where.file, context.directory);
  return where.valid() ? fmt::format("{}:{}", file, where.line) : file;
}

}  // namespace smemlint::report::html
