#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

/// A folder that exists only in memory. Searched last, it answers for PyTorch's headers where they are
/// missing.
inline constexpr llvm::StringLiteral kStandInFolder = "/smemlint-stand-ins";
inline constexpr llvm::StringLiteral kPrelude = "/smemlint-stand-ins/prelude.cuh";
inline constexpr llvm::StringLiteral kLaunchProbe = "/smemlint-stand-ins/launch_probe.cuh";
/// Searched before the system's folders.
inline constexpr llvm::StringLiteral kWrapperFolder = "/smemlint-stand-ins/wrappers";
inline constexpr llvm::StringLiteral kAssertHeader = "/smemlint-stand-ins/wrappers/assert.h";
inline constexpr llvm::StringLiteral kEmpty = "/smemlint-stand-ins/empty.cuh";
inline constexpr llvm::StringLiteral kPrecompiledPrelude = "/smemlint-stand-ins/prelude.pch";
inline constexpr llvm::StringLiteral kOpening = "/smemlint-stand-ins/opening.cuh";
inline constexpr llvm::StringLiteral kPrecompiledOpening = "/smemlint-stand-ins/opening.pch";
inline constexpr llvm::StringLiteral kPrecompiledPreamble = "/smemlint-stand-ins/preamble.pch";
/// It lies beside the file, where that one's #include lines look first.
inline constexpr llvm::StringLiteral kPrefixName = ".smemlint-prefix.cuh";

/// The contents of the last five. The precompiled ones rest on each other, and must outlive the file system.
struct PchFiles {
  llvm::StringRef prelude;
  std::string opening;  ///< It includes libraries.
  llvm::StringRef libraries;
  std::string prefixPath;
  std::string prefix;  ///< It includes the project's headers.
  llvm::StringRef preamble;

  [[nodiscard]] llvm::StringRef topmost() const {
    return !preamble.empty()    ? kPrecompiledPreamble
           : !libraries.empty() ? kPrecompiledOpening
                                : kPrecompiledPrelude;
  }
};

/// The files as Clang sees them: the disk, with the overlays of the options and the stand-in folder on top.
/// Each is respelled as it is read.
class SourceFiles final : public llvm::vfs::OverlayFileSystem {
 public:
  explicit SourceFiles(const ParseOptions& options, const PchFiles& precompiled = {});

  void add(const PchFiles& precompiled);
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  /// What a text that Clang has read was before it was respelled.
  [[nodiscard]] llvm::StringRef original(llvm::StringRef text) const;

 private:
  class File;

  std::map<std::uint64_t, std::unique_ptr<llvm::MemoryBuffer>>
      originals_;  ///< By the hash of the respelled text.
};

}  // namespace smemlint::parse
