#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "smemlint/model/result.h"
#include "smemlint/triage/code_text.h"
#include "smemlint/triage/identity.h"
#include "smemlint/triage/merge.h"

namespace smemlint::triage {

/// The findings and skipped kernels that a project has accepted for now. Its paths are relative to the
/// baseline's own folder.
class Baseline {
 public:
  /// The rule of an entry that accepts a skipped kernel.
  static constexpr const char* kSkipped = "skipped";

  struct Entry {
    Identity line;
    /// The rest is empty in an entry that knows only its line.
    std::string statement;
    std::vector<std::string> races;  ///< Each as its two accesses; sorted.
    std::string kernel;              ///< If the finding lies in one; without template arguments.

    auto operator<=>(const Entry&) const = default;
  };

  /// An empty baseline that belongs at an absolute path.
  explicit Baseline(const std::string& path);

  /// Throw an InputError that names the cause.
  static Baseline load(const std::string& path);
  void save() const;

  void add(const Finding& finding, Sources& sources, CodeText& code);
  void addSkip(const KernelResult& kernel, Sources& sources);
  void forget(const std::function<bool(const Entry&)>& isDue) { std::erase_if(entries_, isDue); }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::multiset<Entry>& entries() const { return entries_; }
  /// Canonical.
  [[nodiscard]] std::string fileOf(const Entry& entry) const;

  // Each of these uses up one entry, if one fits. So a second copy of an accepted bug is new.
  /// It does not fit a finding that has come to stand for one more race.
  bool take(const Finding& finding, CodeText& code);
  /// An entry that knows only its line stands for all that is found at one place of it.
  bool takeLine(const Finding& finding, Sources& sources);
  /// Such an entry for the line in a library that a finding comes from. It stands for all calls of that line.
  bool takeOrigin(const Finding& finding, Sources& sources);
  /// An entry for a skipped kernel stands for all its instantiations, whatever the reason.
  bool takeSkip(const KernelResult& kernel);

 private:
  bool takeLineAt(const Finding& finding, const Location& where, Sources& sources);
  bool takeIf(const Finding& finding, const Location& where, const std::function<bool(const Entry&)>& fits);

  std::string path_;
  std::string root_;
  std::multiset<Entry> entries_;
  std::set<std::pair<Place, std::string>> takenOrigins_;
  std::set<Place> takenSkips_;
};

}  // namespace smemlint::triage
