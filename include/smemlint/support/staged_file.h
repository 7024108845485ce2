#pragma once

#include <string>
#include <string_view>

namespace smemlint {

/// Replaces a file atomically: writes a temporary copy, which commit() renames. Keeps the file's permissions.
/// Throws InputError on failure.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view bytes);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { discard(); }

  void commit();

  /// Removes temporary copies left by killed processes.
  static void removeAbandoned(const std::string& folder);

 private:
  void discard();

  std::string path_;
  std::string copy_;
};

}  // namespace smemlint
