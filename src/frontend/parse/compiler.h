#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clang {
class ASTContext;
class Decl;
class FrontendAction;
class Stmt;
}  // namespace clang

/// What parsing a file and precompiling its headers must do alike.
namespace smemlint::frontend {

/// Runs Clang in this process. Bad arguments are reported as an error with no location.
void runClang(llvm::ArrayRef<std::string> arguments, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
              clang::DiagnosticConsumer& diagnostics, clang::FrontendAction& action);

/// Where the word `assert` is written, if the place is in one that the build does not check.
clang::SourceLocation uncheckedAssertAround(clang::SourceLocation where, const clang::SourceManager& sources);

/// Whether the AST may have lost something. Some errors leave it whole, in code that nvcc accepts.
bool isDamaging(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic);

/// Under NDEBUG, an assertion may name what only a debug build declares. The compiler never sees that.
bool isBrokenUncheckedAssert(const clang::Stmt& statement, const clang::ASTContext& context);

/// The host side of a library is never lowered, and a library's own kernels are not checked. Clang does not
/// ask about constexpr functions or those with a deduced type.
bool isBodyNeedless(const clang::Decl& declaration);

}  // namespace smemlint::frontend
