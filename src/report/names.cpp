#include "smemlint/report/names.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::report {
namespace {

constexpr std::size_t kLongestList = 32;

/// The length of the leading `<...>`; 0 if unclosed.
std::size_t lengthOfList(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '<' ? 1 : text[at] == '>' ? -1 : 0;
    if (depth == 0) return at + 1;
  }
  return 0;
}

}  // namespace

std::string foldTemplateArguments(std::string_view text) {
  std::string folded;
  while (!text.empty()) {
    const bool opens =
        text.front() == '<' && !folded.empty() && (llvm::isAlnum(folded.back()) || folded.back() == '_');
    const std::size_t length = opens ? lengthOfList(text) : 0;
    folded += length > kLongestList ? "<...>" : text.substr(0, 1);
    text.remove_prefix(length > kLongestList ? length : 1);
  }
  return folded;
}

}  // namespace smemlint::report
