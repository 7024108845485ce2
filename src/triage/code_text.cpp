#include "smemlint/triage/code_text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {
namespace {

using llvm::StringRef;

StringRef firstWord(StringRef text) {
  return text.ltrim().take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// The length of a leading `else`, `do`, `if (...)` or loop head; 0 if none.
std::size_t headLength(StringRef text) {
  const StringRef word = firstWord(text);
  if (word == "else" || word == "do") return word.end() - text.begin();
  const bool opens = word == "if" || word == "for" || word == "while";
  int depth = 0;
  for (const auto [index, c] : llvm::enumerate(text)) {
    if (c == '(') ++depth;
    if (c == ')' && --depth == (opens ? 0 : -1)) return index + 1;
  }
  return 0;
}

/// Skips to the end of an open string literal.
StringRef afterLiteral(StringRef text) {
  while (!text.empty() && text.front() != '"') text = text.substr(text.front() == '\\' ? 2 : 1);
  return text.substr(1);
}

}  // namespace

std::string withoutBlanks(std::string_view text) {
  std::string kept(withoutByteOrderMark(text));
  std::erase_if(kept, [](char c) { return llvm::isSpace(c) || c == '\\'; });
  return validUtf8(kept);
}

std::size_t StatementText::File::offsetOf(std::uint32_t line, std::uint32_t column) const {
  if (line == 0 || line > lineStarts.size()) return code.size();
  return std::min(lineStarts[line - 1] + std::max(column, 1U) - 1, code.size());
}

const StatementText::File& StatementText::file(const std::string& path) {
  const auto [entry, isNew] = files_.try_emplace(path);
  File& added = entry->second;
  if (!isNew) return added;
  CommentScanner scanner;
  bool inDirective = false;
  for (const std::string& line : sources_.lines(path)) {
    std::string code = line;
    for (const StringRef comment : scanner.commentsOn(line))
      code.replace(comment.data() - line.data(), comment.size(), comment.size(), ' ');
    inDirective |= StringRef(withoutByteOrderMark(code)).ltrim().starts_with("#");
    const bool endsDirective = inDirective && !line.ends_with('\\');
    inDirective &= !endsDirective;
    added.lineStarts.push_back(added.code.size());
    added.code += code + (endsDirective ? ';' : '\n');
  }
  return added;
}

std::string StatementText::of(const Location& range) {
  const File& text = file(range.file);
  return withoutBlanks(StringRef(text.code).slice(text.offsetOf(range.line, range.column),
                                                  text.offsetOf(range.endLine, range.endColumn)));
}

std::string StatementText::statementAt(const Location& where) {
  const File& text = file(where.file);
  const StringRef code = text.code;
  const std::size_t place = text.offsetOf(where.line, where.column);
  const std::size_t end = code.find_first_of(";{}", place);
  std::size_t begin = code.take_front(place).find_last_of(";{}") + 1;
  while (const std::size_t head = headLength(code.slice(begin, end))) {
    if (begin + head > place) return withoutBlanks(code.substr(begin, head));
    begin += head;
  }
  return withoutBlanks(code.slice(begin, end));
}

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
