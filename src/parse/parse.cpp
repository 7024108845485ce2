#include "smemlint/parse/parse.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <exception>
#include <set>

#include "command_line.h"
#include "compiler_macros.h"
#include "file_system.h"
#include "open_macros.h"
#include "pch/header_cache.h"
#include "pch/include_prescan.h"
#include "pch/order_guard.h"
#include "pch/preamble.h"
#include "pragma_macros.h"
#include "preprocessor_recorder.h"
#include "respell.h"
#include "smemlint/parse/compiler.h"
#include "smemlint/parse/instances.h"
#include "smemlint/parse/source_map.h"
#include "template_keywords.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// Errors may come from what only nvcc accepts, and one may hide the next.
constexpr unsigned kMaxRetries = 10;

/// What Clang is told so that it reads a file as nvcc does.
struct NvccWorkarounds {
  bool relaxedShared = false;
  bool narrowsPointers = false;
  std::optional<std::set<std::string>>
      libraries;                           ///< Those that may come ahead of the file, once that is known.
  std::optional<std::size_t> instancesAt;  ///< Where in the file the text starts that instantiates templates.
  std::map<std::string, std::string> respelled;
  TemplateKeywords keywords;
};

/// One attempt to parse a file.
struct Session {
  ParsedConsumer use;
  const ParseOptions* options = nullptr;
  const CommandLine* command = nullptr;
  Bodies bodies = Bodies::All;
  NvccWorkarounds allowances;  ///< It adds those that the next attempt needs.
  bool mayRetry = true;
  bool needsRetry = false;
  bool started = false;  ///< Clang accepted the arguments and the precompiled header.
  LibraryOrder order;
  Sema* sema = nullptr;
  std::vector<SourceLocation> mayLackKeyword;
  std::set<SourceLocation>
      fatalAsserts;  ///< The build drops them, but their errors cost an instantiation its body.
  CompileErrors errors;
  PreprocessorRecord traces;
  PreambleDeclarations inherited;
  ParseReport report;
  std::exception_ptr thrown;  ///< By the consumer.
};

/// Has the next attempt read other text in place of a file, unless it is the same.
void replaceText(Session& session, const SourceManager& sources, FileID file, std::string text) {
  const auto entry = sources.getFileEntryRefForID(file);
  if (!entry || text == sources.getBufferData(file)) return;
  session.allowances.respelled[sources.getFileManager().getCanonicalName(*entry).str()] = std::move(text);
  session.needsRetry = true;
}

/// Has the next attempt leave the libraries that are still awaited where the file has them.
void keepOrder(Session& session) {
  if (session.order.awaited.empty() && !session.order.broken) return;
  session.allowances.libraries = session.order.confirmed;
  session.needsRetry = session.order.broken = true;
}

bool isInLaunchProbe(const Diagnostic& diagnostic) {
  return diagnostic.getLocation().isValid() &&
         diagnostic.getSourceManager().getFilename(diagnostic.getLocation()) == kLaunchProbe;
}

class ErrorCollector : public DiagnosticConsumer {
 public:
  explicit ErrorCollector(Session& session) : session_(session) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    if (level >= DiagnosticsEngine::Error && diagnostic.getLocation().isMacroID() &&
        session_.sema != nullptr && session_.sema->inTemplateInstantiation())
      session_.fatalAsserts.insert(
          uncheckedAssertAround(diagnostic.getLocation(), diagnostic.getSourceManager()));
    if (!isDamaging(level, diagnostic)) return;
    const unsigned id = diagnostic.getID();
    if (session_.mayRetry) allowFor(diagnostic);
    // This makes the next instantiation a fatal error, which spares all the others.
    if (session_.needsRetry && session_.sema != nullptr)
      const_cast<LangOptions&>(session_.sema->getLangOpts()).InstantiationDepth = 0;
    if (TemplateKeywords::mayBeLackedBy(id)) session_.mayLackKeyword.push_back(diagnostic.getLocation());
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (isInLaunchProbe(diagnostic))
      session_.report.failure = fmt::format(
          "no kernel launch compiles with the CUDA headers in '{}': {}; name another toolkit with "
          "--cuda-path",
          session_.command->cudaFolder, text.str().str());
    else if (diagnostic.getLocation().isValid())
      session_.errors.push_back(
          {diagnostic.getSourceManager().getFileLoc(diagnostic.getLocation()), text.str().str()});
    else if (session_.report.failure.empty())
      session_.report.failure = text.str();
  }

 private:
  /// What can be told from the error alone ends the attempt at once.
  void allowFor(const Diagnostic& diagnostic) {
    const unsigned id = diagnostic.getID();
    if (id == diag::err_shared_var_init || id == diag::err_cuda_extern_shared)
      session_.needsRetry |= !std::exchange(session_.allowances.relaxedShared, true);
    if (id == diag::err_bad_reinterpret_cast_small_int)
      session_.needsRetry |= !std::exchange(session_.allowances.narrowsPointers, true);
    if (diagnostic.getLocation().isValid())
      respellAround(diagnostic.getLocation(), diagnostic.getSourceManager());
    // A library that comes too early declares too much, never too little.
    const bool lacksName = id == diag::err_unknown_typename || id == diag::err_undeclared_var_use;
    if (!session_.needsRetry && !lacksName) keepOrder(session_);
  }

  void respellAround(SourceLocation error, const SourceManager& sources) {
    if (const FileID file = sources.getFileID(sources.getFileLoc(error)); tried_.insert(file).second)
      replaceText(session_, sources, file, respell(sources.getBufferData(file)));
  }

  Session& session_;
  std::set<FileID> tried_;
};

