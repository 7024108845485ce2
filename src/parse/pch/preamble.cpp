#include "preamble.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "../nvcc_dialect.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/files.h"

namespace smemlint::parse {

using namespace clang;

namespace {

/// Header behaviour that a precompiled header would not reproduce.
struct PchObstacles {
  int openPragmas = 0;  ///< Unmatched `push` or `begin` pragmas; Clang saves only some of these stacks.
  bool namesMainFile = false;
};

class PchObstacleWatcher final : public PPCallbacks {
 public:
  PchObstacleWatcher(PchObstacles& blockers, Preprocessor& preprocessor)
      : blockers_(blockers), preprocessor_(preprocessor) {}

  /// Tracks unbalanced push/pop and begin/end pragmas by scanning the text that follows `#pragma` or
  /// `_Pragma`.
  void PragmaDirective(SourceLocation, PragmaIntroducerKind introducer) override {
    if (introducer == PIK___pragma) return;
    const auto& lexer = static_cast<const Lexer&>(*preprocessor_.getCurrentLexer());
    const StringRef rest = lexer.getBuffer().substr(lexer.getBufferLocation() - lexer.getBuffer().begin());
    SmallVector<StringRef> words;
    llvm::SplitString(rest.substr(0, rest.find_first_of("\r\n/\"")), words, " \t(),_.");
    for (const StringRef word : words)
      blockers_.openPragmas += word == "push" || word == "begin" ? 1
                               : word == "pop" || word == "end"  ? -1
                                                                 : 0;
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    blockers_.namesMainFile |= name.getIdentifierInfo()->isStr("__BASE_FILE__");
  }

 private:
  PchObstacles& blockers_;
  Preprocessor& preprocessor_;
};

void forEachPlace(PreprocessorRecord& record, llvm::function_ref<SourceLocation(SourceLocation)> change) {
  records::forEach<SourceLocation>(record, [&](SourceLocation& where) { where = change(where); });
  records::forEach<SourceRange>(
      record, [&](SourceRange& range) { range = {change(range.getBegin()), change(range.getEnd())}; });
}

}  // namespace

class Preamble::Action : public PchAction {
 public:
  explicit Action(Preamble& preamble)
      : PchAction(preamble.bodies_), order(preamble.order_), preamble_(preamble) {}

  IncludeOrderState order;
  PchObstacles blockers;

 private:
  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, preamble_.options_);
    return PchAction::BeginInvocation(compiler);
  }

  void ExecuteAction() override {
    SavedState& state = preamble_.state_;
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    const SourceManager& sources = preprocessor.getSourceManager();
    readAsNvcc(getCompilerInstance(), preamble_.options_, preamble_.command_, state.record);
    guardOrder(order, preamble_.options_, preprocessor);
    preprocessor.addPPCallbacks(std::make_unique<PchObstacleWatcher>(blockers, preprocessor));
    PchAction::ExecuteAction();
    std::erase(state.record.files, sources.getMainFileID());
    for (const FileID file : state.record.files)
      state.files.push_back(canonicalPath(absolutePath(sources, *sources.getFileEntryRefForID(file))));
    // Locations in other precompiled headers cannot be translated later, so drop them.
    forEachPlace(state.record, [&](SourceLocation where) {
      return sources.isLoadedSourceLocation(where) ? SourceLocation() : where;
    });
  }

  Preamble& preamble_;
};

Preamble::Preamble(const ParseOptions& options, const CommandLine& command, BodiesToParse bodies,
                   const IncludeOrderState& order, PchFiles below, const std::string& identity,
                   ArrayRef<IncludePrefix> prefixes)
    : options_(options), command_(command), bodies_(bodies), order_(order), generated_(std::move(below)) {
  const std::string folder = llvm::sys::path::parent_path(options.file).str();
  generated_.prefixPath = folder + '/' + kPrefixName.str();
  for (const IncludePrefix& prefix : llvm::reverse(prefixes)) {
    const std::string key =
        records::bytesOf(identity, command.settings, command.environment, options.toolchain, options.arch,
                         options.archSource, options.archsToCompare, options.generated, bodies,
                         options.directory, folder, repositoryOf(options.file), prefix.text, prefix.digests);
    if (obtain(prefix, CacheEntry(options.cacheFolder, CacheEntry::Category::Preambles, key))) {
      prefix_ = &prefix;
      if (options.dependencies != nullptr) options.dependencies->add(state_.dependencies);
      return;
    }
  }
  generated_.preamble = {};
}

