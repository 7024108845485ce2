#include "conditional_text.h"

#include <clang/Lex/Preprocessor.h>

#include "conditions.h"

namespace smemlint::parse {

using namespace clang;

Tokens Branch::condition() const {
  Tokens all = earlier;
  if (own.empty() && !all.empty()) all.pop_back();
  const bool needsParentheses = !earlier.empty() && llvm::is_contained(own, "||");
  if (needsParentheses) all.emplace_back("(");
  llvm::append_range(all, own);
  if (needsParentheses) all.emplace_back(")");
  return all;
}

std::vector<TextItem> readAllBranches(SourceRange range, const Preprocessor& preprocessor) {
  std::vector<TextItem> items;
  auto open = std::make_shared<std::vector<Branch>>();
  const char* directiveEnd = nullptr;
  forEachToken(preprocessor.getSourceManager(), preprocessor.getLangOpts(), range.getBegin(),
               [&](StringRef token, SourceLocation where) {
                 if (where >= range.getEnd()) return false;
                 if (token.begin() < directiveEnd) return true;
                 if (token != "#") return items.push_back({{token}, where, open}), true;
                 const Tokens line = restOfLine(where, preprocessor);
                 directiveEnd = line.back().end();
                 const StringRef keyword = line.size() > 1 ? line[1] : "";
                 if (!keyword.starts_with("if") && !keyword.starts_with("el") && keyword != "endif")
                   return items.push_back({{line.begin(), line.end()}, where, open}), true;

                 open = std::make_shared<std::vector<Branch>>(*open);
                 if (keyword.starts_with("if")) open->emplace_back();
                 if (open->empty()) return true;
                 Branch& branch = open->back();
                 if (!branch.own.empty()) {
                   // Most conditions of a last branch are one test, which reads better with no parentheses.
                   const bool isOneTest =
                       branch.own.size() == 1 || (branch.own.front() == "defined" && branch.own.size() == 2);
                   llvm::append_range(branch.earlier, isOneTest ? Tokens{"!"} : Tokens{"!", "("});
                   llvm::append_range(branch.earlier, branch.own);
                   llvm::append_range(branch.earlier, isOneTest ? Tokens{"&&"} : Tokens{")", "&&"});
                 }
                 branch.start = where;
                 branch.own = keyword == "else" ? Tokens() : conditionOf(ArrayRef(line).drop_front());
                 if (keyword == "endif") open->pop_back();
                 return true;
               });
  return items;
}

}  // namespace smemlint::parse
