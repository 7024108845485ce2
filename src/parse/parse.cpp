#include "smemlint/parse/parse.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <exception>

#include "nvcc_dialect.h"
#include "pch/precompiled_headers.h"
#include "smemlint/parse/instances.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/file_dependencies.h"
#include "smemlint/support/files.h"
#include "workarounds.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// A second run may be for the order of the libraries, and a third for what only nvcc accepts.
constexpr unsigned kMaxClangRuns = 3;

/// One run of Clang on a file.
struct Session {
  ParsedConsumer use;
  const ParseOptions& options;
  const CommandLine& command;
  Bodies bodies;
  Workarounds& workarounds;  ///< It adds those that the next run needs.
  ParseReport& report;

  IntrusiveRefCntPtr<SourceFiles> files = llvm::makeIntrusiveRefCnt<SourceFiles>(options);
  std::unique_ptr<PrecompiledHeaders> precompiled;
  Sema* sema = nullptr;  ///< Null until Clang has accepted the arguments and the precompiled headers.
  bool needsRetry = false;
  std::vector<SourceLocation> mayLackKeyword;
  /// The asserts that the build drops, but whose errors cost an instantiation its body.
  std::set<SourceLocation> brokenAsserts;
  FileID instances;  ///< The text that makes the configuration's instantiations.
  CompileErrors errors;
  PreprocessorRecord record;
  PreambleDeclarations inherited;
  std::exception_ptr thrown;  ///< By `use`.

  [[nodiscard]] bool mayRetry() const { return report.clangRuns < kMaxClangRuns; }
  Parsed parsed() { return {sema->getASTContext(), *sema, errors, record, inherited, workarounds}; }

  /// Has the next run read the libraries that the file has yet to include where the file has them.
  void distrustEarlyLibraries() {
    if (needsRetry || !mayRetry() || !precompiled || !(precompiled->areAhead() || precompiled->conflict()))
      return;
    workarounds.libraries = precompiled->harmlessLibraries();
    needsRetry = true;
  }
};

class ErrorCollector : public DiagnosticConsumer {
 public:
  explicit ErrorCollector(Session& session) : session_(session) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    const SourceLocation where = diagnostic.getLocation();
    if (level >= DiagnosticsEngine::Error && where.isMacroID() && session_.sema != nullptr &&
        session_.sema->inTemplateInstantiation())
      session_.brokenAsserts.insert(uncheckedAssertAround(where, diagnostic.getSourceManager()));
    if (!isDamaging(level, diagnostic)) return;
    const unsigned id = diagnostic.getID();
    // A library that comes too early declares too much, never too little.
    if (id != diag::err_unknown_typename && id != diag::err_undeclared_var_use)
      session_.distrustEarlyLibraries();
    if (TemplateKeywords::mayBeLackedBy(id)) session_.mayLackKeyword.push_back(where);
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (where.isInvalid()) {
      if (session_.report.failure.empty()) session_.report.failure = text.str();
    } else if (diagnostic.getSourceManager().getFilename(where) == kLaunchProbe) {
      session_.report.failure = fmt::format(
          "no kernel launch compiles with the CUDA headers in '{}': {}; name another toolkit with "
          "--cuda-path",
          session_.command.cudaFolder, text.str().str());
    } else {
      session_.errors.push_back({diagnostic.getSourceManager().getFileLoc(where), text.str().str()});
    }
  }

 private:
  Session& session_;
};

class Consumer : public SemaConsumer {
 public:
  explicit Consumer(Session& session) : session_(session) {}

  void InitializeSema(Sema& sema) override {
    session_.sema = &sema;
    instantiateAtPragma(session_.parsed(), session_.options.instances, session_.instances);
  }

  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override {
    if (session_.precompiled && session_.precompiled->conflict()) session_.distrustEarlyLibraries();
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
    if (session_.mayRetry()) findWorkarounds(context.getSourceManager());
    if (session_.needsRetry || !checkInstances(context.getSourceManager())) return;
    SourceMap sources(context, session_.options.origins);
    for (const CompileError& error : session_.errors) {
      if (!sources.isSystem(error.where))
        session_.report.errors.push_back({sources.locate(error.where), error.text});
    }
    for (const CompileError& header : session_.record.unavailableHeaders)
      session_.report.missingHeaders.push_back({sources.locate(header.where), header.text});
    const std::set included(session_.record.includedFiles.begin(), session_.record.includedFiles.end());
    session_.report.includedFiles.assign(included.begin(), included.end());
    if (FileDependencies* dependencies = session_.options.dependencies)
      llvm::append_range(dependencies->spelledPaths, session_.record.spelledPaths);
    session_.use(session_.parsed(), session_.report);
  }

