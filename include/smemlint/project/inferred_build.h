#pragma once

#include "smemlint/project/compiler_flags.h"
#include "smemlint/project/header_finder.h"

namespace smemlint::project {

/// How a file with no compile command is taken to be built. It has nothing that the user's own flags settle.
struct InferredBuild {
  std::string root;
  BuildSettings settings;
  FoundHeaders headers;
  Texts generated;  ///< The headers that are made from templates, under paths that do not exist.

  /// The flags to put after the user's.
  [[nodiscard]] CompilerFlags flags() const;
  /// The macros, the standard and the folders as flags, with paths from the root.
  [[nodiscard]] std::vector<std::string> summary() const;
};

/// Works out the builds of the files under one root.
class BuildInference {
 public:
  BuildInference(const std::string& root, std::vector<std::string> systemFolders, const Texts& unsaved,
                 IncludeScanner& scanner, FolderSearch& search);

  /// One build for each target that compiles the file differently; never none.
  std::vector<InferredBuild> buildsOf(const std::string& file, const CompilerFlags& given);

  [[nodiscard]] BuildFiles& buildFiles() { return buildFiles_; }

 private:
  /// The macros among `names` that the file or one of its headers mentions.
  std::set<std::string> mentioned(const std::set<std::string>& names, const std::string& file,
                                  const std::vector<std::string>& flags);

  std::string root_;
  bool torchNeedsCxx20_;
  const Texts& unsaved_;
  IncludeScanner& scanner_;
  BuildFiles buildFiles_;
  HeaderFinder headers_;
};

}  // namespace smemlint::project
