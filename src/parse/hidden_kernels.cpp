#include "smemlint/parse/hidden_kernels.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

#include "conditional_text.h"
#include "conditions.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/platforms.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// Limits on the search for macros that satisfy a condition, and on macros that only other macros turn on.
constexpr unsigned kMaxChanges = 3;
constexpr unsigned kMaxTries = 20'000;
constexpr unsigned kMaxIndirections = 2;

std::string spelling(const Tokens& condition) {
  std::string text;
  for (const StringRef token : condition) {
    const bool joins = text.empty() || text.ends_with('(') || text.ends_with('!') || token == ")" ||
                       (token == "(" && text.ends_with("defined"));
    text += (joins ? "" : " ") + token.str();
  }
  return text;
}

std::vector<std::string> flagsFor(const Macros& switches) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : switches) {
    flags.push_back((value.empty() ? "-U" : "-D") + name);
    if (!value.empty() && value != "1") flags.back() += '=' + value;
  }
  return flags;
}

/// What it takes to compile a piece of skipped text.
struct Requirement {
  bool isInSomeBuild = true;  ///< False under `#if 0`, and for code of another platform.
  std::string condition;
  Macros switches;
};

class HiddenKernelFinder {
 public:
  HiddenKernelFinder(const ParsedFile& parsed, const ParseOptions& options)
      : parsed_(parsed),
        options_(options),
        sources_(parsed.context.getSourceManager()),
        preprocessor_(parsed.sema.getPreprocessor()) {}

  void addFrom(SourceRange skipped, SourceMap& places, std::vector<HiddenKernel>& found) {
    const bool isMain = sources_.isWrittenInMainFile(skipped.getBegin());
    if (!isMain && !textOf(skipped).contains("__global__")) return;
    for (ArrayRef<TextItem> items = itemsIn(skipped); !items.empty(); items = items.drop_front()) {
      const TextItem& item = items.front();
      const std::optional<StringRef> name = item.isCode() ? kernelAt(items)
                                            : isMain      ? kernelsOf(item)
                                                          : std::nullopt;
      if (!name) continue;
      const auto [known, isNew] = requirements_.try_emplace(item.branches.get());
      if (isNew) known->second = requirementOf(item, skipped, 0);
      if (const Requirement& need = known->second; need.isInSomeBuild)
        found.push_back({places.locate(item.where), name->str(), need.condition, flagsFor(need.switches)});
    }
  }

 private:
  /// How a flag can change a macro.
  enum class Freedom : std::uint8_t { Free, Fixed, OtherPlatform };

  [[nodiscard]] StringRef textOf(SourceRange range) const {
    const auto [file, offset] = sources_.getDecomposedLoc(range.getBegin());
    return sources_.getBufferData(file).slice(offset, sources_.getFileOffset(range.getEnd()));
  }

  const std::vector<TextItem>& fileOf(SourceLocation where) {
    const FileID file = sources_.getFileID(where);
    const auto [entry, isNew] = files_.try_emplace(file);
    if (isNew)
      entry->second = readAllBranches(
          {sources_.getLocForStartOfFile(file), sources_.getLocForEndOfFile(file)}, preprocessor_);
    return entry->second;
  }

  ArrayRef<TextItem> itemsIn(SourceRange range) {
    const ArrayRef<TextItem> items = fileOf(range.getBegin());
    return {std::ranges::lower_bound(items, range.getBegin(), std::less(), &TextItem::where),
            std::ranges::lower_bound(items, range.getEnd(), std::less(), &TextItem::where)};
  }

