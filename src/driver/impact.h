#pragma once

#include "project_map.h"
#include "smemlint/project/git.h"

namespace smemlint::driver {

/// Which files a set of changes can reach. In doubt, it can. Each answer costs as much as the file's
/// includes, however many changes there are.
class Impact {
 public:
  Impact(const project::Changes& changes, ProjectMap& project);

  /// The changes to what the file includes, or did include.
  std::set<std::string> changesReaching(const std::string& file);
  /// Whether an earlier text cannot stand for what has happened to the file: its configuration, baseline or
  /// flags have changed, or a link or a generated header on its way.
  bool upsets(const std::string& file);

 private:
  [[nodiscard]] bool anyChanged(const std::vector<std::string>& files) const;
  bool changesSettingsOf(std::string_view file);
  bool changesBuildOf(const std::string& file);
  bool redirects(const std::string& file);

  const project::Changes& changes_;
  ProjectMap& project_;
  std::multimap<std::string_view, const std::string*> byName_;  ///< By the last part of the path.
  std::set<std::string_view> redirectedNames_;  ///< The last parts of links, and of what templates generate.
  std::set<std::string, std::less<>> targets_;  ///< Where those links lead now.
  bool changesBuildScript_ = false;
  std::map<std::string, bool, std::less<>> changesSettingsIn_;  ///< By folder.
};

}  // namespace smemlint::driver
