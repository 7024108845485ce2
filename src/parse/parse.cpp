#include "smemlint/parse/parse.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include "nvcc_dialect.h"
#include "pch/precompiled_headers.h"
#include "smemlint/parse/instances.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/files.h"
#include "token_repairs.h"

namespace smemlint::parse {

/// What the next run of Clang must do differently. Most files need only one run.
struct Workarounds {
  bool precompiles = true;
  std::optional<std::set<std::string>> libraries;  ///< If set, precompile only these libraries.
  TokenRepairs repairs;
  /// Allow casts from pointers to smaller integers. This is no default, since it also changes overload
  /// resolution by SFINAE.
  bool narrowsPointers = false;
  std::map<std::string, std::string> withoutAsserts;  ///< File texts with broken asserts disabled, by path.
};

namespace {

using namespace clang;

/// The first parse, a retry if precompiling reordered headers harmfully, and a retry for nvcc-only syntax.
constexpr unsigned kMaxClangRuns = 3;

struct ClangRun {
  ParsedConsumer use;
  const ParseOptions& options;
  const CommandLine& command;
  BodiesToParse bodies;
  Workarounds& workarounds;  ///< Updated for the next run.
  ParseReport& report;

  IntrusiveRefCntPtr<SourceFiles> files = llvm::makeIntrusiveRefCnt<SourceFiles>(options);
  std::unique_ptr<PrecompiledHeaders> precompiled;
  Sema* sema = nullptr;  ///< Null until Clang has accepted the arguments and the precompiled headers.
  bool needsRetry = false;
  bool narrowsPointer = false;
  std::set<std::pair<SourceLocation, unsigned>> curable;  ///< The diagnostics that a repair may cure.
  /// Asserts that NDEBUG disables, but whose errors made Clang drop an instantiation's body.
  std::set<SourceLocation> brokenAsserts;
  FileID instances;  ///< Generated code for the template instantiations that the user configured.
  CompileErrors errors;
  PreprocessorRecord record;
  PreambleDeclarations inherited;
  std::exception_ptr thrown;  ///< An exception from the `use` callback, rethrown after Clang returns.

  [[nodiscard]] bool mayRetry() const { return report.clangRuns < kMaxClangRuns; }
  ParsedFile parsed() { return {sema->getASTContext(), *sema, errors, record, inherited, workarounds}; }

  /// Precompiled library headers are read before the file, which can change its meaning. Requests a retry
  /// that precompiles only those whose #include was reached without a conflict.
  void distrustEarlyLibraries() {
    if (needsRetry || !mayRetry() || !precompiled ||
        (precompiled->order.awaited.empty() && !precompiled->order.broken))
      return;
    workarounds.libraries = precompiled->order.confirmed;
    needsRetry = true;
  }

  void consume(ASTContext& context) {
    digestFiles(context.getSourceManager());
    if (mayRetry()) findWorkarounds(context.getSourceManager());
    if (needsRetry || !instancesCompile(context.getSourceManager())) return;
    SourceMap sources(context, options.origins);
    for (const CompileError& error : errors) {
      if (!sources.isSystem(error.where)) report.errors.push_back({sources.locate(error.where), error.text});
    }
    for (const CompileError& header : record.unavailableHeaders)
      report.missingHeaders.push_back({sources.locate(header.where), header.text});
    const std::set included(record.includedFiles.begin(), record.includedFiles.end());
    report.includedFiles.assign(included.begin(), included.end());
    if (FileDependencies* dependencies = options.dependencies)
      llvm::append_range(dependencies->spelledPaths, record.spelledPaths);
    use(parsed(), report);
  }

  /// Hashes the user's original texts. An earlier run's digest is kept, since retries patch the text.
  void digestFiles(const SourceManager& sources) {
    for (const FileID file : record.files) {
      const std::string path = absolutePath(sources, *sources.getFileEntryRefForID(file));
      StringRef text = files->original(sources.getBufferData(file));
      text.consume_back(kInstantiateHere);
      report.digests.emplace(path, llvm::xxh3_64bits(text));
      // Make cached results depend on the file's real path, which decides whether it is library code.
      if (FileDependencies* dependencies = options.dependencies)
        dependencies->ask(FileDependencies::Query::Place, path);
    }
  }