  /// A digest is of the user's own text, so that of an earlier run stays.
  void digestFiles(const SourceManager& sources) {
    for (const FileID file : session_.record.files) {
      const std::string path = absolutePath(sources, *sources.getFileEntryRefForID(file));
      StringRef text = session_.files->original(sources.getBufferData(file));
      text.consume_back(kInstantiateHere);
      session_.report.digests.emplace(path, llvm::xxh3_64bits(text));
      // Its place says whether it is a library's.
      if (FileDependencies* dependencies = session_.options.dependencies)
        dependencies->ask(FileDependencies::Question::Place, path);
    }
  }

  void findWorkarounds(const SourceManager& sources) {
    session_.distrustEarlyLibraries();
    for (const SourceLocation error : session_.mayLackKeyword)
      session_.needsRetry |= session_.workarounds.keywords.addFor(sources, error);
    for (const SourceLocation word : session_.brokenAsserts) {
      const auto [file, offset] = sources.getDecomposedLoc(word);
      const OptionalFileEntryRef entry = word.isValid() ? sources.getFileEntryRefForID(file) : std::nullopt;
      if (!entry) continue;
      const StringRef path = sources.getFileManager().getCanonicalName(*entry);
      std::string& text =
          session_.workarounds.withoutAsserts.try_emplace(path.str(), sources.getBufferData(file))
              .first->second;
      // The wrapper of assert.h defines this name, which is as long.
      text.replace(offset, std::strlen("assert"), "__drop");
      session_.needsRetry = true;
    }
  }

  /// Returns false if one of the configuration's instantiations does not compile.
  bool checkInstances(const SourceManager& sources) {
    for (const CompileError& error : session_.errors) {
      const auto [file, offset] = sources.getDecomposedLoc(error.where);
      if (file != session_.instances) continue;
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
  explicit Action(Session& session) : session_(session) {}

  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, session_.options);
    // More programs may follow in this process.
    if (session_.options.embedded) compiler.getFrontendOpts().DisableFree = false;
    const Workarounds& workarounds = session_.workarounds;
    PchRequest request{session_.options, session_.command, session_.bodies, workarounds.libraries,
                       workarounds.keywords.empty()};
    // The last run has no second chance with libraries that turn out to come too early.
    if (!session_.mayRetry() && !request.libraries) request.libraries.emplace();
    if (workarounds.precompiles)
      session_.precompiled = usePrecompiledHeaders(compiler, *session_.files, request);
    return true;
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    if (session_.precompiled) session_.inherited = session_.precompiled->resume(compiler, session_.record);
    readAsNvcc(compiler, session_.options, session_.command, session_.record);
    session_.workarounds.keywords.supplyTo(compiler.getPreprocessor());
    ASTFrontendAction::ExecuteAction();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/,
                                                 StringRef /*file*/) override {
    return std::make_unique<Consumer>(session_);
  }

 private:
  Session& session_;
};

void appendInstantiatingPragma(ParseOptions& options) {
  const auto text = llvm::makeIntrusiveRefCnt<SourceFiles>(options)->getBufferForFile(
      options.file, -1, /*RequiresNullTerminator=*/false);
  if (text) options.overlays[canonicalPath(options.file)] = ((*text)->getBuffer() + kInstantiateHere).str();
}

ParseReport parseWith(Workarounds workarounds, ParseOptions options, ParsedConsumer use, Bodies bodies) {
  auto command = clangCommandLine(options);
  if (!command) return {.failure = llvm::toString(command.takeError())};
  ParseReport report{.command = command->settings};
  report.command.insert(report.command.end(), {"-include", kPrelude.str()});
  llvm::append_range(report.command, command->inputs);
  if (!options.instances.empty()) appendInstantiatingPragma(options);
  for (;; report.failure.clear()) {
    for (const auto& [path, text] : workarounds.withoutAsserts) options.overlays[path] = text;
    ++report.clangRuns;
    Session session{use, options, *command, bodies, workarounds, report};
    ErrorCollector errors(session);
    Action action(session);
    runClang(report.command, session.files, errors, action);
    if (session.thrown) std::rethrow_exception(session.thrown);
    if (session.sema == nullptr && session.precompiled)
      workarounds.precompiles = false;
    else if (!session.needsRetry)
      return report;
  }
}

}  // namespace

ParseReport parseFile(const ParseOptions& options, ParsedConsumer use) {
  return parseWith({}, options, use, Bodies::All);
}

ParseReport parseForHost(const Parsed& device, const ParseOptions& options, ParsedConsumer use,
                         Bodies bodies) {
  return parseWith(device.workarounds, options, use, bodies);
}

}  // namespace smemlint::parse
