#include "template_keywords.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>

#include "smemlint/parse/source_map.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// Whether the tokens start like `.name<...>(`, or like `::name<...>` in a type.
bool namesMemberTemplate(ArrayRef<StringRef> tokens) {
  if (tokens.size() < 4 || !llvm::is_contained({".", "->", "::"}, tokens[0]) || !isName(tokens[1]) ||
      tokens[1] == "operator" || tokens[2] != "<")
    return false;
  std::ptrdiff_t angles = 0;
  int brackets = 0;
  for (std::size_t i = 2; i + 1 < tokens.size() && tokens[i] != ";" && brackets >= 0; ++i) {
    brackets += nesting(tokens[i]);
    if (brackets != 0) continue;
    if (tokens[i] == "<") ++angles;
    if (tokens[i].ltrim('>').empty()) angles -= std::ssize(tokens[i]);
    if (angles <= 0) return tokens[0] == "::" || tokens[i + 1] == "(";
  }
  return false;
}

}  // namespace

bool TemplateKeywords::mayExplain(unsigned diagnostic) {
  constexpr auto kSigns = std::to_array<unsigned>(
      {diag::err_missing_dependent_template_keyword, diag::err_template_kw_missing,
       diag::err_bound_member_function, diag::err_expected_expression, diag::err_unexpected_typedef,
       diag::err_ref_non_value, diag::err_ovl_unresolvable, diag::err_expected_lparen_after_type});
  return llvm::is_contained(kSigns, diagnostic);
}

bool TemplateKeywords::addFor(const SourceManager& sources, SourceLocation error) {
  const auto [file, offset] = sources.getDecomposedSpellingLoc(error);
  const auto entry = sources.getFileEntryRefForID(file);
  if (!entry) return false;
  const StringRef text = sources.getBufferData(file);
  const Tokens tokens = tokensOf(text);
  const auto offsetOf = [&](StringRef token) { return static_cast<unsigned>(token.begin() - text.begin()); };
  std::multimap<StringRef, unsigned> uses;
  std::set<StringRef> suspects;
  bool isOnLine = false;
  for (ArrayRef<StringRef> rest = tokens; !rest.empty(); rest = rest.drop_front()) {
    if (!namesMemberTemplate(rest)) continue;
    uses.emplace(rest[1], offsetOf(rest[0]));
    // One error may hide the next, so also take unambiguous calls on other lines.
    const auto arguments = rest.take_until([](StringRef token) { return token.starts_with('>'); });
    const bool isCall = rest[0] != "::" && llvm::none_of(arguments, [](StringRef token) {
                          return token == "&&" || token == "||" || token == "?";
                        });
    const bool atError =
        sources.getLineNumber(file, offsetOf(rest[1])) == sources.getLineNumber(file, offset);
    isOnLine |= atError;
    if (isCall || atError) suspects.insert(rest[1]);
  }
  if (!isOnLine) return false;
  bool added = false;
  for (const auto& [name, place] : uses)
    added |= suspects.contains(name) && offsets_[absolutePath(sources, *entry)].insert(place).second;
  return added;
}

void TemplateKeywords::supplyTo(Preprocessor& preprocessor) const {
  if (offsets_.empty()) return;
  preprocessor.setTokenWatcher([this, &preprocessor](const Token& token) {
    const SourceManager& sources = preprocessor.getSourceManager();
    if (!token.isOneOf(tok::period, tok::arrow, tok::coloncolon) ||
        sources.isInSystemHeader(token.getLocation()))
      return;
    const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
    const auto entry = sources.getFileEntryRefForID(file);
    const auto places = entry ? offsets_.find(absolutePath(sources, *entry)) : offsets_.end();
    if (places == offsets_.end() || !places->second.contains(offset)) return;
    auto keyword = std::make_unique<Token[]>(1);  // NOLINT(*-avoid-c-arrays): as the preprocessor takes it.
    keyword[0].startToken();
    keyword[0].setKind(tok::kw_template);
    keyword[0].setIdentifierInfo(preprocessor.getIdentifierInfo("template"));
    keyword[0].setLocation(token.getLocation());
    preprocessor.EnterTokenStream(std::move(keyword), 1, /*DisableMacroExpansion=*/true,
                                  /*IsReinject=*/false);
  });
}

}  // namespace smemlint::parse
