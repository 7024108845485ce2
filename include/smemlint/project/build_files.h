#pragma once

#include <memory>
#include <set>

#include "smemlint/support/sources.h"

namespace smemlint::project {

/// What the build files say of one compilation of a file.
struct BuildSettings {
  std::map<std::string, std::string> macros;  ///< Each macro's -D flag, by its name.
  std::set<std::string> undefined;            ///< The macros of -U flags.
  std::set<std::string> unknown;              ///< Those whose value only running the build would give.
  std::string standard;                       ///< The -std flag, if it is newer than C++17.
  std::vector<std::string> archs;
  std::vector<std::string> folders;  ///< Include folders.
  std::string buildFile;
};

/// Reads a repository's CMakeLists.txt, setup.py and Makefiles, and runs none of them.
class BuildFiles {
 public:
  /// `replaced` has the texts to read in place of those on the disk.
  BuildFiles(std::string root, Texts replaced);
  BuildFiles(const BuildFiles&) = delete;
  BuildFiles& operator=(const BuildFiles&) = delete;
  ~BuildFiles();

  /// One entry for each target that compiles the file, which lies under the root. Empty if no build file
  /// bears on it.
  std::vector<BuildSettings> settingsFor(const std::string& file);

  /// The template from which the build of `source` makes `header`; empty if no build file names one.
  std::string templateOf(std::string_view header, const std::string& source);
  /// The header that the build of `source` makes from the template `file`.
  std::string configure(const std::string& file, const std::string& source);

  [[nodiscard]] const std::set<std::string>& filesRead() const { return filesRead_; }

 private:
  struct Folder;

  const Folder& folderAt(const std::string& name);
  [[nodiscard]] bool exists(const std::string& file) const;
  std::string read(const std::string& file);

  std::string root_;
  Texts replaced_;
  std::map<std::string, std::unique_ptr<Folder>> folders_;
  std::set<std::string> filesRead_;
};

}  // namespace smemlint::project
