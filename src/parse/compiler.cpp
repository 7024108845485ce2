#include "smemlint/parse/compiler.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Path.h>

#include "command_line.h"
#include "file_system.h"
#include "smemlint/parse/cuda_attributes.h"
#include "smemlint/parse/report.h"
#include "smemlint/support/files.h"

namespace smemlint::parse {

using namespace clang;

namespace {

/// Runs Clang's driver. Null if it rejects the arguments.
std::shared_ptr<CompilerInvocation> invocationFor(ArrayRef<std::string> arguments,
                                                  const IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
                                                  DiagnosticConsumer& diagnostics) {
  const auto argv = llvm::map_to_vector(arguments, [](const std::string& text) { return text.c_str(); });
  DiagnosticOptions diagnosticOptions;
  CreateInvocationOptions invocationOptions;
  invocationOptions.VFS = files;
  invocationOptions.Diags =
      CompilerInstance::createDiagnostics(*files, diagnosticOptions, &diagnostics, false);
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(argv, invocationOptions);
  return invocationOptions.Diags->hasErrorOccurred() ? nullptr : invocation;
}

}  // namespace

SourceLocation uncheckedAssertAround(SourceLocation where, const SourceManager& sources) {
  for (; where.isMacroID(); where = sources.getImmediateMacroCallerLoc(where)) {
    // For a macro argument, look at where the macro's body uses it, to learn which macro that is.
    const SourceLocation inBody =
        sources.isMacroArgExpansion(where) ? sources.getImmediateExpansionRange(where).getBegin() : where;
    if (sources.getFilename(sources.getSpellingLoc(inBody)) == kAssertHeader)
      return sources.getSpellingLoc(sources.getImmediateExpansionRange(inBody).getBegin());
  }
  return {};
}

bool isBrokenUncheckedAssert(const Stmt& statement, const ASTContext& context) {
  const auto* expression = dyn_cast<Expr>(&statement);
  return expression != nullptr && expression->containsErrors() &&
         uncheckedAssertAround(expression->getBeginLoc(), context.getSourceManager()).isValid();
}

std::vector<std::string> systemFolders(const ParseOptions& options) {
  const auto command = llvm::expectedToOptional(clangCommandLine(options));
  if (!command) return {};
  std::vector<std::string> arguments = command->settings;
  arguments.push_back(kEmpty.str());
  IgnoringDiagConsumer diagnostics;
  std::vector<std::string> folders;
  if (const auto invocation =
          invocationFor(arguments, llvm::makeIntrusiveRefCnt<SourceFiles>(options), diagnostics)) {
    for (const HeaderSearchOptions::Entry& folder : invocation->getHeaderSearchOpts().UserEntries) {
      if (!llvm::is_contained(folders, folder.Path)) folders.push_back(folder.Path);
    }
  }
  return folders;
}

void runClang(ArrayRef<std::string> arguments, IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
              DiagnosticConsumer& diagnostics, FrontendAction& action) {
  std::shared_ptr<CompilerInvocation> invocation = invocationFor(arguments, files, diagnostics);
  if (!invocation) return;
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  // Allows shared variables with constructors. Only HIP has a command-line flag for this.
  invocation->getLangOpts().GPUAllowDeviceInit = true;
  CompilerInstance compiler(std::move(invocation));
  compiler.createVirtualFileSystem(std::move(files), &diagnostics);
  compiler.createDiagnostics(&diagnostics, false);
  compiler.ExecuteAction(action);
}

void hideRoots(CompilerInstance& compiler, const ParseOptions& options) {
  for (const std::string& root :
       {repositoryOf(options.file), options.directory, llvm::sys::path::parent_path(options.file).str()}) {
    if (!root.empty()) compiler.getLangOpts().MacroPrefixMap[root + '/'] = "";
  }
}

bool isDamaging(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) {
  return isDamaging(level, diagnostic.getID()) &&
         !(diagnostic.getLocation().isMacroID() &&
           uncheckedAssertAround(diagnostic.getLocation(), diagnostic.getSourceManager()).isValid());
}

bool isDamaging(DiagnosticsEngine::Level level, unsigned id) {
  // Errors for code that nvcc accepts and that Clang keeps in the AST.
  constexpr auto kHarmless =
      std::to_array<unsigned>({diag::err_cuda_nonstatic_constdev, diag::err_ref_bad_target,
                               diag::err_cuda_device_exceptions, diag::err_goto_into_protected_scope,
                               diag::err_asm_invalid_escape, diag::err_asm_invalid_operand_number});
  return level >= DiagnosticsEngine::Error && !llvm::is_contained(kHarmless, id);
}

bool isBodyNeedless(const Decl& declaration, BodiesToParse wanted) {
  const FunctionDecl* function = declaration.getAsFunction();
  if (function == nullptr) return false;
  return (wanted == BodiesToParse::OfHost && !runsOnHost(*function)) ||
         (!function->hasAttr<CUDADeviceAttr>() &&
          declaration.getASTContext().getSourceManager().isInSystemHeader(function->getLocation()));
}

bool isParsedFromUser(const Decl& declaration) {
  const SourceLocation where = declaration.getLocation();
  return !declaration.isFromASTFile() && where.isValid() &&
         !declaration.getASTContext().getSourceManager().isInSystemHeader(where);
}

}  // namespace smemlint::parse
