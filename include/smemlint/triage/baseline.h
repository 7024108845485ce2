#pragma once

#include <compare>
#include <functional>
#include <set>

#include "smemlint/model/result.h"
#include "smemlint/triage/code_text.h"
#include "smemlint/triage/merge.h"

namespace smemlint::triage {

/// A key for a finding that survives moving or reindenting its line.
struct FindingIdentity {
  std::string file;  ///< Relative, so equal in every checkout.
  std::string rule;
  std::string code;  ///< The line, with each run of blanks as one space.

  auto operator<=>(const FindingIdentity&) const = default;
};

std::string relativeName(const std::string& file, const std::string& root);
FindingIdentity identify(const std::string& rule, const Location& where, const std::string& root,
                         SourceTexts& sources);

/// Accepted findings and skipped kernels. Paths are relative to the baseline's folder.
class Baseline {
 public:
  /// The rule of an entry that accepts a skipped kernel.
  static constexpr const char* kSkipped = "skipped";

  struct Entry {
    FindingIdentity line;
    /// The members below are empty in a "line-only" entry, which matches by the line's text alone.
    std::string statement;
    std::vector<std::string> races;  ///< Each race as "ACCESS then ACCESS" in source text; sorted.
    std::string kernel;              ///< The enclosing kernel, without template arguments.

    auto operator<=>(const Entry&) const = default;
  };

  /// Makes an empty baseline; `path` is absolute.
  explicit Baseline(const std::string& path);

  /// load() and save() throw an InputError.
  static Baseline load(const std::string& path);
  void save() const;

  void add(const Finding& finding, SourceTexts& sources, StatementText& code);
  void addSkip(const KernelResult& kernel, SourceTexts& sources);
  void forget(const std::function<bool(const Entry&)>& isDue) { std::erase_if(entries_, isDue); }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::multiset<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::string fileOf(const Entry& entry) const;

  // Each take function consumes one matching entry, so a second copy of an accepted bug is new.
  /// Matches by statement. Fails if the finding has gained a race.
  bool take(const Finding& finding, StatementText& code);
  /// Matches an entry that records only the text of the finding's line.
  bool takeLine(const Finding& finding, SourceTexts& sources);
  /// Like takeLine(), for the line inside a library function where the finding arose. One entry covers all
  /// calls.
  bool takeOrigin(const Finding& finding, SourceTexts& sources);
  /// Matches a skipped kernel; covers all its instantiations.
  bool takeSkip(const KernelResult& kernel);

 private:
  bool takeLineAt(const Finding& finding, const Location& where, SourceTexts& sources);
  bool takeIf(const Finding& finding, const Location& where, const std::function<bool(const Entry&)>& fits);

  std::string path_;
  std::string root_;
  std::multiset<Entry> entries_;
  std::set<std::pair<Place, std::string>> takenOrigins_;
  std::set<Place> takenSkips_;
};

}  // namespace smemlint::triage
