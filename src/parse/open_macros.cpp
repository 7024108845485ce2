#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "conditions.h"
#include "nvcc_dialect.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// The macros that have other values in another build, such as one for another architecture.
struct BuildDependentMacros {
  std::string arch;
  std::vector<Macros> alternatives;               ///< Each is a set of values that the other build may have.
  std::function<bool(StringRef name)> isUnknown;  ///< Whether the macro may have any other meaning there.
  bool countsArguments =
      true;  ///< If false, a macro that is only handed to a function, as to `printf`, changes nothing.
};

BuildDependentMacros macrosOfArchitecture(const std::string& arch, const ParseOptions& options) {
  Macros changed = macrosOfArch(arch);
  for (const auto& [name, value] : macrosOfArch(options.arch)) {
    if (changed[name] == value) changed.erase(name);
  }
  // <nv/target> names an architecture in the macro's name.
  const auto isTargetTest = [own = Architecture::named(options.arch).number,
                             other = Architecture::named(arch).number](StringRef name) {
    unsigned number = 0;
    if (!name.starts_with("NV_") || name.split("_SM_").second.consumeInteger(10, number)) return false;
    return name.starts_with("NV_PROVIDES") ? (own >= number) != (other >= number)
                                           : own == number || other == number;
  };
  return {arch, {changed}, isTargetTest, options.archSource == ArchSource::User};
}

/// Macros that depend on how the compilers were built, or on flags not worth a second analysis.
BuildDependentMacros macrosOfCompilers(const Toolchain& toolchain) {
  BuildDependentMacros open{.isUnknown = [](StringRef name) {
    static const llvm::Regex pattern(
        "^__(PI[CE]|pi[ce]|CET|SSP.*|CUDACC_VER_BUILD|GNUC_(MINOR|PATCHLEVEL)|"
        "(FINITE|ASSOCIATIVE|RECIPROCAL|ROUNDING|NO_TRAPPING)_MATH.*|"
        "NO_MATH_ERRNO|NO_SIGNED_ZEROS|SUPPORT_SNAN)__$");
    return name.starts_with("__") && pattern.match(name);
  }};
  if (toolchain.compiler == CudaCompiler::Nvcc && namedGccVersion(toolchain) == 0) {
    // The possible GCC major versions, from the first with C++17.
    for (const int version : llvm::seq_inclusive(7, 16))
      open.alternatives.push_back({{"__GNUC__", std::to_string(version)}});
  }
  return open;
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
    names_.insert_range(variant().names);
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    const auto [known, isNew] = mayDiffer_.try_emplace(name.getIdentifierInfo());
    const StringRef spelling = name.getIdentifierInfo()->getName();
    if (isNew) known->second = isOpen(spelling) || hasAlternative(spelling);
    if (!known->second || preprocessor_.isParsingIfOrElifDirective()) return;
    const SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (!sources_.isInSystemHeader(use) && (isOpen(spelling) || !isSettledUse(name.getLocation())))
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

  [[nodiscard]] bool isOpen(StringRef name) const { return names_.contains(name) || open_.isUnknown(name); }

  [[nodiscard]] bool hasAlternative(StringRef name) const {
    return !open_.alternatives.empty() && open_.alternatives.front().contains(name.str());
  }

  void addName(StringRef name) {
    if (names_.insert(name).second) variant().names.push_back(name.str());
    mayDiffer_[preprocessor_.getIdentifierInfo(name)] = true;
  }

  bool testsOpenMacro(SourceLocation directive) {
    return !sources_.isInSystemHeader(directive) &&
           mayDiffer(conditionOf(restOfLine(directive, preprocessor_)));
  }

  [[nodiscard]] bool mayDiffer(ArrayRef<StringRef> condition) const {
    ConditionEvaluator evaluator(preprocessor_);
    const std::optional<bool> here = evaluator.holds(condition);
    if (llvm::any_of(evaluator.names, [&](StringRef name) { return isOpen(name); })) return true;
    return llvm::any_of(evaluator.names, [&](StringRef name) { return hasAlternative(name); }) &&
           (!here || llvm::any_of(open_.alternatives, [&](const Macros& other) {
             return evaluator.holds(condition, other) != here;
           }));
  }

  /// Whether a use in code changes nothing, as in `if (__CUDA_ARCH__ >= 700)` with the same result in both
  /// builds.
  [[nodiscard]] bool isSettledUse(SourceLocation use) const {
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(use);
    const StringRef before = sources_.getBufferData(file).take_front(offset).rtrim(" \t\r\n\\");
    const Tokens after = restOfLine(use, preprocessor_);
    if (!open_.countsArguments && before.ends_with(",") && after.size() > 1 &&
        llvm::is_contained({",", ")"}, after[1]))
      return true;
    return llvm::any_of(std::array{"(", "&&", "||", "=", "return"},
                        [&](StringRef end) { return before.ends_with(end); }) &&
           !before.ends_with("==") && after.size() > 3 &&
           llvm::is_contained({"<", "<=", ">", ">=", "==", "!="}, after[1]) &&
           llvm::isDigit(after[2].front()) && llvm::is_contained({")", "&&", "||", "?", ";"}, after[3]) &&
           !mayDiffer(ArrayRef(after).take_front(3));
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
  llvm::StringSet<> names_;  ///< Those of the variant.
  llvm::DenseMap<const IdentifierInfo*, bool> mayDiffer_;
  /// For each enclosing #if block, whether it tests a build-dependent macro.
  SmallVector<bool> groups_;
  llvm::DenseSet<const char*> followedIncludes_;  ///< The `#` of each #include that was read.
};

}  // namespace

void traceOpenMacros(std::vector<BuildDependentText>& variants, const ParseOptions& options,
                     Preprocessor& preprocessor) {
  std::vector<BuildDependentMacros> all;
  all.push_back(macrosOfCompilers(options.toolchain));
  for (const std::string& arch : options.archsToCompare) all.push_back(macrosOfArchitecture(arch, options));
  for (auto [index, open] : llvm::enumerate(all)) {
    if (index == variants.size()) variants.push_back({open.arch});
    preprocessor.addPPCallbacks(
        std::make_unique<BuildDependentMacroWatcher>(variants, index, std::move(open), preprocessor));
  }
}

}  // namespace smemlint::parse
