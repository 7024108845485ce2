#include "smemlint/cache/stored_result.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>

#include "smemlint/support/sources.h"

namespace smemlint::cache {
namespace {

namespace zlib = llvm::compression::zlib;

struct StoredFileResult {
  std::string onlyFor;  ///< If the sources spell out the checkout's path, its hash: no other may reuse this.
  std::vector<FileDependencies::RecordedAnswer> dependencies;
  FileResult result;
};

/// The key includes the file's text, so that versions from several branches can coexist.
std::string keyOf(AnalysisRequest request, const std::vector<std::string>& command,
                  const RepositoryRoot& checkout) {
  request.parse.cacheFolder.clear();
  return checkout.pack(request, command, digestOf(currentText(request.parse.file, {}).value_or("")));
}

// The dependencies are thousands of similar paths, so they compress well.
std::string compress(std::string_view bytes) {
  llvm::SmallVector<std::uint8_t> packed;
  zlib::compress(llvm::arrayRefFromStringRef(bytes), packed, zlib::BestSpeedCompression);
  return records::bytesOf(bytes.size()) + llvm::toStringRef(packed).str();
}

std::string decompress(std::string_view packed) {
  std::size_t size = 0;
  llvm::SmallVector<std::uint8_t> bytes;
  if (!records::read(packed, size) ||
      llvm::errorToBool(zlib::decompress(llvm::arrayRefFromStringRef(packed), bytes, size)))
    return {};
  return llvm::toStringRef(bytes).str();
}

}  // namespace

StoredResult::StoredResult(const AnalysisRequest& request, const std::vector<std::string>& command)
    : checkout_(request.parse),
      entry_(request.parse.cacheFolder, CacheEntry::Category::Results, keyOf(request, command, checkout_)) {}

std::optional<FileResult> StoredResult::load() {
  const std::optional<std::string_view> bytes = entry_.load();
  std::optional<StoredFileResult> record =
      bytes ? checkout_.unpack<StoredFileResult>(decompress(*bytes)) : std::nullopt;
  if (!record || (!record->onlyFor.empty() && record->onlyFor != digestOf(checkout_.root())) ||
      !stillHold(record->dependencies))
    return std::nullopt;
  return std::move(record->result);
}

void StoredResult::store(const FileResult& result, const FileDependencies& dependencies) {
  const bool isPinned = llvm::any_of(dependencies.spelledPaths, [&](const std::string& path) {
    return checkout_.withoutRoot(path) != path;
  });
  entry_.store(compress(checkout_.pack(
      StoredFileResult{isPinned ? digestOf(checkout_.root()) : "", dependencies.facts(), result})));
}

}  // namespace smemlint::cache
