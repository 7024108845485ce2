#include "token_repairs.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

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

/// The tokens of a file, and the one that a diagnostic points at.
struct Site {
  ArrayRef<StringRef> tokens;
  std::size_t index = 0;

  /// The token at that distance; empty outside the file.
  StringRef operator[](std::ptrdiff_t distance) const {
    return index + distance < tokens.size() ? tokens[index + distance] : StringRef();
  }
};

struct Insertion {
  StringRef after;  ///< A token of the file.
  StringRef text;
};
using Insertions = std::vector<Insertion>;

/// `object.member<T>()` for `object.template member<T>()`.
Insertions templateKeywords(const Site& error) {
  std::multimap<StringRef, StringRef> uses;
  std::set<StringRef> suspects;
  bool isOnLine = false;
  for (ArrayRef<StringRef> rest = error.tokens; !rest.empty(); rest = rest.drop_front()) {
    if (!namesMemberTemplate(rest)) continue;
    uses.emplace(rest[1], rest[0]);
    // One error may hide the next, so also take unambiguous calls on other lines.
    const auto arguments = rest.take_until([](StringRef token) { return token.starts_with('>'); });
    const bool isCall = rest[0] != "::" && llvm::none_of(arguments, [](StringRef token) {
                          return token == "&&" || token == "||" || token == "?";
                        });
    const auto [first, last] = std::minmax({rest[1].begin(), error[0].begin()});
    const bool atError = !StringRef(first, last - first).contains('\n');
    isOnLine |= atError;
    if (isCall || atError) suspects.insert(rest[1]);
  }
  Insertions insertions;
  for (const auto& [name, place] : uses) {
    if (isOnLine && suspects.contains(name)) insertions.push_back({place, "template"});
  }
  return insertions;
}

/// `f<Traits::Element>()` for `f<typename Traits::Element>()`. The error is at the name's first or last part.
Insertions typenameKeywords(const Site& given) {
  Site error = given;
  while (error[-1] == "::" && !error[-2].empty() && isName(error[-2])) error.index -= 2;
  if (error[-1] == "::" || (error[1] != "::" && error[1] != "<")) return {};
  // Clang reports only the first in a template, so mend each other use of the name as well.
  const ArrayRef<StringRef> name =
      error.tokens.slice(error.index, std::min<std::size_t>(3, error.tokens.size() - error.index));
  Insertions insertions{{error[-1], "typename"}};
  for (Site other{error.tokens, 1}; error[1] == "::" && other.index < error.tokens.size(); ++other.index) {
    if (other[0] == name[0] && other[1] == "::" && other[2] == name.back() &&
        llvm::is_contained({"<", ","}, other[-1]) && llvm::is_contained({">", ">>", ","}, other[3]))
      insertions.push_back({other[-1], "typename"});
  }
  return insertions;
}

/// `pair = {}` or `pair = {x, y}` for a `half2`, which Clang could also assign from `__half2_raw`.
Insertions valueInBraces(const Site& error) {
  if (error[0] != "=" || error[1] != "{") return {};
  return {{error[0], error[2] == "}" ? "__smemlint_empty" : "__smemlint_pair"}};
}

/// `object.kSize` in a constant expression, where the member is static and the object is no constant.
Insertions staticMember(const Site& note) {
  const std::ptrdiff_t last = note[0] == "this" && note[1] == "->" ? 2 : 0;
  if (!isName(note[0]) || note[last + 1] != "." || llvm::is_contained({".", "->", "::"}, note[-1])) return {};
  return {{note[-1], "__smemlint_object < decltype ("}, {note[last], ") >"}};
}

/// A host function that device code only names, or a template whose specialisation adds `__device__`.
Insertions bothSides(const Site& candidate) {
  if (!isName(candidate[0]) || candidate[1] != "(" || candidate[-1] == "::") return {};
  return {{candidate[-1], "__attribute__ ( ( host , device ) )"}};
}

/// Declarations of one function that differ in `__host__`. Each gets both sides.
Insertions sameSides(const Site& error) {
  Insertions insertions;
  for (Site other{error.tokens, 1}; other.index <= error.index; ++other.index) {
    const bool followsType = (isName(other[-1]) && other[-1] != "return" && other[-1] != "else") ||
                             other[-1] == "*" || other[-1] == "&";
    if (other[0] == error[0] && followsType) llvm::append_range(insertions, bothSides(other));
  }
  return insertions;
}

/// A method that is defined outside its class with no `__device__`.
Insertions deviceMethod(const Site& error) {
  if (error[-1] != "::" || error[-3].empty() || !isName(error[-2]) || error[-3] == "::") return {};
  return {{error[-3], "__attribute__ ( ( device ) )"}};
}

