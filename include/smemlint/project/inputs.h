#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "smemlint/model/finding.h"
#include "smemlint/support/sources.h"

namespace smemlint::project {

struct Input {
  std::string file;     ///< Absolute. A link keeps its name, since its includes start at its own folder.
  std::string failure;  ///< Why it cannot be analysed.
  bool named = false;   ///< Else a search has found it.
};

/// By its name: `.cu`, or `.cu.cc` and `.cu.cpp` as Bazel projects have it.
bool isCudaSource(std::string_view file);
/// A CUDA source or a `.cuh`.
bool isCudaFile(std::string_view file);
bool isHeader(std::string_view file);
bool isPython(std::string_view file);

/// By its name, whether kernels could stand in it.
bool isAnySource(std::string_view file);
/// Whether its text seems to declare a kernel.
bool mentionsKernel(const std::string& file);
/// Whether a search takes the file: a CUDA file but for a reproducer, a header with a kernel, or Python with
/// a kernel and shared memory.
bool isWorthChecking(const std::string& file);

Input fileInput(const std::string& file, const Texts& unsaved);

/// Searches folders, leaving out hidden names, links to folders, Python environments and what Git ignores.
class FolderSearch {
 public:
  struct Query {
    std::function<bool(const std::string& file)> wants = isWorthChecking;
    bool entersRepositories = true;
    bool obeysGit = true;
  };

  /// `folder` is canonical. The only failures are of folders that cannot be read.
  std::vector<Input> find(const std::string& folder, const Query& query);
  /// Whether no folder between `root` and the file is one that a search leaves out by its name or kind.
  static bool couldFind(const std::string& file, const std::string& root);

 private:
  void search(const std::string& folder, const std::string& repository, const Query& query,
              std::vector<Input>& found);
  bool isIgnored(const std::string& path, const std::string& repository);

  std::map<std::string, std::set<std::string>> ignored_;  ///< By repository.
};

struct InputFiles {
  std::vector<Input> files;   ///< Each once, in order of name.
  std::vector<Input> others;  ///< The sources in the folders that do not seem worth checking.
  std::vector<Remark> notices;
};

/// The files that the paths name, and those worth checking in the folders that they name.
InputFiles expandPaths(std::span<const std::string> paths, const std::string& directory, const Texts& unsaved,
                       FolderSearch& search);

}  // namespace smemlint::project
