#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>

#include "smemlint/model/finding.h"
#include "smemlint/support/sources.h"

namespace smemlint::project {

struct Input {
  std::string file;     ///< Absolute; symlinks stay unresolved, for relative includes.
  std::string failure;  ///< Why the file cannot be analysed.
  bool named = false;   ///< Named by the user, not found by a search.
};

/// True for `.cu`, and Bazel's `.cu.cc` and `.cu.cpp`.
bool isCudaSource(std::string_view file);
bool isCudaFile(std::string_view file);
bool isHeader(std::string_view file);
bool isPython(std::string_view file);

/// True if files with this extension can hold kernels.
bool isAnySource(std::string_view file);
bool mentionsKernel(const std::string& file);
/// True for a CUDA file (unless smemlint wrote it as a reproducer), a header with a kernel, or Python with a
/// kernel and shared memory.
bool isWorthChecking(const std::string& file);

Input fileInput(const std::string& file, const Texts& unsaved);

/// Searches folders, leaving out hidden names, links to folders, Python environments and what Git ignores.
class FolderSearch {
 public:
  struct SearchOptions {
    std::function<bool(const std::string& file)> wants = isWorthChecking;
    bool entersRepositories = true;
    bool obeysGit = true;
  };

  /// `folder` is canonical. The only failures are of folders that cannot be read.
  std::vector<Input> find(const std::string& folder, const SearchOptions& query);
  /// False if the path below `root` is hidden, in CMakeFiles or in a Python environment.
  static bool couldFind(const std::string& file, const std::string& root);

 private:
  void search(const std::string& folder, const std::string& repository, const SearchOptions& query,
              std::vector<Input>& found);
  bool isIgnored(const std::string& path, const std::string& repository);

  std::map<std::string, std::set<std::string>> ignored_;  ///< By repository.
};

struct InputFiles {
  std::vector<Input> files;   ///< Unique and sorted.
  std::vector<Input> others;  ///< Source files found that fail isWorthChecking().
  std::vector<LocatedMessage> notices;
};

/// Replaces each folder in `paths` with its files worth checking.
InputFiles expandPaths(std::span<const std::string> paths, const std::string& directory, const Texts& unsaved,
                       FolderSearch& search);

}  // namespace smemlint::project
