#include "parse.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/xxhash.h>

#include <set>

#include "command_line.h"
#include "compiler.h"
#include "header_cache.h"
#include "opening.h"
#include "precompile.h"
#include "respell.h"
#include "smemlint/frontend/source_map.h"
#include "stand_ins.h"
#include "tracer.h"

namespace smemlint::frontend {
namespace {

using namespace clang;

/// One attempt to parse a file.
struct Session {
  ParsedConsumer use;
  bool relaxedShared = false;
  bool needsRelaxedShared = false;
  bool started = false;  ///< Clang accepted the arguments and the precompiled header.
  bool mayRetry = true;
  std::map<std::string, std::string> respelled;  ///< Texts with which to try again.
  std::vector<CompileError> errors;
  std::vector<CompileError> missingHeaders;
  std::set<std::string> includedFiles;
  Traces traces;
  ParseReport report;
};

class ErrorCollector : public DiagnosticConsumer {
 public:
  explicit ErrorCollector(Session& session) : session_(session) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    if (!isDamaging(level, diagnostic)) return;
    const unsigned id = diagnostic.getID();
    if (!session_.relaxedShared && session_.mayRetry &&
        (id == diag::err_shared_var_init || id == diag::err_cuda_extern_shared))
      session_.needsRelaxedShared = true;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (diagnostic.getLocation().isValid())
      session_.errors.push_back(
          {diagnostic.getSourceManager().getFileLoc(diagnostic.getLocation()), text.str().str()});
    else if (session_.report.failure.empty())
      session_.report.failure = text.str();
  }

 private:
  Session& session_;
};

class IncludeWatcher : public PPCallbacks {
 public:
  IncludeWatcher(Session& session, const SourceManager& sources) : session_(session), sources_(sources) {}

  // Skipping the header quietly keeps Clang from a fatal error, after which it instantiates no templates.
  bool FileNotFound(StringRef /*name*/) override { return true; }

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*token*/, StringRef name, bool /*angled*/,
                          CharSourceRange range, OptionalFileEntryRef file, StringRef searchPath,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind kind) override {
    if (sources_.isInSystemHeader(range.getBegin())) return;
    if (!file) session_.traces.missingHeaders.push_back(range.getBegin());
    if (!file || searchPath == kStandInFolder)
      session_.missingHeaders.push_back({range.getBegin(), name.str()});
    else if (kind == SrcMgr::C_User && file->getName() != kPrelude)
      session_.includedFiles.insert(absolutePath(sources_, *file));
  }

 private:
  Session& session_;
  const SourceManager& sources_;
};

class Consumer : public SemaConsumer {
 public:
  explicit Consumer(Session& session) : session_(session) {}

  void InitializeSema(Sema& sema) override {
    sema_ = &sema;
    session_.started = true;
  }

  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override { return !session_.needsRelaxedShared; }

  bool shouldSkipFunctionBody(Decl* declaration) override { return isBodyNeedless(*declaration); }

  void HandleTranslationUnit(ASTContext& context) override {
    digestFiles(context.getSourceManager());
    if (session_.mayRetry && !session_.needsRelaxedShared) respellFilesWithErrors(context.getSourceManager());
    if (session_.needsRelaxedShared || !session_.respelled.empty()) return;
    SourceMap sources(context);
    for (const CompileError& error : session_.errors) {
      if (!sources.isSystem(error.where))
        session_.report.errors.push_back({sources.locate(error.where), error.text});
    }
    for (const CompileError& header : session_.missingHeaders)
      session_.report.missingHeaders.push_back({sources.locate(header.where), header.text});
    session_.report.includedFiles.assign(session_.includedFiles.begin(), session_.includedFiles.end());
    session_.use({context, *sema_, session_.errors, session_.traces}, session_.report);
  }

 private:
  void digestFiles(const SourceManager& sources) {
    for (const FileID file : session_.traces.files)
      session_.report.digests.emplace(absolutePath(sources, *sources.getFileEntryRefForID(file)),
                                      llvm::xxh3_64bits(sources.getBufferData(file)));
  }

