#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "conditional_text.h"
#include "conditions.h"
#include "nvcc_dialect.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// How the macros of another build differ at the start of a file.
struct OtherBuild {
  std::string arch;
  Macros macros;
  /// A macro that has one of several values there, such as `__GNUC__`, and those values.
  std::string varying;
  std::vector<std::string> values;
  std::function<bool(StringRef name)> isUnknown;  ///< Whether the macro may have any other meaning there.
  /// If false, a macro that is only handed to a function, as to `printf`, changes nothing.
  bool countsArguments = true;
};

OtherBuild buildForArchitecture(const std::string& arch, const ParseOptions& options) {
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
  return {.arch = arch,
          .macros = changed,
          .isUnknown = isTargetTest,
          .countsArguments = options.archSource == ArchSource::User};
}

/// Macros that depend on how the compilers were built, or on flags not worth a second analysis.
OtherBuild buildWithOtherCompilers(const Toolchain& toolchain) {
  OtherBuild open{.isUnknown = [](StringRef name) {
    static const llvm::Regex pattern(
        "^__(PI[CE]|pi[ce]|CET|SSP.*|CUDACC_VER_BUILD|GNUC_(MINOR|PATCHLEVEL)|"
        "(FINITE|ASSOCIATIVE|RECIPROCAL|ROUNDING|NO_TRAPPING)_MATH.*|"
        "NO_MATH_ERRNO|NO_SIGNED_ZEROS|SUPPORT_SNAN)__$");
    return name.starts_with("__") && pattern.match(name);
  }};
  if (toolchain.compiler == CudaCompiler::Nvcc && namedGccVersion(toolchain) == 0) {
    // The possible GCC major versions, from the first with C++17.
    open.varying = "__GNUC__";
    for (const int version : llvm::seq_inclusive(7, 16)) open.values.push_back(std::to_string(version));
  }
  return open;
}

/// True for the text of a macro that only helps the optimiser, such as `__restrict__`.
bool isHint(const std::string& text) {
  return !text.empty() && llvm::all_of(tokensOf(text), [](StringRef token) {
    return llvm::is_contained(
        {"__restrict__", "__restrict", "__forceinline__", "__noinline__", "inline", "__grid_constant__"},
        token);
  });
}

