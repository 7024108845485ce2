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

/// What parsing a file and precompiling its headers must do alike.
namespace smemlint::parse {

/// Those of the user's functions to parse.
enum class Bodies : std::uint8_t { All, OfHost };

/// Runs Clang in this process. Bad arguments are reported as an error with no location.
void runClang(llvm::ArrayRef<std::string> arguments, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
              clang::DiagnosticConsumer& diagnostics, clang::FrontendAction& action);

/// So that `__FILE__` is the same in every checkout.
void hideRoots(clang::CompilerInstance& compiler, const ParseOptions& options);

/// Where the word `assert` is written, if the place is in one that the build does not check.
clang::SourceLocation uncheckedAssertAround(clang::SourceLocation where, const clang::SourceManager& sources);

/// Whether the AST may have lost something. Some errors leave it whole, in code that nvcc accepts.
bool isDamaging(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic);
bool isDamaging(clang::DiagnosticsEngine::Level level, unsigned id);

/// Under NDEBUG, an assertion may name what only a debug build declares. The compiler never sees that.
bool isBrokenUncheckedAssert(const clang::Stmt& statement, const clang::ASTContext& context);

/// The host side of a library is never lowered, and a library's own kernels are not checked. Clang does not
/// ask about constexpr functions or those with a deduced type.
bool isBodyNeedless(const clang::Decl& declaration, Bodies wanted);

/// Rather than loaded from a precompiled header, or read in one of the system.
bool isParsedFromUser(const clang::Decl& declaration);

}  // namespace smemlint::parse
