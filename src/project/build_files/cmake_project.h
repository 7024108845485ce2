#pragma once

#include <memory>
#include <set>

#include "cmake_syntax.h"

namespace smemlint::project::cmake {

/// What CMake's commands say of the targets, with every option at its default and CUDA turned on.
class Project {
 public:
  explicit Project(TextReader read) : read_(std::move(read)) {}

  /// Runs the folder's CMakeLists.txt, as if the nearest folder above had added it at its end.
  void addFolder(const std::string& folder);
  [[nodiscard]] bool hasFolder(const std::string& folder) const { return folders_.contains(folder); }

  /// The targets with CUDA sources that the last `addFolder` made or changed, and one with no sources for
  /// each folder that it read.
  [[nodiscard]] std::vector<BuildTarget> newTargets() const;
  /// The variables at the end of the nearest folder at or above `path`.
  [[nodiscard]] const Variables& variablesAt(llvm::StringRef path) const;
  /// The templates of `configure_file`, by the file that each makes.
  [[nodiscard]] const std::map<std::string, std::string>& templates() const { return templates_; }

 private:
  /// The state that a folder inherits.
  struct Scope {
    Variables variables;
    Words arguments;
  };

  struct Target {
    std::shared_ptr<const Scope> scope;  ///< Of the folder that declares it.
    Words sources;
    Words arguments;
    Words exported;  ///< The arguments of the targets that link to it.
    Words links;
    Variables properties;
    bool isOptional = false;
    bool isNew = false;
  };

  class Interpreter;

  [[nodiscard]] const Scope& scopeAt(llvm::StringRef path) const;
  [[nodiscard]] BuildTarget describe(const Target& target) const;

  TextReader read_;
  std::map<std::string, std::shared_ptr<Scope>, std::less<>> folders_;
  std::vector<std::shared_ptr<Scope>> newFolders_;
  std::map<std::string, Target> targets_;
  std::map<std::string, Words> sourceArguments_;  ///< By the source's path.
  std::map<std::string, Command> functions_;
  std::map<std::string, std::string> templates_;
};

}  // namespace smemlint::project::cmake
