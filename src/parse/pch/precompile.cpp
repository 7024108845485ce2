#include "precompile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "pch_action.h"

namespace smemlint::parse {
namespace {

using namespace clang;

struct Inclusions {
  std::set<std::string> names;
  std::set<std::uint64_t> headers;
  std::set<PchDependencies::Include> edges;
  bool reachUserHeader = false;
};

struct InclusionWatcher : PPCallbacks {
  InclusionWatcher(Inclusions& inclusions, const SourceManager& sources)
      : inclusions(inclusions), sources(sources) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (const auto header = sources.getFileEntryRefForID(file))
      inclusions.headers.insert(hashOfHeader(*header));
  }

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    inclusions.reachUserHeader |= kind == SrcMgr::C_User && name != kPrelude;
    if (const auto includer = sources.getFileEntryRefForID(sources.getFileID(hash)); includer && file)
      inclusions.edges.emplace(hashOfHeader(*includer), hashOfHeader(*file));
    inclusions.names.insert(name.str());
  }

  void HasInclude(SourceLocation, StringRef name, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    inclusions.names.insert(name.str());
  }

  Inclusions& inclusions;
  const SourceManager& sources;
};

using Names = llvm::DenseSet<const IdentifierInfo*>;

/// Collects the names that a function-like macro would affect: those called, tested or defined.
class CalledNameCollector : public PPCallbacks {
 public:
  CalledNameCollector(Names& names, Preprocessor& preprocessor) : names_(names) {
    preprocessor.setTokenWatcher([this](const Token& token) {
      if (token.is(tok::l_paren) && previous_ != nullptr) names_.insert(previous_);
      previous_ = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    });
  }

  void Ifdef(SourceLocation, const Token& name, const MacroDefinition&) override { add(name); }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition&) override { add(name); }
  void Defined(const Token& name, const MacroDefinition&, SourceRange) override { add(name); }
  void MacroDefined(const Token& name, const MacroDirective*) override { add(name); }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    add(name);
  }
  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    add(name);
  }

 private:
  void add(const Token& name) { names_.insert(name.getIdentifierInfo()); }

  Names& names_;
  const IdentifierInfo* previous_ = nullptr;
};

class SystemPchAction : public PchAction {
 public:
  Inclusions inclusions;
  std::vector<std::uint64_t> words;

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(
        std::make_unique<InclusionWatcher>(inclusions, preprocessor.getSourceManager()));
    preprocessor.addPPCallbacks(std::make_unique<CalledNameCollector>(names_, preprocessor));
    PchAction::ExecuteAction();
  }

  void EndSourceFileAction() override {
    for (const auto& identifier : getCompilerInstance().getPreprocessor().getIdentifierTable())
      words.push_back(llvm::xxh3_64bits(identifier.getKey()));
    for (const IdentifierInfo* name : names_) words.push_back(llvm::xxh3_64bits(name->getName().str() + "("));
    llvm::sort(words);
  }

 private:
  Names names_;
};

}  // namespace

std::uint64_t hashOfHeader(FileEntryRef header) {
  SmallString<256> path(header.getName());
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return llvm::xxh3_64bits(path.str());
}

bool PchDependencies::mentions(StringRef word) const {
  return std::ranges::binary_search(words, llvm::xxh3_64bits(word));
}

BuiltPch precompile(ParseOptions options, std::vector<std::string> settings, const PchFiles& generated) {
  // Force-include prelude.cuh into an empty file: as the main file, it could not be a system header.
  if (generated.prelude.empty())
    settings.insert(settings.end(), {"-include", kPrelude.str(), kEmpty.str()});
  else
    settings.insert(settings.end(), {"-include-pch", kPrecompiledPrelude.str(), kLibraryList.str()});
  FileDependencies dependencies;
  options.dependencies = &dependencies;
  // The cached headers must not depend on the working directory.
  options.directory = "/";
  options.overlays.clear();
  SystemPchAction action;
  std::string bytes = action.run(settings, options, generated);
  const auto listed = [](const auto& items) { return std::vector(items.begin(), items.end()); };
  BuiltPch result{{dependencies.facts(), std::move(action.words), listed(action.inclusions.names),
                   listed(action.inclusions.headers), listed(action.inclusions.edges)}};
  if (!action.inclusions.reachUserHeader) result.bytes = std::move(bytes);
  return result;
}

}  // namespace smemlint::parse
