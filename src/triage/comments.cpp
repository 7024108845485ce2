#include "smemlint/triage/comments.h"

namespace smemlint::triage {
namespace {

using llvm::StringRef;

/// Drops the rest of a literal whose opening quote has been taken.
StringRef afterLiteral(StringRef text) {
  while (!text.empty() && text.front() != '"') text = text.substr(text.front() == '\\' ? 2 : 1);
  return text.substr(1);
}

}  // namespace

std::vector<StringRef> CommentScanner::commentsOn(StringRef line) {
  std::vector<StringRef> comments;
  while (!line.empty()) {
    if (inBlock_ || line.starts_with("/*")) {
      const std::size_t end = line.find("*/", inBlock_ ? 0 : 2);
      inBlock_ = end == StringRef::npos;
      comments.push_back(inBlock_ ? line : line.take_front(end + 2));
      line = line.drop_front(comments.back().size());
    } else if (line.starts_with("//")) {
      comments.push_back(line);
      break;
    } else if (line.consume_front("\"")) {
      line = afterLiteral(line);
    } else if (!line.consume_front("'\"'") && !line.consume_front("'\\\"'")) {
      line = line.drop_front();
    }
  }
  return comments;
}

}  // namespace smemlint::triage
