#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

/// An in-memory include folder, searched last, with stand-ins for missing PyTorch headers.
inline constexpr llvm::StringLiteral kStandInFolder = "/smemlint-stand-ins";
inline constexpr llvm::StringLiteral kPrelude = "/smemlint-stand-ins/prelude.cuh";
inline constexpr llvm::StringLiteral kLaunchProbe = "/smemlint-stand-ins/launch_probe.cuh";
/// Wrappers of system headers, searched before the system's folders.
inline constexpr llvm::StringLiteral kWrapperFolder = "/smemlint-stand-ins/wrappers";
inline constexpr llvm::StringLiteral kAssertHeader = "/smemlint-stand-ins/wrappers/assert.h";
inline constexpr llvm::StringLiteral kEmpty = "/smemlint-stand-ins/empty.cuh";
inline constexpr llvm::StringLiteral kPrecompiledPrelude = "/smemlint-stand-ins/prelude.pch";
inline constexpr llvm::StringLiteral kLibraryList = "/smemlint-stand-ins/opening.cuh";
inline constexpr llvm::StringLiteral kPrecompiledLibraries = "/smemlint-stand-ins/opening.pch";
inline constexpr llvm::StringLiteral kPrecompiledPreamble = "/smemlint-stand-ins/preamble.pch";
/// The generated header that repeats the main file's leading #include lines, for precompiling. It lies beside
/// the main file, so that quoted includes resolve alike.
inline constexpr llvm::StringLiteral kPrefixName = ".smemlint-prefix.cuh";

/// Generated headers and the chain of precompiled headers, whose bytes must outlive the file system.
struct PchFiles {
  llvm::StringRef prelude;
  std::string opening;  ///< A header that includes the libraries.
  llvm::StringRef libraries;
  std::string prefixPath;
  std::string prefix;  ///< A header that includes the project's headers.
  llvm::StringRef preamble;

  [[nodiscard]] llvm::StringRef topmost() const {
    return !preamble.empty()    ? kPrecompiledPreamble
           : !libraries.empty() ? kPrecompiledLibraries
                                : kPrecompiledPrelude;
  }
};

/// Clang's file system: the disk, plus unsaved texts and stub headers. Rewrites nvcc-only syntax on reading.
class SourceFiles final : public llvm::vfs::OverlayFileSystem {
 public:
  explicit SourceFiles(const ParseOptions& options, const PchFiles& precompiled = {});

  void add(const PchFiles& precompiled);
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  /// A file's text as it was before its nvcc-only syntax was rewritten.
  [[nodiscard]] llvm::StringRef original(llvm::StringRef text) const;

 private:
  class File;

  /// Files as they were before nvcc-only syntax was rewritten, by the hash of the rewritten text.
  std::map<std::uint64_t, std::unique_ptr<llvm::MemoryBuffer>> originals_;
};

}  // namespace smemlint::parse
