#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "smemlint/model/parse_options.h"

namespace clang {
class ASTContext;
class CompilerInstance;
class Decl;
class FrontendAction;
class Stmt;
}  // namespace clang

namespace smemlint::parse {

/// Which of the user's function bodies to parse.
enum class BodiesToParse : std::uint8_t { All, OfHost };

/// Runs Clang in this process. Bad arguments are reported as an error with no location.
void runClang(llvm::ArrayRef<std::string> arguments, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
              clang::DiagnosticConsumer& diagnostics, clang::FrontendAction& action);

/// Strips the project's root from `__FILE__`, so that every checkout gives the same result.
void hideRoots(clang::CompilerInstance& compiler, const ParseOptions& options);

/// The location of the `assert` around `where`, if NDEBUG disables that assert; otherwise invalid.
clang::SourceLocation uncheckedAssertAround(clang::SourceLocation where, const clang::SourceManager& sources);

/// Whether a diagnostic is an error after which the AST may lack code.
bool isDamaging(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic);
bool isDamaging(clang::DiagnosticsEngine::Level level, unsigned id);

/// Whether the statement is an assert that NDEBUG disables and whose condition does not compile.
bool isBrokenUncheckedAssert(const clang::Stmt& statement, const clang::ASTContext& context);

/// Whether to skip a body: host functions and kernels in system headers, and any that `wanted` excludes.
bool isBodyNeedless(const clang::Decl& declaration, BodiesToParse wanted);

/// Whether the declaration comes from neither a precompiled header nor a system header.
bool isParsedFromUser(const clang::Decl& declaration);

}  // namespace smemlint::parse
