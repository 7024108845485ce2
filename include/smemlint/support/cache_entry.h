#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace smemlint {

/// A place in the cache folder. Entries are replaced whole and carry a checksum, so runs may share a folder.
class CacheEntry {
 public:
  /// Each has a folder and a size limit of its own.
  enum class Shelf : std::uint8_t { Headers, Preambles, Results };

  /// `key` is all that picks the entry, other than the build of this program.
  CacheEntry(const std::string& folder, Shelf shelf, std::string_view key);

  /// Nothing if the entry is absent or damaged. The bytes live as long as this object.
  std::optional<std::string_view> load();
  /// Makes the folder if need be.
  [[nodiscard]] bool isWritable() const;
  /// Also evicts what has not been used for long. A failure only costs time, and is not reported.
  void store(std::string_view bytes);
  /// Of the bytes that were last loaded or stored.
  [[nodiscard]] const std::string& digest() const { return digest_; }

 private:
  Shelf shelf_;
  std::string folder_;
  std::string path_;
  std::string digest_;
  std::unique_ptr<llvm::MemoryBuffer> file_;
};

/// 128 bits of xxh3, in hexadecimal.
std::string digestOf(std::string_view bytes);

}  // namespace smemlint
