#pragma once

#include <map>
#include <optional>

#include "smemlint/driver/compile_database.h"
#include "smemlint/driver/include_scanner.h"
#include "smemlint/driver/inputs.h"
#include "smemlint/driver/plan.h"

namespace smemlint::driver {

/// How the files of a project are built, and which include which.
class ProjectMap {
 public:
  explicit ProjectMap(const PlanOptions& options);

  /// Null unless the user has named one.
  [[nodiscard]] const CompileDatabase* givenDatabase() const { return given_ ? &*given_ : nullptr; }
  FolderSearch& search() { return search_; }

  /// A header, or a source that the build does not compile by itself.
  bool isOnlyIncluded(const std::string& file);
  Job jobFor(const std::string& file);
  /// In any of its builds.
  const Includes& includesOf(const std::string& file);
  /// The outermost files of its database and of its project that seem to include a file.
  std::set<std::string> includersOf(const std::string& file);
  /// Leaves out those that are only ever included, and by one of the others.
  std::set<std::string> outermost(const std::set<std::string>& files);

 private:
  const CompileDatabase* databaseFor(const std::string& file);
  const std::vector<std::string>& sourcesUnder(const std::string& root);
  [[nodiscard]] analysis::Request requestFor(const std::string& file, const FileSettings& settings,
                                             const CompilerFlags& flags) const;

  const PlanOptions& options_;
  std::optional<CompileDatabase> given_;
  DatabaseFinder finder_;
  FolderSearch search_;
  IncludeScanner scanner_;
  std::map<std::string, Includes> includes_;
  std::map<std::string, std::vector<std::string>> sources_;
};

}  // namespace smemlint::driver
