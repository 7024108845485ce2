#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "smemlint/frontend/options.h"

namespace smemlint::frontend {

/// A folder that exists only in memory. Searched last, it answers for PyTorch's headers where they are
/// missing.
inline constexpr llvm::StringLiteral kStandInFolder = "/smemlint-stand-ins";
inline constexpr llvm::StringLiteral kPrelude = "/smemlint-stand-ins/prelude.cuh";
/// Searched before the system's folders.
inline constexpr llvm::StringLiteral kWrapperFolder = "/smemlint-stand-ins/wrappers";
inline constexpr llvm::StringLiteral kAssertHeader = "/smemlint-stand-ins/wrappers/assert.h";
inline constexpr llvm::StringLiteral kEmpty = "/smemlint-stand-ins/empty.cuh";
inline constexpr llvm::StringLiteral kPrecompiledPrelude = "/smemlint-stand-ins/prelude.pch";
inline constexpr llvm::StringLiteral kOpening = "/smemlint-stand-ins/opening.cuh";
inline constexpr llvm::StringLiteral kPrecompiledOpening = "/smemlint-stand-ins/opening.pch";

/// The contents of the last three. The precompiled ones must outlive the file system.
struct Generated {
  llvm::StringRef prelude;
  std::string opening;  ///< It includes libraries.
  llvm::StringRef libraries;
};

/// The disk, with the overlays of `options` and the stand-in folder on top.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeFileSystem(const Options& options,
                                                               const Generated& generated = {});

}  // namespace smemlint::frontend
