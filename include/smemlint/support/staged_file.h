#pragma once

#include <string>
#include <string_view>

namespace smemlint {

/// New contents that lie complete beside a file until they replace it in one step. The file keeps its
/// permissions, and need not exist. Both steps throw an InputError that names the cause.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view bytes);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { discard(); }

  void commit();

  /// Removes from a folder the copies that killed processes have left there.
  static void removeAbandoned(const std::string& folder);

 private:
  void discard();

  std::string path_;
  std::string copy_;
};

}  // namespace smemlint
