#pragma once

#include "command_line.h"
#include "smemlint/parse/parsed.h"
#include "token_repairs.h"

namespace clang {
class CompilerInstance;
class Preprocessor;
}  // namespace clang

/// Makes Clang read a file as nvcc does, together with the force-included prelude.cuh.
namespace smemlint::parse {

/// The last macro that the force-included prelude.cuh defines. Until then, Clang's predefined macros apply.
inline constexpr const char* kPreludeEnd = "__SMEMLINT_PRELUDE__";

/// Fixes nvcc-only syntax without moving tokens: `<< <`, missing commas between `asm` operands, and the
/// constraint "C" (made "X"). Returns nothing if no change is needed. `source` must end in a NUL.
std::optional<std::string> respell(llvm::StringRef source);

/// The major version in a host compiler name such as g++-11, or 0.
unsigned namedGccVersion(const Toolchain& toolchain);

/// Shows user files the build compiler's macros, such as `__GNUC__`. System headers still see Clang's.
void poseAsBuildCompiler(const ParseOptions& options, unsigned cudaVersion,
                         clang::Preprocessor& preprocessor);

/// Appends preprocessor events to `record`, and makes Clang skip missing headers.
void recordInto(PreprocessorRecord& record, clang::Preprocessor& preprocessor);

/// Records the text that differs for each architecture to compare, and with other builds of the compilers.
void watchOtherBuilds(std::vector<BuildDependentText>& variants, const ParseOptions& options,
                      clang::Preprocessor& preprocessor);

void readAsNvcc(clang::CompilerInstance& compiler, const ParseOptions& options, const CommandLine& command,
                PreprocessorRecord& record, const TokenRepairs* repairs = nullptr);

}  // namespace smemlint::parse
