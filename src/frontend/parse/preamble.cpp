#include "preamble.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/Support/Path.h>

#include "compiler_macros.h"
#include "open_macros.h"
#include "pragma_macros.h"
#include "preamble_guard.h"
#include "smemlint/frontend/source_map.h"
#include "smemlint/support/files.h"
#include "tracer.h"

namespace smemlint::frontend {

using namespace clang;

namespace {

void forEachPlace(Traces& traces, llvm::function_ref<SourceLocation(SourceLocation)> change) {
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
  LooseEnds looseEnds;

 private:
  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, preamble_.options_);
    return PchAction::BeginInvocation(compiler);
  }

  void ExecuteAction() override {
    Notes& notes = preamble_.notes_;
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    const SourceManager& sources = preprocessor.getSourceManager();
    traceInto(notes.traces, preprocessor);
    traceOpenMacros(notes.traces.variants, preamble_.options_, preprocessor);
    poseAsBuildCompiler(preamble_.options_, preamble_.command_.cudaVersion, preprocessor);
    guardOrder(order, preamble_.options_, preprocessor);
    watchLooseEnds(looseEnds, preprocessor);
    dropPragmaMacros(preprocessor);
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

Preamble::Preamble(const Options& options, const CommandLine& command, Bodies bodies,
                   const LibraryOrder& order, Generated below, const std::string& identity,
                   ArrayRef<Lead> leads)
    : options_(options), command_(command), bodies_(bodies), order_(order), generated_(std::move(below)) {
  const std::string folder = llvm::sys::path::parent_path(options.file).str();
  generated_.leadPath = folder + '/' + kLeadName.str();
  for (const Lead& lead : llvm::reverse(leads)) {
    const std::string key = records::bytesOf(identity, command.settings, command.environment,
                                             options.toolchain, options.arch, bodies, options.directory,
                                             folder, repositoryOf(options.file), lead.text, lead.digests);
    if (obtain(lead, CacheEntry(options.cacheFolder, CacheEntry::Shelf::Preambles, key))) {
      lead_ = &lead;
      if (options.footprint != nullptr) options.footprint->add(notes_.footprint);
      return;
    }
  }
  generated_.preamble = {};
}

/// An empty entry says that the headers have been met, and one without Clang's bytes that they cannot be
/// precompiled.
bool Preamble::obtain(const Lead& lead, CacheEntry entry) {
  const std::optional<std::string_view> stored = entry_.emplace(std::move(entry)).load();
  if (!stored) {
    entry_->store({});
    return false;
  }
  generated_.lead = lead.text;
  if (auto [bytes, notes] = unpack<Notes>(*stored); notes && stillHold(notes->footprint)) {
    generated_.preamble = bytes;
    notes_ = std::move(*notes);
  } else if (entry_->isWritable()) {
    build(lead);
    entry_->store(pack(fresh_, notes_));
    generated_.preamble = fresh_;
  } else {
    return false;
  }
  return !generated_.preamble.empty() && !readsUnsavedText(lead);
}

void Preamble::build(const Lead& lead) {
  Footprint footprint;
  Options options = options_;
  options.footprint = &footprint;
  std::erase_if(options.overlays, [&](const auto& overlay) { return !lead.digests.contains(overlay.first); });
  generated_.preamble = {};
  std::vector<std::string> arguments = command_.settings;
  arguments.insert(arguments.end(), {"-include-pch", generated_.topmost().str(), generated_.leadPath});
  notes_ = {};
  Action action(*this);
  fresh_ = action.run(arguments, options, generated_);
  if (action.order.broken || action.looseEnds.any()) fresh_.clear();
  notes_.footprint = footprint.facts();
  notes_.contents = std::move(action.contents);
  llvm::append_range(notes_.confirmedLibraries, action.order.confirmed);
  llvm::append_range(notes_.unseenHeaders, action.order.unseen);
}

/// Of a file that the scout did not expect among the headers, or of the file itself.
bool Preamble::readsUnsavedText(const Lead& lead) const {
  const auto isUnexpected = [&](const std::string& path) {
    const auto isAbout = [&](const Footprint::Fact& fact) {
      return smemlint::absolutePath(fact.path, "/") == path;
    };
    return !lead.digests.contains(path) &&
           (llvm::is_contained(notes_.files, path) || llvm::any_of(notes_.footprint, isAbout));
  };
  return llvm::is_contained(notes_.files, canonicalPath(options_.file)) ||
         llvm::any_of(llvm::make_first_range(options_.overlays), isUnexpected);
}

Inheritance Preamble::resume(CompilerInstance& compiler, Traces& traces, LibraryOrder& order) const {
  if (lead_ == nullptr) return {};
  ASTReader& reader = *compiler.getASTReader();
  serialization::ModuleFile& module = reader.getModuleManager().getPrimaryModule();
  const SourceManager& sources = compiler.getSourceManager();
  const SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  const SourceLocation startOfLead = sources.getLocForStartOfFile(module.OriginalSourceFileID);
  traces = notes_.traces;
  forEachPlace(traces, [&](SourceLocation where) {
    where = reader.TranslateSourceLocation(module, where);
    const unsigned offset = where.getRawEncoding() - startOfLead.getRawEncoding();
    return offset < lead_->text.size() ? start.getLocWithOffset(lead_->offsetInFile(offset)) : where;
  });
  for (FileID& file : traces.files) file = reader.TranslateFileID(module, file);

  for (const std::string& library : notes_.confirmedLibraries)
    order.confirmed.insert(order.awaited.extract(library));
  order.unseen = {llvm::from_range, notes_.unseenHeaders};
  compiler.getPreprocessor().setSkipMainFilePreamble(lead_->offsetInFile(lead_->text.size() - 1),
                                                     /*StartOfLine=*/false);

  const auto idOf = [&](std::uint64_t number) {
    return reader.getGlobalDeclID(module, LocalDeclID::get(reader, module, number));
  };
  Inheritance inherited;
  for (const std::uint64_t number : notes_.contents.atFileScope)
    inherited.declarations.push_back(reader.GetDecl(idOf(number)));
  for (const auto [rank, number] : llvm::enumerate(notes_.contents.instances))
    inherited.ranks[idOf(number).getRawValue()] = rank;
  return inherited;
}

}  // namespace smemlint::frontend
