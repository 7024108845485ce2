#include "opening.h"

#include <clang/Lex/Lexer.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace smemlint::frontend {
namespace {

// The headers of both kinds may be included in any order, and more than once.
constexpr const char* kLarge =
    R"(^((cooperative_groups|cub|cuda|thrust)/.*|(cooperative_groups|cublas_v2|cuda_bf16|cuda_fp[0-9]+|curand_kernel|mma)\.h)$)";
constexpr const char* kSmall =
    R"(^(c?(assert|float|limits|math|stddef|stdint|stdio|stdlib|string|time)(\.h)?|cuda(_runtime(_api)?)?\.h|)"
    R"(algorithm|array|iostream|map|memory|numeric|set|type_traits|utility|vector)$)";

}  // namespace

std::string openingLibraries(llvm::StringRef source) {
  const llvm::Regex directive("^#[ \t]*include[ \t]*<([^>]*)>");
  const llvm::Regex large(kLarge);
  const llvm::Regex small(kSmall);
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, source.begin(), source.begin(), source.end());

  std::set<llvm::StringRef> libraries;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.is(clang::tok::hash);) {
    const llvm::StringRef line = source.substr(lexer.getCurrentBufferOffset() - 1).split('\n').first;
    llvm::SmallVector<llvm::StringRef, 2> match;
    if (!directive.match(line, &match) || (!large.match(match[1]) && !small.match(match[1]))) break;
    if (large.match(match[1])) libraries.insert(match[1]);
    do {
      lexer.LexFromRawLexer(token);
    } while (!token.isAtStartOfLine() && token.isNot(clang::tok::eof));
  }
  std::string text;
  for (const std::string_view name : libraries)
    text += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  return text;
}

}  // namespace smemlint::frontend
