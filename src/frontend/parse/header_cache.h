#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <optional>
#include <string>

namespace smemlint::frontend {

/// A precompiled header's place in the cache folder. Entries are replaced whole, so runs may share a folder.
class CacheEntry {
 public:
  /// `key` is all that shapes the header, other than this program and the files that Clang itself checks.
  CacheEntry(const std::string& folder, llvm::ArrayRef<std::string> key);

  /// Nothing if the entry is absent or damaged. The bytes live as long as this object.
  std::optional<llvm::StringRef> load();
  /// Makes the folder if need be.
  [[nodiscard]] bool isWritable() const;
  /// Also evicts what has not been used for long. A failure only costs time, and is not reported.
  void store(llvm::StringRef bytes) const;

 private:
  std::string folder_;
  std::string path_;
  std::unique_ptr<llvm::MemoryBuffer> file_;
};

}  // namespace smemlint::frontend
