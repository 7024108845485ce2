#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "smemlint/fix/texts.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::fix {

/// By unit: a file that is parsed, with all that it includes.
using Results = std::map<std::string, FileResult>;
using Units = std::set<std::string>;

/// The analysed files, and the edits that have been made to them in memory.
class Project {
 public:
  /// Analyses units again, reading the given texts in place of the files.
  using Reanalyze = std::function<Results(const Units&, const Texts&)>;

  /// `comparable` says that `reanalyze` would give these very results for the unchanged files.
  Project(Results results, Reanalyze reanalyze, bool comparable, Texts unsaved = {});

  [[nodiscard]] const Results& results() const { return results_; }
  /// The files that have changed.
  [[nodiscard]] const Texts& edited() const { return edited_; }
  /// As it was first read.
  const std::string& original(const std::string& file);
  const std::string& text(const std::string& file);
  /// False if the file was saved between its analysis and that reading, so that edits would miss their
  /// places.
  bool isAsAnalysed(const std::string& file);
  /// Writes the edited files.
  void save() const { replaceFiles(originals_, edited_); }

  [[nodiscard]] Units unitsReading(std::span<const Edit> edits) const;

  /// Lets each unit be parsed this many more times.
  void allowParses(unsigned count);
  /// What these units would give after the edits. One that has used up its parses is left out.
  Results attempt(const Units& units, std::span<const Edit> edits);
  /// Makes edits whose attempt gave a result for every unit that reads them.
  void commit(std::span<const Edit> edits);

 private:
  /// A unit, and the changed files that it reads.
  using Version = std::pair<std::string, Texts>;

  [[nodiscard]] bool reads(const std::string& unit, const std::string& file) const;
  [[nodiscard]] Version versionOf(const std::string& unit, const Texts& texts) const;
  Texts textsAfter(std::span<const Edit> edits);

  Results results_;
  Reanalyze reanalyze_;
  bool comparable_;
  std::map<std::string, std::set<std::uint64_t>> analysed_;  ///< The digests that each file had at first.
  Texts originals_;
  Texts edited_;
  std::map<Version, FileResult> known_;
  std::map<std::string, unsigned> parses_;
  unsigned allowedParses_ = 0;
};

}  // namespace smemlint::fix
