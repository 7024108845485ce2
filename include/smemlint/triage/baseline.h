#pragma once

#include <set>
#include <string>
#include <vector>

#include "smemlint/triage/causes.h"
#include "smemlint/triage/identity.h"

namespace smemlint::triage {

/// The findings that a project has accepted for now. Its paths are relative to the baseline's own folder.
class Baseline {
 public:
  /// An empty baseline that belongs at an absolute path.
  explicit Baseline(const std::string& path);

  /// Throw an InputError that names the cause.
  static Baseline load(const std::string& path);
  void save() const;

  /// Adds what it lacks to accept all these findings in one run.
  void cover(const std::vector<Finding>& findings, Sources& sources);

  /// Uses up one entry for the finding, if there is one. So a second copy of an accepted bug is new.
  bool take(const Finding& finding, Sources& sources);

  /// Likewise for the line in a library that a finding comes from. One entry stands for all calls of that
  /// line.
  bool takeOrigin(const Finding& finding, Sources& sources);

  /// Drops the entries of these files, and of files that no longer exist.
  void forget(const std::set<std::string>& files);

 private:
  bool takeAt(const Finding& finding, const Location& where, Sources& sources);

  std::string path_;
  std::string root_;
  std::multiset<Identity> entries_;
  std::set<std::pair<Place, std::string>> takenOrigins_;
};

}  // namespace smemlint::triage
