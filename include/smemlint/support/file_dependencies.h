#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint {

/// All that some work has asked of the disk, with the answers. While they stay the same, so does its result.
/// No time stamp is among them.
class FileDependencies {
 public:
  enum class Question : std::uint8_t {
    Kind,     ///< Whether it is a file, a folder, or nothing.
    Content,  ///< Of a file.
    Names,    ///< In a folder.
    Place,    ///< Where its links lead, and in which repository that lies.
  };

  struct Fact {
    Question question;
    std::string path;
    std::string answer;
  };

  /// The disk, as a file system that enters here what it is asked. This object must outlive it.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watchDisk();
  /// Enters and returns the present answer. That to `Kind` is empty for nothing.
  const std::string& ask(Question question, const std::string& path);
  void add(const std::vector<Fact>& facts);

  [[nodiscard]] std::vector<Fact> facts() const;

  /// The absolute paths that the sources themselves spell out.
  std::vector<std::string> spelledPaths;

 private:
  class Disk;

  std::multimap<std::pair<std::string, Question>, std::string> answers_;
};

bool stillHold(const std::vector<FileDependencies::Fact>& facts);

}  // namespace smemlint
