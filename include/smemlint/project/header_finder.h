#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>

#include "smemlint/project/build_files.h"
#include "smemlint/project/include_scanner.h"
#include "smemlint/project/inputs.h"

namespace smemlint::project {

/// Where the headers of one source are, for those that its flags do not lead to.
struct FoundHeaders {
  struct Folder {
    std::string path;
    bool hidesSystemHeader = false;  ///< If true, it must be searched after the system's folders.
  };

  std::vector<Folder> folders;                   ///< In the order to search them.
  std::map<std::string, std::string> folderOf;   ///< By the header's name as written.
  std::map<std::string, std::string> templates;  ///< Of the headers that the build generates, likewise.
  std::vector<LocatedMessage> ties;
  bool usesInstalledTorch = false;
};

/// Looks up each `#include` that would fail among the files of a repository, by the ending of their paths.
class HeaderFinder {
 public:
  HeaderFinder(std::string root, std::vector<std::string> systemFolders, IncludeScanner& scanner,
               FolderSearch& search, BuildFiles& buildFiles);

  /// `flags` are those that the user gave. A folder in `preferred` wins over a nearer one.
  FoundHeaders find(const std::string& source, std::span<const std::string> flags,
                    const std::vector<std::string>& preferred);

 private:
  /// The meaning of one `#include`.
  struct Resolution {
    std::string name;
    std::string file;    ///< The header or its template. Empty for a header of a library, or a missing one.
    std::string folder;  ///< The folder to add; empty if none is needed.
    std::string rival;   ///< Another file that is just as near.
    bool isTemplate = false;
    bool isInstalled = false;
  };

  struct Context {
    SearchPath given;
    std::vector<std::string> preferred;
    std::map<std::string, std::vector<Resolution>> byIncluder;
  };

  Resolution resolve(const IncludeScanner::Include& include, const std::string& includer,
                     const Context& context);
  /// The nearest of the repository's files with this ending, if any.
  Resolution nearest(const std::string& ending, const std::string& includer);
  [[nodiscard]] bool hidesSystemHeader(const std::string& folder, const std::string& below = {});
  llvm::sys::fs::file_type typeInSystem(const std::string& name);
  const llvm::StringMap<std::vector<std::string>>& filesByName();

  std::string root_;
  std::vector<std::string> systemFolders_;
  IncludeScanner& scanner_;
  FolderSearch& search_;
  BuildFiles& buildFiles_;
  std::optional<llvm::StringMap<std::vector<std::string>>> filesByName_;
  std::map<std::string, llvm::sys::fs::file_type> typesInSystem_;
  std::map<std::string, bool> hides_;
  std::map<std::vector<std::string>, Context> contexts_;  ///< By the flags and the preferred folders.
};

}  // namespace smemlint::project
