#include "smemlint/support/cache_entry.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "smemlint/support/error.h"
#include "smemlint/support/staged_file.h"

namespace smemlint {
namespace {

namespace fs = llvm::sys::fs;
using Category = CacheEntry::Category;

constexpr std::size_t kDigestLength = 32;
constexpr std::uint64_t kMiB = 1U << 20U;

const std::string& buildId() {
  static const std::string id = [] {
    auto program = llvm::object::ObjectFile::createObjectFile("/proc/self/exe");
    if (!program) throw InputError("cannot read the program itself: {}", toString(program.takeError()));
    return LLVM_VERSION_STRING + llvm::toHex(llvm::object::getBuildID(program->getBinary()));
  }();
  return id;
}

std::string folderOf(Category shelf, const std::string& root) {
  return shelf == Category::Headers ? root : root + (shelf == Category::Results ? "/results" : "/preambles");
}

}  // namespace

std::string digestOf(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheEntry::CacheEntry(const std::string& folder, Category shelf, std::string_view key)
    : shelf_(shelf),
      folder_(folderOf(shelf, folder)),
      // LLVM prunes only files with this prefix.
      path_(fmt::format("{}/llvmcache-{}", folder_, digestOf(buildId() + std::string(key)))) {}

std::optional<std::string_view> CacheEntry::load() {
  auto file = llvm::MemoryBuffer::getFile(path_, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < kDigestLength) return std::nullopt;
  file_ = std::move(*file);
  const std::string_view bytes = file_->getBuffer().drop_back(kDigestLength);
  digest_ = digestOf(bytes);
  return file_->getBuffer().ends_with(digest_) ? std::optional(bytes) : std::nullopt;
}

bool CacheEntry::isWritable() const {
  return !fs::create_directories(folder_) && !fs::access(folder_, fs::AccessMode::Write);
}

void CacheEntry::store(std::string_view bytes) {
  digest_ = digestOf(bytes);
  if (!isWritable()) return;
  try {
    StagedFile(path_, std::string(bytes) + digest_).commit();
  } catch (const InputError&) {
    return;
  }
  llvm::CachePruningPolicy policy;
  // Prune rarely after small entries, since pruning scans the whole folder.
  policy.Interval = std::chrono::minutes(bytes.size() < 4 * kMiB ? 20 : 0);
  policy.MaxSizeBytes = (shelf_ == Category::Results   ? 256
                         : shelf_ == Category::Headers ? 4096
                                                       : 1024) *
                        kMiB;
  if (!llvm::pruneCache(folder_, policy)) return;
  // Clean up every category, since some may go unwritten for months.
  const std::string root =
      shelf_ == Category::Headers ? folder_ : llvm::sys::path::parent_path(folder_).str();
  for (const Category shelf : {Category::Headers, Category::Preambles, Category::Results})
    StagedFile::removeAbandoned(folderOf(shelf, root));
}

}  // namespace smemlint
