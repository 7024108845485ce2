#pragma once

#include "project_map.h"
#include "smemlint/project/function_names.h"

namespace smemlint::driver {

/// Finds the sources of a repository that may launch a kernel or call a launcher of another. It reads them
/// only when it is first asked.
class FunctionUsers {
 public:
  explicit FunctionUsers(std::shared_ptr<ProjectMap> project) : project_(std::move(project)) {}

  /// Sets the request's other sources, for the functions that `first` wants.
  void addTo(AnalysisRequest& request, const FileResult& first);

 private:
  struct Source {
    std::string file;
    std::string text;
    std::optional<project::FunctionNames> names;
  };

  /// The sources that use a name, nearest first.
  struct Users {
    std::vector<std::string> files;
    bool takeAddress = false;
  };

  std::vector<Source>& sourcesUnder(const std::string& root);
  Users usersOf(const std::string& name, bool isKernel, const std::string& file,
                const std::set<std::string>& own);

  std::shared_ptr<ProjectMap> project_;
  std::map<std::string, std::vector<Source>> sources_;  ///< By root.
};

}  // namespace smemlint::driver
