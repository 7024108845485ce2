#include "parse.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include <set>

#include "../source_map.h"
#include "command_line.h"
#include "stand_ins.h"

namespace smemlint::frontend {
namespace {

using namespace clang;

/// One attempt to parse a file.
struct Session {
  llvm::function_ref<void(const Parsed&)> use;
  bool relaxedShared = false;
  bool needsRelaxedShared = false;
  std::vector<CompileError> errors;
  std::vector<CompileError> missingHeaders;
  std::set<std::string> includedFiles;
  ParseReport report;
};

class ErrorCollector : public DiagnosticConsumer {
 public:
  explicit ErrorCollector(Session& session) : session_(session) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    if (level < DiagnosticsEngine::Error || isHarmless(diagnostic.getID())) return;
    const unsigned id = diagnostic.getID();
    if (!session_.relaxedShared && (id == diag::err_shared_var_init || id == diag::err_cuda_extern_shared))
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
  /// Errors that leave the AST whole, for code that nvcc accepts.
  static bool isHarmless(unsigned id) {
    return id == diag::err_cuda_nonstatic_constdev || id == diag::err_ref_bad_target ||
           id == diag::err_cuda_host_shared || id == diag::err_cuda_device_exceptions;
  }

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

  void InitializeSema(Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override { return !session_.needsRelaxedShared; }

  /// The host side of a library is never lowered, and a library's own kernels are not checked. Clang does not
  /// ask about constexpr functions or those with a deduced type.
  bool shouldSkipFunctionBody(Decl* declaration) override {
    const FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && !function->hasAttr<CUDADeviceAttr>() &&
           sema_->getSourceManager().isInSystemHeader(function->getLocation());
  }

  void HandleTranslationUnit(ASTContext& context) override {
    if (session_.needsRelaxedShared) return;
    SourceMap sources(context);
    for (const CompileError& error : session_.errors) {
      if (!sources.isSystem(error.where))
        session_.report.errors.push_back({sources.locate(error.where), error.text});
    }
    for (const CompileError& header : session_.missingHeaders)
      session_.report.missingHeaders.push_back({sources.locate(header.where), header.text});
    session_.report.includedFiles.assign(session_.includedFiles.begin(), session_.includedFiles.end());
    session_.use({context, *sema_, session_.errors});
  }

 private:
  Session& session_;
  Sema* sema_ = nullptr;
};

class Action : public ASTFrontendAction {
 public:
  explicit Action(Session& session) : session_(session) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<IncludeWatcher>(session_, compiler.getSourceManager()));
    return std::make_unique<Consumer>(session_);
  }

 private:
  Session& session_;
};

void run(Session& session, const Options& options, const std::vector<std::string>& arguments) {
  std::vector<const char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  if (session.relaxedShared) argv.push_back("-DSMEMLINT_RELAXED_SHARED");

  const auto files = makeFileSystem(options);
  ErrorCollector collector(session);
  DiagnosticOptions diagnosticOptions;
  CreateInvocationOptions invocationOptions;
  invocationOptions.VFS = files;
  invocationOptions.Diags = CompilerInstance::createDiagnostics(*files, diagnosticOptions, &collector, false);
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(argv, invocationOptions);
  if (!invocation || !session.report.failure.empty()) return;

  invocation->getFrontendOpts().SkipFunctionBodies = true;
  CompilerInstance compiler(std::move(invocation));
  compiler.createVirtualFileSystem(files, &collector);
  compiler.createDiagnostics(&collector, false);
  Action action(session);
  compiler.ExecuteAction(action);
}

}  // namespace

ParseReport parse(const Options& options, llvm::function_ref<void(const Parsed&)> use) {
  auto arguments = clangArguments(options);
  if (!arguments) return {.failure = llvm::toString(arguments.takeError())};
  Session session{.use = use};
  run(session, options, *arguments);
  if (session.needsRelaxedShared) {
    session = {.use = use, .relaxedShared = true};
    run(session, options, *arguments);
  }
  return std::move(session.report);
}

}  // namespace smemlint::frontend
