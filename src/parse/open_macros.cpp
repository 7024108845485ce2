#include <clang/Lex/Preprocessor.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

#include "nvcc_dialect.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// A set of macros that may have other values in the user's real build, such as those of the GPU
/// architecture.
struct BuildDependentMacros {
  BuildDependentText variant;
  std::string number;  ///< A macro that is always defined as one of `values`.
  std::vector<std::uint64_t> values;
  llvm::Regex others;  ///< Matches macros whose values are unknown.
};

BuildDependentMacros macrosOfArchitectures(const ParseOptions& options) {
  std::vector<std::string> archs = options.toolchain.otherArchs;
  BuildDependentMacros open{
      .variant = {.blocksProof = true,
                  .reason = fmt::format("the code for {} may differ here, and was not checked",
                                        fmt::join(archs, ", "))},
      .number = "__CUDA_ARCH__"};
  archs.push_back(options.arch);
  for (const std::string& arch : archs) open.values.push_back(Architecture::named(arch).number * 10ULL);
  const bool hasSuffix = llvm::any_of(archs, [](StringRef arch) { return !llvm::isDigit(arch.back()); });
  open.others = llvm::Regex(std::string("^NV_(PROVIDES|IS_EXACTLY|HAS_FEATURE)_SM_") +
                            (hasSuffix ? "|^__CUDA_ARCH_(FEAT|SPECIFIC|FAMILY)" : ""));
  return open;
}

/// Macros that depend on how the compilers were built, or on flags not worth a second analysis.
BuildDependentMacros macrosOfCompilers(const Toolchain& toolchain) {
  BuildDependentMacros open{
      .variant = {.reason = "the compilers' own macros are taken to have their usual values here"},
      .others = llvm::Regex("^__(PI[CE]|pi[ce]|CET|SSP.*|CUDACC_VER_BUILD|GNUC_(MINOR|PATCHLEVEL)|"
                            "(FINITE|ASSOCIATIVE|RECIPROCAL|ROUNDING|NO_TRAPPING)_MATH.*|"
                            "NO_MATH_ERRNO|NO_SIGNED_ZEROS|SUPPORT_SNAN)__$")};
  if (toolchain.compiler == CudaCompiler::Nvcc && namedGccVersion(toolchain) == 0) {
    open.number = "__GNUC__";
    // The possible GCC major versions, from the first with C++17.
    llvm::append_range(open.values, llvm::seq_inclusive(7, 16));
  }
  return open;
}

