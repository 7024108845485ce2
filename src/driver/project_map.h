#pragma once

#include <map>
#include <optional>

#include "smemlint/driver/plan.h"
#include "smemlint/project/compile_database.h"
#include "smemlint/project/include_scanner.h"
#include "smemlint/project/inputs.h"

namespace smemlint::driver {

/// How the files of a project are built, and which include which.
class ProjectMap {
 public:
  explicit ProjectMap(PlanOptions options);
  ProjectMap(const ProjectMap&) = delete;
  ProjectMap& operator=(const ProjectMap&) = delete;

  [[nodiscard]] const PlanOptions& options() const { return options_; }
  /// The repository of the working directory, or else that directory.
  [[nodiscard]] const std::string& root() const { return root_; }
  /// Null unless the user has named one.
  [[nodiscard]] const project::CompileDatabase* givenDatabase() const { return given_ ? &*given_ : nullptr; }
  const project::CompileDatabase* databaseFor(const std::string& file);
  /// Those that have been read so far.
  [[nodiscard]] std::vector<const project::CompileDatabase*> databases() const;
  [[nodiscard]] std::vector<std::string> scannedFiles() const { return scanner_.files(); }
  [[nodiscard]] const std::set<std::string>& responseFiles() const { return responseFiles_; }
  project::FolderSearch& search() { return search_; }

  bool isInDatabase(const std::string& file);
  /// A header, or a source that the build does not compile by itself.
  bool isOnlyIncluded(const std::string& file);
  Job jobFor(const std::string& file);
  /// The files from which its flags have been read.
  std::vector<std::string> responseFilesOf(const std::string& file);
  /// In any of its builds.
  const project::Includes& includesOf(const std::string& file);
  /// The outermost files of its database and of its project that seem to include a file. `orAnything` adds
  /// those in which a macro names a header.
  std::set<std::string> includersOf(const std::string& file, bool orAnything);

 private:
  /// Throws an InputError for a response file that cannot be read.
  std::vector<project::CompilerFlags> flagsOfBuild(const std::string& file);
  const project::IncluderIndex& indexOf(const project::CompileDatabase& database);
  const project::IncluderIndex& indexOf(const std::string& root);
  /// Leaves out those that are only ever included, and by one of the others.
  std::set<std::string> outermost(const std::set<std::string>& files);
  [[nodiscard]] Request requestFor(const std::string& file, const FileSettings& settings,
                                   const project::CompilerFlags& flags) const;

  const PlanOptions options_;
  std::string root_;
  std::optional<project::CompileDatabase> given_;
  project::DatabaseFinder finder_;
  project::FolderSearch search_;
  project::IncludeScanner scanner_;
  std::set<std::string> responseFiles_;
  std::map<std::string, project::Includes> includes_;
  std::map<std::string, project::IncluderIndex> indexes_;  ///< By the path of a database or a folder.
};

}  // namespace smemlint::driver