/// Follows the preprocessor of another build beside this one, and records the text on which they part.
class OtherBuildWatcher final : public PPCallbacks {
 public:
  OtherBuildWatcher(std::vector<BuildDependentText>& variants, std::size_t index, OtherBuild other,
                    Preprocessor& preprocessor)
      : variants_(variants),
        index_(index),
        other_(std::move(other)),
        preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        macros_(variant().macros.begin(), variant().macros.end()) {}

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    const auto [known, isNew] = mayDiffer_.try_emplace(name.getIdentifierInfo());
    const StringRef spelling = name.getIdentifierInfo()->getName();
    if (isNew)
      known->second = differs(spelling) && !(macros_.contains(spelling.str()) &&
                                             isHint(macros_.at(spelling.str())) && isHint(ownText(spelling)));
    if (!known->second || preprocessor_.isParsingIfOrElifDirective()) return;
    const SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (!sources_.isInSystemHeader(use) && !isSettledUse(name.getLocation()))
      variant().text.emplace_back(use);
  }

  void If(SourceLocation where, SourceRange, ConditionValueKind) override { groups_.push_back(parts(where)); }
  void Ifdef(SourceLocation where, const Token&, const MacroDefinition&) override {
    groups_.push_back(parts(where));
  }
  void Ifndef(SourceLocation where, const Token&, const MacroDefinition&) override {
    groups_.push_back(parts(where));
  }
  void Elif(SourceLocation where, SourceRange, ConditionValueKind value, SourceLocation) override {
    if (value != CVK_NotEvaluated && !groups_.empty()) groups_.back() |= parts(where);
  }

  void Endif(SourceLocation where, SourceLocation start) override {
    if (groups_.empty() || !groups_.pop_back_val() || hasParted()) return;
    variant().text.emplace_back(start, where);
    follow({start, where});
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    noteChange(name, macro->getPrevious() != nullptr);
  }
  void MacroUndefined(const Token& name, const MacroDefinition& macro, const MacroDirective*) override {
    noteChange(name, static_cast<bool>(macro));
  }

  void InclusionDirective(SourceLocation hash, const Token&, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind) override {
    if (hasParted()) followedIncludes_.insert(hash);
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                        SourceLocation) override {
    if (reason != LexedFileChangeReason::EnterFile || kind != SrcMgr::C_User || !hasParted()) return;
    variant().text.emplace_back(sources_.getLocForStartOfFile(file), sources_.getLocForEndOfFile(file));
    enteredFiles_.insert(file);
  }

 private:
  BuildDependentText& variant() { return variants_[index_]; }
  [[nodiscard]] bool hasParted() const { return llvm::is_contained(groups_, true); }

  [[nodiscard]] bool differs(StringRef name) const {
    return name == other_.varying || other_.isUnknown(name) || macros_.contains(name.str());
  }

  /// A macro's text in this build, in the form of `BuildDependentText::macros`.
  [[nodiscard]] std::string ownText(StringRef name) const {
    const MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    if (macro == nullptr) return {};
    return macro->getDefinitionLoc().isValid() ? textOf(restOfLine(macro->getDefinitionLoc(), preprocessor_))
                                               : kUnknownMacro;
  }

  /// `definition` starts with the macro's name. The text is never empty.
  static std::string textOf(ArrayRef<StringRef> definition) {
    return ' ' + llvm::join(definition.drop_front(), " ");
  }

  void setMacro(StringRef name, std::optional<std::string> text) {
    if (text)
      macros_[name.str()] = *text;
    else if (macros_.erase(name.str()) == 0)
      return;
    mayDiffer_.erase(preprocessor_.getIdentifierInfo(name));
    variant().macros.assign(macros_.begin(), macros_.end());
  }

  /// Where the builds have parted, the other one keeps a macro as it was, until `follow` has read its branch.
  void noteChange(const Token& name, bool hadDefinition) {
    const StringRef spelling = name.getIdentifierInfo()->getName();
    if (sources_.isInSystemHeader(name.getLocation()) ||
        sources_.isWrittenInCommandLineFile(name.getLocation()) ||
        sources_.isWrittenInBuiltinFile(name.getLocation()))
      return;
    if (!hasParted()) return setMacro(spelling, std::nullopt);
    if (!macros_.contains(spelling.str()))
      setMacro(spelling, hadDefinition || enteredFiles_.contains(sources_.getFileID(name.getLocation()))
                             ? kUnknownMacro
                             : "");
  }

  /// Whether the builds may take different branches at this directive.
  bool parts(SourceLocation directive) {
    if (sources_.isInSystemHeader(directive) || hasParted()) return false;
    return mayDiffer(conditionOf(restOfLine(directive, preprocessor_)));
  }

  [[nodiscard]] bool mayDiffer(ArrayRef<StringRef> condition) const {
    ConditionEvaluator evaluator(preprocessor_);
    const std::optional<bool> here = evaluator.holds(condition);
    return llvm::any_of(evaluator.names, [&](StringRef name) { return differs(name); }) &&
           (!here || here != holdsThere(condition));
  }

  [[nodiscard]] std::optional<bool> holdsThere(ArrayRef<StringRef> condition) const {
    ConditionEvaluator evaluator(preprocessor_);
    const std::optional<bool> answer = evaluator.holds(condition, macros_);
    if (llvm::any_of(evaluator.names, other_.isUnknown)) return std::nullopt;
    if (!evaluator.names.contains(other_.varying)) return answer;
    Macros macros = macros_;
    const bool isSteady = llvm::all_of(other_.values, [&](const std::string& value) {
      macros[other_.varying] = value;
      return evaluator.holds(condition, macros) == answer;
    });
    return isSteady ? answer : std::nullopt;
  }

  /// Reads a whole `#if` group as the other build does. `group` starts at the name of its first directive.
  void follow(SourceRange group) {
    const auto [file, offset] = sources_.getDecomposedLoc(group.getBegin());
    const auto hash = static_cast<int>(offset - sources_.getBufferData(file).rfind('#', offset));
    std::map<SourceLocation, std::optional<bool>> takenThere;
    const TextItem* previous = nullptr;
    const std::vector<TextItem> items =
        readAllBranches({group.getBegin().getLocWithOffset(-hash), group.getEnd()}, preprocessor_);
    for (const TextItem& item : items) {
      std::optional<bool> isTaken = true;
      for (const Branch& branch : *item.branches) {
        const auto [answer, isNew] = takenThere.try_emplace(branch.start);
        if (isNew) answer->second = holdsThere(branch.condition());
        if (answer->second != true) isTaken = answer->second;
        if (isTaken == false) break;
      }
      if (item.isCode()) {
        const bool continues =
            previous != nullptr && previous->isCode() && previous->branches == item.branches;
        const auto extend = [&](std::vector<SourceRange>& code) {
          continues ? code.back().setEnd(item.where) : static_cast<void>(code.emplace_back(item.where));
        };
        extend(isTaken == false ? variant().omittedCode : variant().otherCode);
      } else if (isTaken != false) {
        obey(item, isTaken.has_value(), group.getBegin());
      }
      previous = &item;
    }
  }

  void obey(const TextItem& directive, bool isCertain, SourceLocation group) {
    if (directive.operandOf("include").starts_with('"') && !followedIncludes_.contains(directive.where))
      variant().skippedInclude = group;
    const bool defines = !directive.operandOf("define").empty();
    if (!defines && directive.operandOf("undef").empty()) return;
    const StringRef name = directive.tokens[2];
    const std::string text = !isCertain ? kUnknownMacro
                             : defines  ? textOf(ArrayRef(directive.tokens).drop_front(2))
                                        : "";
    setMacro(name, isCertain && text == ownText(name) ? std::nullopt : std::optional(text));
  }

  /// Whether a use in code changes nothing, as in `if (__CUDA_ARCH__ >= 700)` with the same result in both
  /// builds.
  [[nodiscard]] bool isSettledUse(SourceLocation use) const {
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(use);
    const StringRef before = sources_.getBufferData(file).take_front(offset).rtrim(" \t\r\n\\");
    const Tokens after = restOfLine(use, preprocessor_);
    if (!other_.countsArguments && before.ends_with(",") && after.size() > 1 &&
        llvm::is_contained({",", ")"}, after[1]))
      return true;
    return llvm::any_of(std::array{"(", "&&", "||", "=", "return"},
                        [&](StringRef end) { return before.ends_with(end); }) &&
           !before.ends_with("==") && after.size() > 3 &&
           llvm::is_contained({"<", "<=", ">", ">=", "==", "!="}, after[1]) &&
           llvm::isDigit(after[2].front()) && llvm::is_contained({")", "&&", "||", "?", ";"}, after[3]) &&
           !mayDiffer(ArrayRef(after).take_front(3));
  }

  std::vector<BuildDependentText>& variants_;
  std::size_t index_;
  OtherBuild other_;
  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  Macros macros_;  ///< Those of the variant.
  llvm::DenseMap<const IdentifierInfo*, bool> mayDiffer_;
  /// For each enclosing #if block, whether the builds part there.
  SmallVector<bool> groups_;
  llvm::DenseSet<SourceLocation>
      followedIncludes_;                 ///< The `#` of each #include read after they have parted.
  llvm::DenseSet<FileID> enteredFiles_;  ///< The files that those led to.
};

}  // namespace

void watchOtherBuilds(std::vector<BuildDependentText>& variants, const ParseOptions& options,
                      Preprocessor& preprocessor) {
  std::vector<OtherBuild> all{buildWithOtherCompilers(options.toolchain)};
  for (const std::string& arch : options.archsToCompare) all.push_back(buildForArchitecture(arch, options));
  for (auto [index, other] : llvm::enumerate(all)) {
    if (index == variants.size())
      variants.push_back({.arch = other.arch, .macros = {other.macros.begin(), other.macros.end()}});
    preprocessor.addPPCallbacks(
        std::make_unique<OtherBuildWatcher>(variants, index, std::move(other), preprocessor));
  }
}

}  // namespace smemlint::parse