/// A parameter whose type is from a missing header, which would invalidate its function. The type gets a
/// stand-in that can only be passed on. Most headers have no kernel or launch, and are not worth another run.
Insertions missingParameterType(const Site& error) {
  const bool isParameter = llvm::is_contained({"(", ","}, error[error[-1] == "const" ? -2 : -1]);
  if (!isParameter ||
      (!llvm::is_contained(error.tokens, "__global__") && !llvm::is_contained(error.tokens, "<<<")))
    return {};
  return {{error[-1], "__smemlint_missing < struct"}, {error[0], ">"}};
}

using Repair = Insertions (*)(const Site&);

Repair repairFor(unsigned diagnostic) {
  switch (diagnostic) {
    case diag::err_missing_dependent_template_keyword:
    case diag::err_template_kw_missing:
    case diag::err_bound_member_function:
    case diag::err_expected_expression:
    case diag::err_unexpected_typedef:
    case diag::err_ref_non_value:
    case diag::err_ovl_unresolvable:
    case diag::err_expected_lparen_after_type: return templateKeywords;
    case diag::err_typename_missing:
    case diag::err_typename_missing_template:
    case diag::err_template_arg_must_be_type_suggest: return typenameKeywords;
    case diag::err_cuda_ovl_target: return sameSides;
    case diag::err_member_decl_does_not_match: return deviceMethod;
    case diag::err_unknown_typename: return missingParameterType;
    case diag::err_ovl_ambiguous_oper_binary: return valueInBraces;
    case diag::note_constexpr_this:
    case diag::note_constexpr_function_param_value_unknown:
    case diag::note_constexpr_ltor_non_constexpr:
    case diag::note_constexpr_var_init_non_constant:
    case diag::note_constexpr_use_uninit_reference: return staticMember;
    case diag::note_ovl_candidate_bad_target:
    case diag::note_cuda_ovl_candidate_target_mismatch: return bothSides;
    default: return nullptr;
  }
}

Token tokenFor(StringRef spelling, SourceLocation where, Preprocessor& preprocessor) {
  Token token;
  token.startToken();
  token.setLocation(where);
  if (isName(spelling)) {
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
    token.setKind(token.getIdentifierInfo()->getTokenID());
  }
  for (const tok::TokenKind sign : {tok::l_paren, tok::r_paren, tok::less, tok::greater, tok::comma}) {
    if (spelling == tok::getPunctuatorSpelling(sign)) token.setKind(sign);
  }
  return token;
}

}  // namespace

bool TokenRepairs::mayCure(unsigned diagnostic) { return repairFor(diagnostic) != nullptr; }

std::string TokenRepairs::inUsersTerms(const std::string& error) {
  static const llvm::Regex standIn("__smemlint_missing<(struct )?([A-Za-z0-9_:]+)>");
  if (error.find("__smemlint_unknown") != std::string::npos) return "no stand-in for this part of 'torch'";
  SmallVector<StringRef> parts;
  return standIn.match(error, &parts) ? "unknown type name '" + parts[2].str() + "'" : error;
}

bool TokenRepairs::addFor(unsigned diagnostic, const SourceManager& sources, SourceLocation where) {
  const SourceLocation spelled = sources.getSpellingLoc(where);
  const auto [file, offset] = sources.getDecomposedLoc(spelled);
  const auto entry = sources.getFileEntryRefForID(file);
  if (!entry || sources.isInSystemHeader(spelled)) return false;
  const StringRef text = sources.getBufferData(file);
  const Tokens tokens = tokensOf(text);
  const auto token = std::ranges::lower_bound(tokens, text.begin() + offset, {}, &StringRef::begin);
  if (token == tokens.begin() || token == tokens.end()) return false;
  bool added = false;
  for (const auto& [after, inserted] :
       repairFor(diagnostic)({tokens, static_cast<std::size_t>(token - tokens.begin())}))
    added |=
        insertions_[after.begin() - text.begin()].emplace(absolutePath(sources, *entry), inserted).second;
  return added;
}

void TokenRepairs::insertAfter(const Token& token, Preprocessor& preprocessor) const {
  // An inserted token has the place of the one before it, and no length.
  if (empty() || token.isAnnotation() || token.getLength() == 0) return;
  const SourceManager& sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
  const auto byFile = insertions_.find(offset);
  const auto entry = byFile != insertions_.end() ? sources.getFileEntryRefForID(file) : std::nullopt;
  if (!entry || !byFile->second.contains(absolutePath(sources, *entry))) return;
  const Tokens words = tokensOf(byFile->second.at(absolutePath(sources, *entry)));
  auto tokens =
      std::make_unique<Token[]>(words.size());  // NOLINT(*-avoid-c-arrays): as the preprocessor takes it.
  for (const auto [index, word] : llvm::enumerate(words))
    tokens[index] = tokenFor(word, token.getLocation(), preprocessor);
  preprocessor.EnterTokenStream(std::move(tokens), words.size(), /*DisableMacroExpansion=*/true,
                                /*IsReinject=*/false);
}

}  // namespace smemlint::parse
