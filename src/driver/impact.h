#pragma once

#include "project_map.h"
#include "smemlint/project/function_names.h"

namespace smemlint::driver {

/// Conservatively decides which files a set of changes affects.
class ChangeImpact {
 public:
  ChangeImpact(const project::Changes& changes, ProjectMap& project);

  /// The changes to what the file includes or did include, and to the files that use its functions.
  std::set<std::string> changesReaching(const std::string& file);
  /// True if old findings cannot be told from new by reparsing old texts: the file's configuration, baseline
  /// or flags changed, or a symlink or generated header that it uses.
  bool needsFullCheck(const std::string& file);

 private:
  [[nodiscard]] bool anyChanged(const std::vector<std::string>& files) const;
  void addChangedUsers(const std::string& file, std::set<std::string>& reaching) const;
  bool changesSettingsOf(std::string_view file);
  bool changesBuildOf(const std::string& file);
  bool changesInferredBuildOf(const std::string& file);
  bool redirects(const std::string& file);

  const project::Changes& changes_;
  ProjectMap& project_;
  std::multimap<std::string_view, const std::string*> byName_;  ///< Changed paths by file name.
  std::set<std::string_view> redirectedNames_;            ///< Names of changed symlinks and generated files.
  std::set<std::string, std::less<>> targets_;            ///< The targets of changed symlinks.
  std::map<std::string, project::FunctionNames> usesIn_;  ///< By changed source.
  bool changesBuildScript_ = false;
  std::set<std::string> scripts_;                               ///< The changed build scripts.
  std::optional<ProjectMap> earlier_;                           ///< The project with their earlier texts.
  std::map<std::string, bool, std::less<>> changesSettingsIn_;  ///< By folder.
};

}  // namespace smemlint::driver
