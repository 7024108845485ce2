#include "smemlint/parse/tokens.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::parse {

using namespace clang;

bool isName(StringRef token) { return llvm::isAlpha(token.front()) || token.front() == '_'; }

void forEachToken(const SourceManager& sources, const LangOptions& language, SourceLocation start,
                  TokenVisitor visit) {
  const auto [file, offset] = sources.getDecomposedLoc(start);
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), language, text.begin(), text.begin() + offset, text.end());
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (!visit({lexer.getBufferLocation() - token.getLength(), token.getLength()}, token.getLocation()))
      return;
  }
}

int nesting(StringRef token) {
  return token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
}

Tokens tokensOf(StringRef source, StringRef last) {
  LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.LineComment = language.RawStringLiterals =
      language.CUDA = true;
  Lexer lexer({}, language, source.begin(), source.begin(), source.end());
  Tokens tokens;
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength()) == last) break;
  }
  return tokens;
}

Tokens tokensOf(const ASTContext& ast, SourceRange characters) {
  Tokens tokens;
  forEachToken(ast, characters.getBegin(), [&](StringRef token, SourceLocation where) {
    return where < characters.getEnd() && (tokens.push_back(token), true);
  });
  return tokens;
}

}  // namespace smemlint::parse
