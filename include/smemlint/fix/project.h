#pragma once

#include <functional>
#include <set>

#include "smemlint/fix/texts.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::fix {

/// Results by translation unit.
using Results = std::map<std::string, FileResult>;
using Units = std::set<std::string>;

/// The analysed files, and the edits that have been made to them in memory.
class EditedProject {
 public:
  /// Analyses units again, reading the given texts in place of the files.
  using Reanalyze = std::function<Results(const Units&, const Texts&)>;

  /// `comparable` is true if `reanalyze` would reproduce `results`, so unedited files need no second
  /// analysis.
  EditedProject(Results results, Reanalyze reanalyze, bool comparable, Texts unsaved = {});

  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] const Texts& edited() const { return edited_; }
  /// A file's text before any edit.
  const std::string& original(const std::string& file);
  const std::string& text(const std::string& file);
  /// False if the file changed on disk after its analysis, so that edits would be misplaced.
  bool isAsAnalysed(const std::string& file);
  void save() const { replaceFiles(originals_, edited_); }

  [[nodiscard]] Units unitsReading(std::span<const Edit> edits) const;

  void allowParses(unsigned count);
  /// Analyses translation units as if `edits` were applied. Omits those past the `allowParses` limit.
  Results attempt(const Units& units, std::span<const Edit> edits);
  /// Applies edits. `attempt` must have given a result for every unit that they affect.
  void commit(std::span<const Edit> edits);

 private:
  /// A cache key: a translation unit's path, and the texts of the edited files that it reads.
  using Version = std::pair<std::string, Texts>;

  [[nodiscard]] bool reads(const std::string& unit, const std::string& file) const;
  [[nodiscard]] Version versionOf(const std::string& unit, const Texts& texts) const;
  Texts textsAfter(std::span<const Edit> edits);

  Results results_;
  Reanalyze reanalyze_;
  bool comparable_;
  std::map<std::string, std::set<std::uint64_t>> analysed_;  ///< Each file's digests when first analysed.
  Texts originals_;
  Texts edited_;
  std::map<Version, FileResult> known_;
  std::map<std::string, unsigned> parses_;
  unsigned allowedParses_ = 0;
};

}  // namespace smemlint::fix
