#include "smemlint/triage/identity.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {

std::string relativeName(const std::string& file, const std::string& root) {
  return validUtf8(std::filesystem::path(file).lexically_relative(root).string());
}

Identity identify(const std::string& rule, const Location& where, const std::string& root, Sources& sources) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(withoutByteOrderMark(sources.line(where.file, where.line)), words);
  return {.file = relativeName(where.file, root), .rule = rule, .code = validUtf8(llvm::join(words, " "))};
}

}  // namespace smemlint::triage