Tokens restOfLine(SourceLocation start, const Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(start);
  const StringRef text = sources.getBufferData(file);
  Lexer lexer({}, preprocessor.getLangOpts(), text.begin(), text.begin() + offset, text.end());
  Tokens tokens;
  for (Token token{}; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (!tokens.empty() && token.isAtStartOfLine()) break;
    tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return tokens;
}

std::optional<bool> compare(std::uint64_t left, StringRef relation, std::uint64_t right) {
  return llvm::StringSwitch<std::optional<bool>>(relation)
      .Case("<", left < right)
      .Case("<=", left <= right)
      .Case(">", left > right)
      .Case(">=", left >= right)
      .Case("==", left == right)
      .Case("!=", left != right)
      .Default(std::nullopt);
}

class BuildDependentMacroWatcher final : public PPCallbacks {
 public:
  BuildDependentMacroWatcher(std::vector<BuildDependentText>& variants, std::size_t index,
                             BuildDependentMacros open, Preprocessor& preprocessor)
      : variants_(variants),
        index_(index),
        open_(std::move(open)),
        preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()) {
    for (const std::string& name : variant().names) isOpen_[name] = true;
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    const SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (sources_.isInSystemHeader(use)) return;
    const StringRef spelling = name.getIdentifierInfo()->getName();
    if (spelling == open_.number ? isSettledComparison(name.getLocation()) : !isOpen(spelling)) return;
    if (preprocessor_.isParsingIfOrElifDirective())
      conditionIsOpen_ = true;
    else
      variant().text.emplace_back(use);
  }

  void If(SourceLocation where, SourceRange, ConditionValueKind) override {
    groups_.push_back(testsOpenMacro(where));
  }
  void Ifdef(SourceLocation where, const Token&, const MacroDefinition&) override {
    groups_.push_back(testsOpenMacro(where));
  }
  void Ifndef(SourceLocation where, const Token&, const MacroDefinition&) override {
    groups_.push_back(testsOpenMacro(where));
  }
  void Elif(SourceLocation where, SourceRange, ConditionValueKind value, SourceLocation) override {
    if (value != CVK_NotEvaluated && !groups_.empty()) groups_.back() |= testsOpenMacro(where);
  }

  void Endif(SourceLocation where, SourceLocation start) override {
    if (groups_.empty() || !groups_.pop_back_val()) return;
    variant().text.emplace_back(start, where);
    addNamesIn(start, where);
  }

  void MacroDefined(const Token& name, const MacroDirective*) override {
    if (isInOpenGroup() && !sources_.isInSystemHeader(name.getLocation()))
      addName(name.getIdentifierInfo()->getName());
  }

  void InclusionDirective(SourceLocation hash, const Token&, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind) override {
    if (isInOpenGroup()) followedIncludes_.insert(sources_.getCharacterData(hash));
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                        SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && kind == SrcMgr::C_User && isInOpenGroup())
      variant().text.emplace_back(sources_.getLocForStartOfFile(file), sources_.getLocForEndOfFile(file));
  }

 private:
  BuildDependentText& variant() { return variants_[index_]; }
  [[nodiscard]] bool isInOpenGroup() const { return llvm::is_contained(groups_, true); }

  bool isOpen(StringRef name) {
    const auto [known, isNew] = isOpen_.try_emplace(name);
    if (isNew) known->second = open_.others.match(name);
    return known->second;
  }

  void addName(StringRef name) {
    if (!std::exchange(isOpen_[name], true)) variant().names.push_back(name.str());
  }

  /// Whether an #if tests a build-dependent macro. Also scans the text, since undefined macros never expand.
  bool testsOpenMacro(SourceLocation directive) {
    return std::exchange(conditionIsOpen_, false) ||
           (!sources_.isInSystemHeader(directive) &&
            llvm::any_of(restOfLine(directive, preprocessor_),
                         [&](StringRef token) { return isOpen(token); }));
  }

  /// Whether the use is in a test like `__CUDA_ARCH__ >= 700` with the same result for all values.
  [[nodiscard]] bool isSettledComparison(SourceLocation use) const {
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(use);
    const StringRef before = sources_.getBufferData(file).take_front(offset).rtrim(" \t\r\n\\");
    const Tokens after = restOfLine(use, preprocessor_);
    std::uint64_t bound = 0;
    if (llvm::none_of(std::array{"(", "&&", "||", "if"},
                      [&](StringRef end) { return before.ends_with(end); }) ||
        after.size() < 3 || after[2].rtrim("uUlL").getAsInteger(0, bound) ||
        (after.size() > 3 && !llvm::is_contained({")", "&&", "||", "?"}, after[3])))
      return false;
    const std::optional<bool> answer = compare(open_.values.front(), after[1], bound);
    return answer && llvm::all_of(open_.values, [&](std::uint64_t value) {
             return compare(value, after[1], bound) == answer;
           });
  }

  /// Records the macros, overloads and specialisations declared in any branch of an #if block.
  void addNamesIn(SourceLocation start, SourceLocation end) {
    const std::string text(sources_.getCharacterData(start), sources_.getCharacterData(end));
    const Tokens tokens = tokensOf(text);
    int parentheses = 0;
    bool inExpression = false;
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
      const auto [previous, token, next] = std::tie(tokens[i - 1], tokens[i], tokens[i + 1]);
      if (previous == "#" && (token == "define" || token == "undef")) addName(next);
      if (previous == "#" && token == "include" && next.starts_with('"') &&
          !followedIncludes_.contains(sources_.getCharacterData(start) + (previous.begin() - text.data())))
        variant().skippedInclude = start;
      parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
      if (parentheses == 0 && llvm::is_contained({"=", "return", "else", ";", "{", "}", "#"}, token))
        inExpression = token == "=" || token == "return" || (token == "else" && previous != "#");
      const bool followsType = isName(previous) || llvm::is_contained({">", "*", "&"}, previous);
      if (parentheses == 0 && !inExpression && followsType && (next == "(" || next == "<") &&
          mayNameDeclaration(token))
        addName(token);
    }
  }

  [[nodiscard]] bool mayNameDeclaration(StringRef token) const {
    return isName(token) && token != "defined" && token != "unroll" && !preprocessor_.isMacroDefined(token) &&
           !preprocessor_.getIdentifierInfo(token)->isKeyword(preprocessor_.getLangOpts());
  }

  std::vector<BuildDependentText>& variants_;
  std::size_t index_;
  BuildDependentMacros open_;
  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  llvm::StringMap<bool> isOpen_;
  /// For each enclosing #if block, whether it tests a build-dependent macro.
  SmallVector<bool> groups_;
  bool conditionIsOpen_ = false;
  llvm::DenseSet<const char*> followedIncludes_;  ///< The `#` of each #include that was read.
};

}  // namespace

void traceOpenMacros(std::vector<BuildDependentText>& variants, const ParseOptions& options,
                     Preprocessor& preprocessor) {
  std::vector<BuildDependentMacros> all;
  all.push_back(macrosOfCompilers(options.toolchain));
  if (!options.toolchain.otherArchs.empty() && !options.forHost)
    all.push_back(macrosOfArchitectures(options));
  for (auto [index, open] : llvm::enumerate(all)) {
    if (index == variants.size()) variants.push_back(open.variant);
    preprocessor.addPPCallbacks(
        std::make_unique<BuildDependentMacroWatcher>(variants, index, std::move(open), preprocessor));
  }
}

}  // namespace smemlint::parse
