#include "header_cache.h"
#include "smemlint/support/error.h"
#include "smemlint/support/staged_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::size_t kDigestLength = 16;
constexpr std::uint64_t kMaxCacheBytes = std::uint64_t{1} << 30U;

std::string digest(llvm::StringRef bytes) { return fmt::format("{:016x}", llvm::xxh3_64bits(bytes)); }

/// Differs between two builds of one version, whose stand-in headers may differ.
std::string programStamp() {
  fs::file_status program;
  if (fs::status(fs::getMainExecutable(nullptr, nullptr), program)) return {};
  return fmt::format("{} {}", program.getSize(),
                     program.getLastModificationTime().time_since_epoch().count());
}

}  // namespace

CacheEntry::CacheEntry(const std::string& folder, llvm::ArrayRef<std::string> key)
    : folder_(folder),
      // LLVM prunes only files with this prefix.
      path_(fmt::format("{}/llvmcache-{}", folder,
                        digest(fmt::format("{}\n{}", programStamp(), fmt::join(key, "\n"))))) {}

// Clang trusts the bytes of a precompiled header, so they are followed by their digest.
std::optional<llvm::StringRef> CacheEntry::load() {
  auto file = llvm::MemoryBuffer::getFile(path_, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < kDigestLength) return std::nullopt;
  file_ = std::move(*file);
  const llvm::StringRef bytes = file_->getBuffer().drop_back(kDigestLength);
  return file_->getBuffer().ends_with(digest(bytes)) ? std::optional(bytes) : std::nullopt;
}

bool CacheEntry::isWritable() const {
  return !fs::create_directories(folder_) && !fs::access(folder_, fs::AccessMode::Write);
}

void CacheEntry::store(llvm::StringRef bytes) const {
  try {
    StagedFile(path_, bytes.str() + digest(bytes)).commit();
  } catch (const InputError&) {
    return;
  }
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = kMaxCacheBytes;
  llvm::pruneCache(folder_, policy);
}

}  // namespace smemlint::frontend
