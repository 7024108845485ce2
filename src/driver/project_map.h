#pragma once

#include "smemlint/driver/plan.h"
#include "smemlint/project/compile_database.h"
#include "smemlint/project/include_scanner.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {

using project::CompileDatabase;
using project::CompilerFlags;
using project::Input;

/// How the files of a project are built, and which include which.
class ProjectMap {
 public:
  explicit ProjectMap(PlanOptions options);
  ProjectMap(const ProjectMap&) = delete;
  ProjectMap& operator=(const ProjectMap&) = delete;

  [[nodiscard]] const PlanOptions& options() const { return options_; }
  /// The repository of the working directory, or else that directory.
  [[nodiscard]] const std::string& root() const { return root_; }
  /// The database given with -p, or null.
  [[nodiscard]] const CompileDatabase* givenDatabase() const { return given_ ? &*given_ : nullptr; }
  const CompileDatabase* databaseFor(const std::string& file);
  [[nodiscard]] std::vector<const CompileDatabase*> databases() const;
  [[nodiscard]] std::vector<std::string> scannedFiles() const { return scanner_.files(); }
  [[nodiscard]] const std::set<std::string>& responseFiles() const { return responseFiles_; }
  std::set<std::string> buildFilesRead();
  project::FolderSearch& search() { return search_; }
  [[nodiscard]] std::string resolve(const std::string& path) const {
    return canonicalPath(absolutePath(path, options_.directory));
  }

  bool isInDatabase(const std::string& file);
  /// A header, or a source that the build does not compile by itself.
  bool isOnlyIncluded(const std::string& file);
  const Job& jobFor(const std::string& file);
  std::vector<std::string> responseFilesOf(const std::string& file);
  /// The file's includes, over all its builds.
  const project::Includes& includesOf(const std::string& file);
  /// The outermost files that seem to include `file`. `orAnything` adds those with an `#include MACRO`.
  std::set<std::string> includersOf(const std::string& file, bool orAnything);

 private:
  Job makeJob(const std::string& file);
  Job inferredJob(const std::string& file, const FileSettings& settings, const CompilerFlags& given);
  project::BuildInference& inferenceFor(const std::string& file, const std::string& cudaPath);
  std::vector<CompilerFlags> flagsOfBuild(const std::string& file);
  const project::IncluderIndex& indexOf(const CompileDatabase& database);
  const project::IncluderIndex& indexOf(const std::string& root);
  /// Drops the include-only files that another of `files` includes.
  std::set<std::string> outermost(const std::set<std::string>& files);
  [[nodiscard]] AnalysisRequest requestFor(const std::string& file, const FileSettings& settings,
                                           const CompilerFlags& flags) const;

  const PlanOptions options_;
  std::string root_;
  std::optional<CompileDatabase> given_;
  project::DatabaseFinder finder_;
  project::FolderSearch search_;
  project::IncludeScanner scanner_;
  /// By the root and the toolkit.
  std::map<std::pair<std::string, std::string>, std::optional<project::BuildInference>> inferences_;
  std::map<std::string, Job> jobs_;
  std::set<std::string> responseFiles_;
  std::map<std::string, project::Includes> includes_;
  std::map<std::string, project::IncluderIndex> indexes_;  ///< By the path of a database or a folder.
};

}  // namespace smemlint::driver