  [[nodiscard]] bool marksKernel(StringRef token) const {
    if (token == "__global__") return true;
    const MacroInfo* macro =
        isName(token) ? preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(token)) : nullptr;
    return macro != nullptr && llvm::any_of(macro->tokens(), [](const Token& part) {
             return part.is(tok::identifier) && part.getIdentifierInfo()->isStr("__global__");
           });
  }

  /// The name of the kernel whose definition the first item marks, if it does.
  [[nodiscard]] std::optional<StringRef> kernelAt(ArrayRef<TextItem> items) const {
    if (!marksKernel(items.front().tokens.front())) return std::nullopt;
    if (const MacroInfo* macro =
            preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(items.front().tokens.front()));
        macro != nullptr &&
        llvm::any_of(macro->tokens(), [](const Token& part) { return part.is(tok::l_brace); }))
      return items.front().tokens.front();
    StringRef latest;
    StringRef name;
    int depth = 0;
    for (const TextItem& item : items) {
      const StringRef token = item.tokens.front();
      if (depth == 0 && token == "{") return name;
      if (token == ";") break;
      if (depth == 0 && token == "(") name = latest;
      if (depth == 0 && isName(token)) latest = token;
      depth += nesting(token);
    }
    return std::nullopt;
  }

  /// An empty name if the directive includes a header with kernels that no other directive has read.
  [[nodiscard]] std::optional<StringRef> kernelsOf(const TextItem& directive) const {
    if (directive.operandOf("include").empty()) return std::nullopt;
    const StringRef operand(directive.tokens[2].begin(),
                            directive.tokens.back().end() - directive.tokens[2].begin());
    const OptionalFileEntryRef includer = sources_.getFileEntryRefForID(sources_.getFileID(directive.where));
    if (!includer) return std::nullopt;
    HeaderSearch& search = preprocessor_.getHeaderSearchInfo();
    const OptionalFileEntryRef header = search.LookupFile(
        operand.trim("\"<>"), directive.where, operand.starts_with("<"), nullptr, nullptr,
        {{includer, includer->getDir()}}, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    if (!header || search.getFileDirFlavor(*header) != SrcMgr::C_User ||
        preprocessor_.alreadyIncluded(*header))
      return std::nullopt;
    const auto text = sources_.getFileManager().getBufferForFile(*header);
    return text && llvm::is_contained(tokensOf((*text)->getBuffer()), "__global__")
               ? std::optional<StringRef>("")
               : std::nullopt;
  }

  /// Gives the switches only for the outermost branch that is not taken: its text may decide the inner ones.
  Requirement requirementOf(const TextItem& item, SourceRange skipped, unsigned depth) {
    Requirement outermost;
    for (const Branch& branch : *item.branches) {
      if (branch.start < skipped.getBegin()) continue;
      Requirement need = requirementOf(branch, skipped.getBegin(), depth);
      if (!need.isInSomeBuild) return need;
      if (outermost.condition.empty()) outermost = std::move(need);
    }
    return outermost;
  }

  Requirement requirementOf(const Branch& branch, SourceLocation where, unsigned depth) {
    const Tokens condition = branch.condition();
    ConditionEvaluator evaluator(preprocessor_, where);
    const std::optional<bool> now = evaluator.holds(condition);
    Requirement need{.condition = spelling(condition)};
    if (now != false) return need;

    std::map<std::string, Macros> derived;
    std::map<Freedom, std::vector<std::string>> names;
    for (const std::string& name : evaluator.names)
      names[freedomOf(name, evaluator.definitionOf(name), depth, derived[name])].push_back(name);
    const std::optional<Macros> changes = satisfy(evaluator, condition, names[Freedom::Free]);
    if (!changes) {
      llvm::append_range(names[Freedom::Free], names[Freedom::Fixed]);
      need.isInSomeBuild = satisfy(evaluator, condition, names[Freedom::Free]).has_value();
      return need;
    }
    for (const auto& [name, value] : *changes) {
      if (!derived[name].empty())
        need.switches.merge(derived[name]);
      else if (isOnlySwitch(name, where) || isOnlyValue(evaluator, condition, *changes, name))
        need.switches[name] = value;
      else
        return {.condition = need.condition};
    }
    return need;
  }

  /// If skipped text would define the macro, sets `switches` to those that turn that text on.
  Freedom freedomOf(const std::string& name, const MacroInfo* macro, unsigned depth, Macros& switches) {
    if (namesOtherPlatform(name) || llvm::is_contained({"__CUDACC__", "__NVCC__", "__linux__"}, name))
      return Freedom::OtherPlatform;
    const auto sets = [&](StringRef flag) {
      return (flag.starts_with("-D") || flag.starts_with("-U")) && flag.substr(2).split('=').first == name;
    };
    if (llvm::any_of(options_.inferredFlags, sets)) return Freedom::Free;
    if (llvm::any_of(options_.flags, sets) || name.starts_with("__")) return Freedom::Fixed;
    if (macro != nullptr) return isDefault(name, *macro) ? Freedom::Free : Freedom::Fixed;

    Freedom freedom = Freedom::Free;
    for (const SourceRange skipped : parsed_.traces.skipped) {
      if (depth == kMaxIndirections || !textOf(skipped).contains(name)) continue;
      for (const TextItem& item : itemsIn(skipped)) {
        if (item.operandOf("define") != name) continue;
        const Requirement need = requirementOf(item, skipped, depth + 1);
        switches = need.switches;
        if (!switches.empty()) return Freedom::Free;
        freedom = need.isInSomeBuild || freedom == Freedom::Fixed ? Freedom::Fixed : Freedom::OtherPlatform;
      }
    }
    return freedom;
  }

  /// Whether the user's code defines the macro only if no flag has.
  bool isDefault(const std::string& name, const MacroInfo& macro) {
    const SourceLocation where = macro.getDefinitionLoc();
    if (where.isInvalid() || sources_.isInSystemHeader(where) ||
        !sources_.getFileEntryRefForID(sources_.getFileID(where)))
      return false;
    const std::vector<TextItem>& items = fileOf(where);
    const auto after = std::ranges::upper_bound(items, where, std::less(), &TextItem::where);
    return after != items.begin() && !after[-1].branches->empty() &&
           llvm::is_contained(after[-1].branches->back().own, name);
  }

  /// False if code uses the macro's value, as the size of an array does: a guess would invent bugs.
  bool isOnlySwitch(const std::string& name, SourceLocation where) {
    return llvm::none_of(fileOf(where), [&](const TextItem& item) {
      if (item.isCode()) return item.tokens.front() == name;
      return !item.operandOf("define").empty() &&
             llvm::is_contained(ArrayRef(item.tokens).drop_front(3), name);
    });
  }

  /// Whether the condition leaves no choice for the macro, as `TILE == 32` does.
  static bool isOnlyValue(ConditionEvaluator& evaluator, const Tokens& condition, Macros changes,
                          const std::string& name) {
    if (changes[name].empty()) return true;
    const std::int64_t value = std::stoll(changes[name]);
    return llvm::none_of(std::array{value - 1, value + 1}, [&](std::int64_t other) {
      changes[name] = std::to_string(other);
      return evaluator.holds(condition, changes) == true;
    });
  }

  /// The fewest changes to `names` under which the condition holds.
  static std::optional<Macros> satisfy(ConditionEvaluator& evaluator, const Tokens& condition,
                                       ArrayRef<std::string> names) {
    std::vector<std::string> values{"1", "0", ""};
    for (const std::int64_t number : evaluator.numbers) {
      if (number < INT32_MAX) llvm::append_values(values, std::to_string(number), std::to_string(number + 1));
    }
    std::vector<std::pair<Macros, ArrayRef<std::string>>> queue{{{}, names}};
    for (std::size_t next = 0; next < queue.size() && queue.size() < kMaxTries; ++next) {
      for (auto [base, rest] = queue[next]; !rest.empty(); rest = rest.drop_front()) {
        for (const std::string& value : values) {
          Macros changes = base;
          changes[rest.front()] = value;
          if (evaluator.holds(condition, changes) == true) return changes;
          if (changes.size() < kMaxChanges) queue.emplace_back(std::move(changes), rest.drop_front());
        }
      }
    }
    return std::nullopt;
  }

  const ParsedFile& parsed_;
  const ParseOptions& options_;
  const SourceManager& sources_;
  Preprocessor& preprocessor_;
  std::map<FileID, std::vector<TextItem>> files_;
  std::map<const std::vector<Branch>*, Requirement> requirements_;
};

}  // namespace

OtherBuilds findHiddenKernels(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources) {
  OtherBuilds found;
  HiddenKernelFinder finder(parsed, options);
  for (const SourceRange skipped : parsed.traces.skipped) {
    if (skipped.isValid()) finder.addFrom(skipped, sources, found.hiddenKernels);
  }
  for (const SourceLocation where :
       llvm::concat<const SourceLocation>(parsed.traces.kernelMarks, parsed.traces.includesOfMainFile))
    found.compiled.push_back(sources.locate(where));
  return found;
}

}  // namespace smemlint::parse