  void findWorkarounds(const SourceManager& sources) {
    distrustEarlyLibraries();
    if (narrowsPointer) needsRetry |= !std::exchange(workarounds.narrowsPointers, true);
    for (const auto& [where, diagnostic] : curable)
      needsRetry |= workarounds.repairs.addFor(diagnostic, sources, where);
    for (const SourceLocation word : brokenAsserts) {
      const auto [file, offset] = sources.getDecomposedLoc(word);
      const OptionalFileEntryRef entry = word.isValid() ? sources.getFileEntryRefForID(file) : std::nullopt;
      if (!entry) continue;
      const StringRef path = sources.getFileManager().getCanonicalName(*entry);
      std::string& text =
          workarounds.withoutAsserts.try_emplace(path.str(), sources.getBufferData(file)).first->second;
      // Replace `assert` by `__drop`, a macro that discards its argument. The equal length keeps all offsets.
      text.replace(offset, std::strlen("assert"), "__drop");
      needsRetry = true;
    }
  }

  bool instancesCompile(const SourceManager& sources) {
    for (const CompileError& error : errors) {
      const auto [file, offset] = sources.getDecomposedLoc(error.where);
      if (file != instances) continue;
      const StringRef text = sources.getBufferData(file);
      report.failure = fmt::format(
          "the configuration's instantiation '{}' does not compile: {}",
          text.substr(text.rfind('\n', offset)).split("= &").second.split(';').first.str(), error.text);
      return false;
    }
    return true;
  }
};

class ErrorCollector : public DiagnosticConsumer {
 public:
  explicit ErrorCollector(ClangRun& run) : run_(run) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    const SourceLocation where = diagnostic.getLocation();
    if (level >= DiagnosticsEngine::Error && where.isMacroID() && run_.sema != nullptr &&
        run_.sema->inTemplateInstantiation())
      run_.brokenAsserts.insert(uncheckedAssertAround(where, diagnostic.getSourceManager()));
    const unsigned id = diagnostic.getID();
    if (level != DiagnosticsEngine::Note) isDamaging_ = isDamaging(level, diagnostic);
    // With no header missing, an unknown type is more likely a macro that the build defines.
    const bool isCurable = TokenRepairs::mayCure(id) &&
                           (id != diag::err_unknown_typename || !run_.record.missingHeaders.empty());
    if (isDamaging_ && where.isValid() && isCurable) run_.curable.emplace(where, id);
    if (!isDamaging_ || level == DiagnosticsEngine::Note) return;
    // The error may come from reading precompiled libraries before the file, unless it is an undeclared name.
    if (id != diag::err_unknown_typename && id != diag::err_undeclared_var_use) run_.distrustEarlyLibraries();
    run_.narrowsPointer |= id == diag::err_bad_reinterpret_cast_small_int;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (where.isInvalid()) {
      if (run_.report.failure.empty()) run_.report.failure = text.str();
    } else if (diagnostic.getSourceManager().getFilename(where) == kLaunchProbe) {
      run_.report.failure = fmt::format(
          "no kernel launch compiles with the CUDA headers in '{}': {}; name another toolkit with "
          "--cuda-path",
          run_.command.cudaFolder, text.str().str());
    } else {
      run_.errors.push_back(
          {diagnostic.getSourceManager().getFileLoc(where), TokenRepairs::inUsersTerms(text.str().str())});
    }
  }

 private:
  ClangRun& run_;
  bool isDamaging_ = false;  ///< Of the latest diagnostic that is no note.
};

class AstHandler : public SemaConsumer {
 public:
  explicit AstHandler(ClangRun& run) : run_(run) {}

