#include "preamble.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/Support/Path.h>

#include "../nvcc_dialect.h"
#include "preamble_blockers.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/files.h"

namespace smemlint::parse {

using namespace clang;

namespace {

void forEachPlace(PreprocessorRecord& traces, llvm::function_ref<SourceLocation(SourceLocation)> change) {
  records::forEach<SourceLocation>(traces, [&](SourceLocation& where) { where = change(where); });
  records::forEach<SourceRange>(
      traces, [&](SourceRange& range) { range = {change(range.getBegin()), change(range.getEnd())}; });
}

}  // namespace

class Preamble::Action : public PchAction {
 public:
  explicit Action(Preamble& preamble)
      : PchAction(preamble.bodies_), order(preamble.order_), preamble_(preamble) {}

  LibraryOrder order;
  PreambleBlockers blockers;

 private:
  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, preamble_.options_);
    return PchAction::BeginInvocation(compiler);
  }

  void ExecuteAction() override {
    Notes& notes = preamble_.notes_;
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    const SourceManager& sources = preprocessor.getSourceManager();
    readAsNvcc(getCompilerInstance(), preamble_.options_, preamble_.command_, notes.traces);
    guardOrder(order, preamble_.options_, preprocessor);
    watchPreambleBlockers(blockers, preprocessor);
    PchAction::ExecuteAction();
    std::erase(notes.traces.files, sources.getMainFileID());
    for (const FileID file : notes.traces.files)
      notes.files.push_back(canonicalPath(absolutePath(sources, *sources.getFileEntryRefForID(file))));
    // Only a place in its own text can be found again.
    forEachPlace(notes.traces, [&](SourceLocation where) {
      return sources.isLoadedSourceLocation(where) ? SourceLocation() : where;
    });
  }

  Preamble& preamble_;
};

Preamble::Preamble(const ParseOptions& options, const CommandLine& command, Bodies bodies,
                   const LibraryOrder& order, PchFiles below, const std::string& identity,
                   ArrayRef<IncludePrefix> prefixes)
    : options_(options), command_(command), bodies_(bodies), order_(order), generated_(std::move(below)) {
  const std::string folder = llvm::sys::path::parent_path(options.file).str();
  generated_.prefixPath = folder + '/' + kPrefixName.str();
  for (const IncludePrefix& prefix : llvm::reverse(prefixes)) {
    const std::string key = records::bytesOf(identity, command.settings, command.environment,
                                             options.toolchain, options.arch, bodies, options.directory,
                                             folder, repositoryOf(options.file), prefix.text, prefix.digests);
    if (obtain(prefix, CacheEntry(options.cacheFolder, CacheEntry::Shelf::Preambles, key))) {
      prefix_ = &prefix;
      if (options.dependencies != nullptr) options.dependencies->add(notes_.dependencies);
      return;
    }
  }
  generated_.preamble = {};
}

/// An empty entry says that the headers have been met, and one without Clang's bytes that they cannot be
/// precompiled.
bool Preamble::obtain(const IncludePrefix& prefix, CacheEntry entry) {
  const std::optional<std::string_view> stored = entry_.emplace(std::move(entry)).load();
  if (!stored) {
    entry_->store({});
    return false;
  }
  generated_.prefix = prefix.text;
  if (auto [bytes, notes] = unpack<Notes>(*stored); notes && stillHold(notes->dependencies)) {
    generated_.preamble = bytes;
    notes_ = std::move(*notes);
  } else if (entry_->isWritable()) {
    build(prefix);
    entry_->store(pack(fresh_, notes_));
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
  notes_ = {};
  Action action(*this);
  fresh_ = action.run(arguments, options, generated_);
  if (action.order.broken || action.blockers.any()) fresh_.clear();
  notes_.dependencies = dependencies.facts();
  notes_.contents = std::move(action.contents);
  llvm::append_range(notes_.confirmedLibraries, action.order.confirmed);
  llvm::append_range(notes_.unseenHeaders, action.order.unseen);
}

/// Of a file that the scout did not expect among the headers, or of the file itself.
bool Preamble::readsUnsavedText(const IncludePrefix& prefix) const {
  const auto isUnexpected = [&](const std::string& path) {
    const auto isAbout = [&](const FileDependencies::Fact& fact) {
      return smemlint::absolutePath(fact.path, "/") == path;
    };
    return !prefix.digests.contains(path) &&
           (llvm::is_contained(notes_.files, path) || llvm::any_of(notes_.dependencies, isAbout));
  };
  return llvm::is_contained(notes_.files, canonicalPath(options_.file)) ||
         llvm::any_of(llvm::make_first_range(options_.overlays), isUnexpected);
}

PreambleDeclarations Preamble::resume(CompilerInstance& compiler, PreprocessorRecord& traces,
                                      LibraryOrder& order) const {
  if (prefix_ == nullptr) return {};
  ASTReader& reader = *compiler.getASTReader();
  serialization::ModuleFile& module = reader.getModuleManager().getPrimaryModule();
  const SourceManager& sources = compiler.getSourceManager();
  const SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  const SourceLocation startOfPrefix = sources.getLocForStartOfFile(module.OriginalSourceFileID);
  traces = notes_.traces;
  forEachPlace(traces, [&](SourceLocation where) {
    where = reader.TranslateSourceLocation(module, where);
    const unsigned offset = where.getRawEncoding() - startOfPrefix.getRawEncoding();
    return offset < prefix_->text.size() ? start.getLocWithOffset(prefix_->offsetInFile(offset)) : where;
  });
  for (FileID& file : traces.files) file = reader.TranslateFileID(module, file);

  for (const std::string& library : notes_.confirmedLibraries)
    order.confirmed.insert(order.awaited.extract(library));
  order.unseen = {llvm::from_range, notes_.unseenHeaders};
  compiler.getPreprocessor().setSkipMainFilePreamble(prefix_->offsetInFile(prefix_->text.size() - 1),
                                                     /*StartOfLine=*/false);

  const auto idOf = [&](std::uint64_t number) {
    return reader.getGlobalDeclID(module, LocalDeclID::get(reader, module, number));
  };
  PreambleDeclarations inherited;
  for (const std::uint64_t number : notes_.contents.atFileScope)
    inherited.declarations.push_back(reader.GetDecl(idOf(number)));
  for (const auto [rank, number] : llvm::enumerate(notes_.contents.instances))
    inherited.ranks[idOf(number).getRawValue()] = rank;
  return inherited;
}

}  // namespace smemlint::parse