  void respellFilesWithErrors(const SourceManager& sources) {
    std::set<FileID> files;
    for (const CompileError& error : session_.errors) files.insert(sources.getFileID(error.where));
    for (const FileID file : files) {
      const auto entry = sources.getFileEntryRefForID(file);
      if (std::string text = respell(sources.getBufferData(file));
          entry && text != sources.getBufferData(file))
        session_.respelled[sources.getFileManager().getCanonicalName(*entry).str()] = std::move(text);
    }
  }

  Session& session_;
  Sema* sema_ = nullptr;
};

class Action : public ASTFrontendAction {
 public:
  explicit Action(Session& session) : session_(session) {}

  bool BeginInvocation(CompilerInstance& compiler) override {
    // A toolkit may be updated in place.
    compiler.getHeaderSearchOpts().ModulesValidateSystemHeaders = true;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<IncludeWatcher>(session_, compiler.getSourceManager()));
    compiler.getPreprocessor().addPPCallbacks(traceInto(session_.traces, compiler.getPreprocessor()));
    return std::make_unique<Consumer>(session_);
  }

 private:
  Session& session_;
};

/// The precompiled header stands for the prelude, unless it is empty.
Session run(Session session, const Options& options, const CommandLine& command, Generated generated) {
  const auto withPrelude = [&](const char* flag, StringRef file) {
    std::vector<std::string> arguments = command.settings;
    arguments.insert(arguments.end(), {flag, file.str()});
    llvm::append_range(arguments, command.inputs);
    return arguments;
  };
  session.report.command = withPrelude("-include", kPrelude);
  ErrorCollector collector(session);
  Action action(session);
  runClang(generated.precompiled.empty() ? session.report.command : withPrelude("-include-pch", kPrecompiled),
           makeFileSystem(options, generated), collector, action);
  return session;
}

std::string openingOf(const Options& options, const CommandLine& command) {
  const auto source = makeFileSystem(options)->getBufferForFile(options.file);
  // A forced include comes first, and may configure the libraries.
  return source && command.inputs.size() == 1 ? openingLibraries((*source)->getBuffer()) : "";
}

/// Parses with cached headers; failing that with ones that it caches; failing that with none.
Session attempt(const Session& blank, const Options& options, const CommandLine& command) {
  if (options.cacheFolder.empty()) return run(blank, options, command, {});
  const std::string opening = openingOf(options, command);
  std::vector<std::string> key = command.settings;
  key.push_back(opening);
  CacheEntry entry(options.cacheFolder, key);
  if (const auto cached = entry.load()) {
    // Clang refuses it if one of its headers has changed.
    if (Session session = run(blank, options, command, {opening, *cached}); session.started) return session;
  }
  if (entry.isWritable()) {
    // An empty entry records that these headers cannot be precompiled.
    const std::string fresh = precompile(options, command.settings, opening);
    entry.store(fresh);
    if (Session session = run(blank, options, command, {opening, fresh}); session.started) return session;
  }
  return run(blank, options, command, {});
}

}  // namespace

ParseReport parse(const Options& options, ParsedConsumer use) {
  auto command = clangCommandLine(options);
  if (!command) return {.failure = llvm::toString(command.takeError())};
  Session session = attempt({.use = use}, options, *command);
  if (session.needsRelaxedShared) {
    command->settings.emplace_back("-DSMEMLINT_RELAXED_SHARED");
    session = attempt({.use = use, .relaxedShared = true}, options, *command);
  }
  if (!session.respelled.empty()) {
    Options again = options;
    for (auto& [path, text] : session.respelled) again.overlays[path] = std::move(text);
    session = attempt({.use = use,
                       .relaxedShared = session.relaxedShared,
                       .mayRetry = false,
                       .report = {.digests = session.report.digests}},
                      again, *command);
  }
  return std::move(session.report);
}

}  // namespace smemlint::frontend
