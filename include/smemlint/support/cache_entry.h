#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace smemlint {

/// A checksummed cache file. Writes are atomic, so runs may share a folder.
class CacheEntry {
 public:
  /// Each category has its own folder and size limit.
  enum class Category : std::uint8_t { Headers, Preambles, Results };

  /// The entry is identified by `key` and this program's build id.
  CacheEntry(const std::string& folder, Category shelf, std::string_view key);

  /// Returns the entry's bytes, owned by this object, if they are intact.
  std::optional<std::string_view> load();
  /// Creates the folder if necessary.
  [[nodiscard]] bool isWritable() const;
  /// Writes the entry and evicts old ones. Failures are ignored.
  void store(std::string_view bytes);
  /// The digest of the bytes last loaded or stored.
  [[nodiscard]] const std::string& digest() const { return digest_; }

 private:
  Category shelf_;
  std::string folder_;
  std::string path_;
  std::string digest_;
  std::unique_ptr<llvm::MemoryBuffer> file_;
};

/// 128 bits of xxh3, in hexadecimal.
std::string digestOf(std::string_view bytes);

}  // namespace smemlint