/// Loads or builds the PCH of `prefix`. Headers seen for the first time are only noted: they may not recur.
bool Preamble::obtain(const IncludePrefix& prefix, CacheEntry entry) {
  const std::optional<std::string_view> stored = entry_.emplace(std::move(entry)).load();
  if (!stored) {
    entry_->store({});
    return false;
  }
  generated_.prefix = prefix.text;
  if (auto [bytes, state] = unpack<SavedState>(*stored); state && stillHold(state->dependencies)) {
    generated_.preamble = bytes;
    state_ = std::move(*state);
  } else if (entry_->isWritable()) {
    build(prefix);
    entry_->store(pack(fresh_, state_));
    generated_.preamble = fresh_;
  } else {
    return false;
  }
  return !generated_.preamble.empty() && !readsUnsavedText(prefix);
}

void Preamble::build(const IncludePrefix& prefix) {
  FileDependencies dependencies;
  ParseOptions options = options_;
  options.dependencies = &dependencies;
  std::erase_if(options.overlays,
                [&](const auto& overlay) { return !prefix.digests.contains(overlay.first); });
  generated_.preamble = {};
  std::vector<std::string> arguments = command_.settings;
  arguments.insert(arguments.end(), {"-include-pch", generated_.topmost().str(), generated_.prefixPath});
  state_ = {};
  Action action(*this);
  fresh_ = action.run(arguments, options, generated_);
  if (action.order.broken || action.blockers.openPragmas != 0 || action.blockers.namesMainFile)
    fresh_.clear();
  state_.dependencies = dependencies.facts();
  state_.contents = std::move(action.contents);
  llvm::append_range(state_.confirmedLibraries, action.order.confirmed);
  llvm::append_range(state_.unseenHeaders, action.order.unseen);
}

/// Whether the precompiled headers include the main file, or an unsaved text that their cache key omits.
bool Preamble::readsUnsavedText(const IncludePrefix& prefix) const {
  const auto isUnexpected = [&](const std::string& path) {
    const auto isAbout = [&](const FileDependencies::RecordedAnswer& fact) {
      return smemlint::absolutePath(fact.path, "/") == path;
    };
    return !prefix.digests.contains(path) &&
           (llvm::is_contained(state_.files, path) || llvm::any_of(state_.dependencies, isAbout));
  };
  return llvm::is_contained(state_.files, canonicalPath(options_.file)) ||
         llvm::any_of(llvm::make_first_range(options_.overlays), isUnexpected);
}

PreambleDeclarations Preamble::resume(CompilerInstance& compiler, PreprocessorRecord& record,
                                      IncludeOrderState& order) const {
  if (prefix_ == nullptr) return {};
  ASTReader& reader = *compiler.getASTReader();
  serialization::ModuleFile& module = reader.getModuleManager().getPrimaryModule();
  const SourceManager& sources = compiler.getSourceManager();
  const SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  const SourceLocation startOfPrefix = sources.getLocForStartOfFile(module.OriginalSourceFileID);
  record = state_.record;
  forEachPlace(record, [&](SourceLocation where) {
    where = reader.TranslateSourceLocation(module, where);
    const unsigned offset = where.getRawEncoding() - startOfPrefix.getRawEncoding();
    return offset < prefix_->text.size() ? start.getLocWithOffset(prefix_->offsetInFile(offset)) : where;
  });
  for (FileID& file : record.files) file = reader.TranslateFileID(module, file);

  for (const std::string& library : state_.confirmedLibraries)
    order.confirmed.insert(order.awaited.extract(library));
  order.unseen = {llvm::from_range, state_.unseenHeaders};
  compiler.getPreprocessor().setSkipMainFilePreamble(prefix_->offsetInFile(prefix_->text.size() - 1),
                                                     /*StartOfLine=*/false);

  const auto idOf = [&](std::uint64_t number) {
    return reader.getGlobalDeclID(module, LocalDeclID::get(reader, module, number));
  };
  PreambleDeclarations inherited;
  for (const std::uint64_t number : state_.contents.atFileScope)
    inherited.declarations.push_back(reader.GetDecl(idOf(number)));
  for (const auto [rank, number] : llvm::enumerate(state_.contents.instances))
    inherited.ranks[idOf(number).getRawValue()] = rank;
  return inherited;
}

}  // namespace smemlint::parse
