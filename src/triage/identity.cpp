#include "smemlint/triage/identity.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {

Identity identify(const Finding& finding, const std::string& root, Sources& sources) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(withoutByteOrderMark(sources.line(finding.where.file, finding.where.line)), words);
  return {.file = validUtf8(std::filesystem::path(finding.where.file).lexically_relative(root).string()),
          .rule = finding.rule,
          .code = validUtf8(llvm::join(words, " "))};
}

}  // namespace smemlint::triage
