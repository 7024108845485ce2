#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint {

/// Records file system queries and their answers, to validate cached results without time stamps.
class FileDependencies {
 public:
  enum class Query : std::uint8_t {
    Kind,     ///< Whether the path is a file, a folder, or absent.
    Content,  ///< The digest of a file's bytes.
    Names,    ///< The digest of a folder's listing.
    Place,    ///< The path's real path and repository.
  };

  struct RecordedAnswer {
    Query question;
    std::string path;
    std::string answer;
  };

  /// A file system that records its queries in this object, which must outlive it.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watchDisk();
  /// Records a query and returns its answer. An absent path has an empty `Kind`.
  const std::string& ask(Query question, const std::string& path);
  void add(const std::vector<RecordedAnswer>& facts);

  [[nodiscard]] std::vector<RecordedAnswer> facts() const;

  /// Absolute paths written in the sources, which tie a cached result to one checkout.
  std::vector<std::string> spelledPaths;

 private:
  class RecordingDisk;

  std::multimap<std::pair<std::string, Query>, std::string> answers_;
};

bool stillHold(const std::vector<FileDependencies::RecordedAnswer>& facts);

}  // namespace smemlint