  void InitializeSema(Sema& sema) override {
    run_.sema = &sema;
    instantiateAtPragma(run_.parsed(), run_.options.instances, run_.instances);
  }

  bool HandleTopLevelDecl(DeclGroupRef) override {
    if (run_.precompiled && run_.precompiled->order.broken) run_.distrustEarlyLibraries();
    return !run_.needsRetry;
  }

  bool shouldSkipFunctionBody(Decl* declaration) override {
    return isBodyNeedless(*declaration, run_.bodies);
  }

  /// Defers exceptions: unwinding through Clang would skip the parser's destructor and cause a double free.
  void HandleTranslationUnit(ASTContext& context) override {
    try {
      run_.consume(context);
    } catch (...) {
      run_.thrown = std::current_exception();
    }
  }

 private:
  ClangRun& run_;
};

class ParseAction : public ASTFrontendAction {
 public:
  explicit ParseAction(ClangRun& run) : run_(run) {}

  bool BeginInvocation(CompilerInstance& compiler) override {
    hideRoots(compiler, run_.options);
    if (run_.options.freesMemory) compiler.getFrontendOpts().DisableFree = false;
    const Workarounds& workarounds = run_.workarounds;
    // The last run cannot retry, so it precompiles only libraries known to be harmless.
    auto libraries = workarounds.libraries;
    if (!run_.mayRetry() && !libraries) libraries.emplace();
    if (workarounds.precompiles)
      run_.precompiled = usePrecompiledHeaders(compiler, *run_.files,
                                               {run_.options, run_.command, run_.bodies, libraries,
                                                workarounds.repairs.empty() && !workarounds.narrowsPointers});
    return true;
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    if (run_.precompiled) run_.inherited = run_.precompiled->resume(compiler, run_.record);
    readAsNvcc(compiler, run_.options, run_.command, run_.record, &run_.workarounds.repairs);
    // Only this option has Clang narrow a pointer. Set so late, it changes no keyword or macro.
    compiler.getLangOpts().MicrosoftExt = run_.workarounds.narrowsPointers;
    ASTFrontendAction::ExecuteAction();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<AstHandler>(run_);
  }

 private:
  ClangRun& run_;
};

void appendInstantiatingPragma(ParseOptions& options) {
  const auto text = llvm::makeIntrusiveRefCnt<SourceFiles>(options)->getBufferForFile(
      options.file, -1, /*RequiresNullTerminator=*/false);
  if (text) options.overlays[canonicalPath(options.file)] = ((*text)->getBuffer() + kInstantiateHere).str();
}

ParseReport parseWith(Workarounds workarounds, ParseOptions options, ParsedConsumer use,
                      BodiesToParse bodies) {
  auto command = clangCommandLine(options);
  if (!command) return {.failure = llvm::toString(command.takeError())};
  ParseReport report{.command = command->settings};
  report.command.insert(report.command.end(), {"-include", kPrelude.str()});
  llvm::append_range(report.command, command->inputs);
  if (!options.instances.empty()) appendInstantiatingPragma(options);
  for (;; report.failure.clear()) {
    for (const auto& [path, text] : workarounds.withoutAsserts) options.overlays[path] = text;
    ++report.clangRuns;
    ClangRun run{use, options, *command, bodies, workarounds, report};
    ErrorCollector errors(run);
    ParseAction action(run);
    runClang(report.command, run.files, errors, action);
    if (run.thrown) std::rethrow_exception(run.thrown);
    if (run.sema == nullptr && run.precompiled)
      workarounds.precompiles = false;
    else if (!run.needsRetry)
      return report;
  }
}

}  // namespace

ParseReport parseFile(const ParseOptions& options, ParsedConsumer use) {
  return parseWith({}, options, use, BodiesToParse::All);
}

ParseReport parseForHost(const ParsedFile& device, const ParseOptions& options, ParsedConsumer use,
                         BodiesToParse bodies) {
  return parseWith(device.workarounds, options, use, bodies);
}

}  // namespace smemlint::parse