class Consumer : public SemaConsumer {
 public:
  explicit Consumer(Session& session) : session_(session) {}

  void InitializeSema(Sema& sema) override {
    session_.sema = &sema;
    session_.started = true;
  }

  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override {
    if (session_.order.broken) keepOrder(session_);
    if (session_.needsRetry) digestFiles(session_.sema->getSourceManager());
    return !session_.needsRetry;
  }

  bool shouldSkipFunctionBody(Decl* declaration) override {
    return isBodyNeedless(*declaration, session_.bodies);
  }

  /// Clang is built without exceptions. One that passed through it would skip the parser's destructor, after
  /// which the preprocessor frees a handler twice.
  void HandleTranslationUnit(ASTContext& context) override {
    try {
      consume(context);
    } catch (...) {
      session_.thrown = std::current_exception();
    }
  }

 private:
  void consume(ASTContext& context) {
    digestFiles(context.getSourceManager());
    if (session_.mayRetry) makeAllowances(context.getSourceManager());
    const Parsed parsed{context, *session_.sema, session_.errors, session_.traces, session_.inherited};
    if (!session_.needsRetry && !session_.options->instances.empty() && !session_.allowances.instancesAt)
      addInstances(parsed);
    if (session_.needsRetry || !checkInstances(context.getSourceManager())) return;
    SourceMap sources(context, session_.options->origins);
    for (const CompileError& error : session_.errors) {
      if (!sources.isSystem(error.where))
        session_.report.errors.push_back({sources.locate(error.where), error.text});
    }
    for (const CompileError& header : session_.traces.unavailableHeaders)
      session_.report.missingHeaders.push_back({sources.locate(header.where), header.text});
    const std::set included(session_.traces.includedFiles.begin(), session_.traces.includedFiles.end());
    session_.report.includedFiles.assign(included.begin(), included.end());
    if (FileDependencies* dependencies = session_.options->dependencies)
      llvm::append_range(dependencies->spelledPaths, session_.traces.spelledPaths);
    session_.use(parsed, session_.report);
  }

  void digestFiles(const SourceManager& sources) {
    for (const FileID file : session_.traces.files) {
      const std::string path = absolutePath(sources, *sources.getFileEntryRefForID(file));
      session_.report.digests.emplace(path, llvm::xxh3_64bits(sources.getBufferData(file)));
      // Its place says whether it is a library's.
      if (FileDependencies* dependencies = session_.options->dependencies)
        dependencies->ask(FileDependencies::Question::Place, path);
    }
  }

  void makeAllowances(const SourceManager& sources) {
    if (!session_.needsRetry) keepOrder(session_);
    for (const SourceLocation error : session_.mayLackKeyword)
      session_.needsRetry |= session_.allowances.keywords.addFor(sources, error);
    std::map<FileID, std::string> texts;
    for (const SourceLocation word :
         llvm::make_filter_range(session_.fatalAsserts, std::mem_fn(&SourceLocation::isValid))) {
      const auto [file, offset] = sources.getDecomposedLoc(word);
      // The wrapper of assert.h defines this name, which is as long.
      texts.try_emplace(file, sources.getBufferData(file))
          .first->second.replace(offset, std::strlen("assert"), "__drop");
    }
    for (auto& [file, text] : texts) replaceText(session_, sources, file, std::move(text));
  }

  void addInstances(const Parsed& parsed) {
    const SourceManager& sources = parsed.context.getSourceManager();
    const StringRef own = sources.getBufferData(sources.getMainFileID());
    session_.allowances.instancesAt = own.size();
    replaceText(session_, sources, sources.getMainFileID(),
                own.str() + instantiatingText(parsed, session_.options->instances));
  }

