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
    std::string added;               ///< The fields that the user has added, as a JSON object; empty if none.

    auto operator<=>(const Entry&) const = default;
  };

  /// Makes an empty baseline; `path` is absolute.
  explicit Baseline(const std::string& path);

  /// load() and save() throw an InputError.
  static Baseline load(const std::string& path);
  void save() const;

  /// A finding keeps the user's fields of its forgotten entry. With `onlyAgain`, it needs such an entry.
  void add(const Finding& finding, SourceTexts& sources, StatementText& code, bool onlyAgain = false);
  void addSkip(const KernelResult& kernel, SourceTexts& sources);
  void forget(const std::function<bool(const Entry&)>& isDue);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::multiset<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::string fileOf(const Entry& entry) const;

  // Each take function consumes one matching entry, so a second copy of an accepted bug is new.
  /// Matches by statement. Fails if the finding has gained a race.
  bool take(const Finding& finding, StatementText& code);
  /// Matches an entry that records only the text of the finding's line.
  bool takeLine(const Finding& finding, SourceTexts& sources);
  /// Matches the line or statement where the finding arose, inside a library or a wrapper. One entry covers
  /// all calls.
  bool takeOrigin(const Finding& finding, SourceTexts& sources, StatementText& code);
  /// Matches a skipped kernel; covers all its instantiations.
  bool takeSkip(const KernelResult& kernel);

 private:
  /// Finds the forgotten entry that `entry` succeeds, and copies the user's fields from it.
  bool inherit(Entry& entry, const FindingIdentity& origin);
  bool takeLineAt(const Finding& finding, const Location& where, SourceTexts& sources);
  bool takeIf(const Finding& finding, const Location& where, const std::function<bool(const Entry&)>& fits);

  std::string path_;
  std::string root_;
  std::string added_;  ///< The user's fields of the whole file.
  std::multiset<Entry> entries_;
  std::vector<Entry> forgotten_;
  std::set<std::pair<Place, std::string>> takenOrigins_;
  std::set<Place> takenSkips_;
};

}  // namespace smemlint::triage