  /// Returns false if the text that instantiates templates does not compile.
  bool checkInstances(const SourceManager& sources) {
    for (const CompileError& error : session_.errors) {
      const auto [file, offset] = sources.getDecomposedLoc(error.where);
      if (file != sources.getMainFileID() || offset <= session_.allowances.instancesAt.value_or(SIZE_MAX))
        continue;
      const StringRef text = sources.getBufferData(file);
      session_.report.failure = fmt::format(
          "the configuration's instantiation '{}' does not compile: {}",
          text.substr(text.rfind('\n', offset)).split("= &").second.split(';').first.str(), error.text);
      return false;
    }
    return true;
  }

  Session& session_;
};

class Action : public ASTFrontendAction {
 public:
  Action(Session& session, const Preamble* preamble) : session_(session), preamble_(preamble) {}

  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, *session_.options);
    // More programs may follow in this process.
    if (session_.options->embedded) compiler.getFrontendOpts().DisableFree = false;
    return true;
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    // Only with this option does Clang cast a pointer to a smaller integer. Set so late, it changes no
    // keyword or macro.
    if (session_.allowances.narrowsPointers) compiler.getLangOpts().MicrosoftExt = true;
    if (preamble_ != nullptr)
      session_.inherited = preamble_->resume(compiler, session_.traces, session_.order);
    Preprocessor& preprocessor = compiler.getPreprocessor();
    recordInto(session_.traces, preprocessor);
    traceOpenMacros(session_.traces.variants, *session_.options, preprocessor);
    poseAsBuildCompiler(*session_.options, session_.command->cudaVersion, preprocessor);
    guardOrder(session_.order, *session_.options, preprocessor);
    dropPragmaMacros(preprocessor);
    session_.allowances.keywords.supplyTo(preprocessor);
    ASTFrontendAction::ExecuteAction();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/,
                                                 StringRef /*file*/) override {
    return std::make_unique<Consumer>(session_);
  }

 private:
  Session& session_;
  const Preamble* preamble_;
};

/// With no preamble, nothing is precompiled.
Session run(Session session, const ParseOptions& options, const CommandLine& command,
            const Preamble* preamble) {
  const auto withPrelude = [&](const char* flag, StringRef file) {
    std::vector<std::string> arguments = command.settings;
    arguments.insert(arguments.end(), {flag, file.str()});
    llvm::append_range(arguments, command.inputs);
    return arguments;
  };
  session.report.command = withPrelude("-include", kPrelude);
  const PchFiles generated = preamble != nullptr ? preamble->generated() : PchFiles();
  ErrorCollector collector(session);
  Action action(session, preamble);
  runClang(preamble != nullptr ? withPrelude("-include-pch", generated.topmost()) : session.report.command,
           makeFileSystem(options, generated), collector, action);
  if (session.thrown) std::rethrow_exception(session.thrown);
  return session;
}

/// Parses with precompiled headers, or failing that with none.
Session attempt(const Session& blank, const ParseOptions& options, const CommandLine& command) {
  const NvccWorkarounds& allowances = blank.allowances;
  PrescanResult found =
      !options.cacheFolder.empty() && blank.mayRetry ? prescanIncludes(options, command) : PrescanResult();
  if (allowances.libraries && blank.mayRetry) found.libraries = *allowances.libraries;
  // These would bear on the project's headers too, or come before them.
  if (allowances.narrowsPointers || !allowances.keywords.empty() || command.inputs.size() > 1 ||
      options.embedded)
    found.prefixes.clear();
  const CachedHeaders headers(options, command, found.libraries);
  if (headers.generated().prelude.empty()) return run(blank, options, command, nullptr);

  Session session = blank;
  if (const PchValidity* terms = headers.termsOfLibraries())
    session.order = {
        .terms = terms, .awaited = found.libraries, .unseen = {llvm::from_range, terms->headers}};
  const Preamble preamble(options, command, blank.bodies, session.order, headers.generated(),
                          headers.identity(), found.prefixes);
  session = run(std::move(session), options, command, &preamble);
  return session.started ? std::move(session) : run(blank, options, command, nullptr);
}

}  // namespace

ParseReport parseFile(ParseOptions options, ParsedConsumer use, Bodies bodies) {
  Session session;
  for (unsigned retries = 0; retries == 0 || session.needsRetry; ++retries) {
    auto command = clangCommandLine(options);
    if (!command) return {.failure = llvm::toString(command.takeError())};
    if (session.allowances.relaxedShared) command->settings.emplace_back("-DSMEMLINT_RELAXED_SHARED");
    for (const auto& [path, text] : session.allowances.respelled) options.overlays[path] = text;
    // The digests stay those of the text before it was respelled.
    session = attempt({.use = use,
                       .options = &options,
                       .command = &*command,
                       .bodies = bodies,
                       .allowances = session.allowances,
                       .mayRetry = retries < kMaxRetries,
                       .report = {.digests = session.report.digests}},
                      options, *command);
  }
  return std::move(session.report);
}

}  // namespace smemlint::parse
