#include "smemlint/fix/project.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::fix {

EditedProject::EditedProject(Results results, Reanalyze reanalyze, bool comparable, Texts unsaved)
    : results_(std::move(results)),
      reanalyze_(std::move(reanalyze)),
      comparable_(comparable),
      originals_(std::move(unsaved)) {
  for (const auto& [unit, result] : results_) {
    for (const auto& [file, digest] : result.digests) analysed_[file].insert(digest);
  }
}

bool EditedProject::isAsAnalysed(const std::string& file) {
  const std::uint64_t present = llvm::xxh3_64bits(original(file));
  return llvm::all_of(analysed_[file], [&](std::uint64_t digest) { return digest == present; });
}

const std::string& EditedProject::original(const std::string& file) {
  const auto [entry, isNew] = originals_.try_emplace(file);
  if (isNew) entry->second = currentText(file, {}).value_or("");
  return entry->second;
}

const std::string& EditedProject::text(const std::string& file) {
  const auto changed = edited_.find(file);
  return changed != edited_.end() ? changed->second : original(file);
}

bool EditedProject::reads(const std::string& unit, const std::string& file) const {
  return unit == file || llvm::is_contained(results_.at(unit).includedFiles, file);
}

Units EditedProject::unitsReading(std::span<const Edit> edits) const {
  Units units;
  for (const auto& [unit, result] : results_) {
    for (const Edit& edit : edits) {
      if (reads(unit, edit.range.file)) units.insert(unit);
    }
  }
  return units;
}

void EditedProject::allowParses(unsigned count) {
  allowedParses_ = count;
  parses_.clear();
}

EditedProject::Version EditedProject::versionOf(const std::string& unit, const Texts& texts) const {
  Version version{unit, {}};
  for (const auto& [file, text] : texts) {
    if (reads(unit, file)) version.second.emplace(file, text);
  }
  return version;
}

Texts EditedProject::textsAfter(std::span<const Edit> edits) {
  std::map<std::string, std::vector<Edit>> byFile;
  for (const Edit& edit : edits) byFile[edit.range.file].push_back(edit);
  Texts texts = edited_;
  for (const auto& [file, own] : byFile) texts[file] = applyEdits(text(file), own);
  return texts;
}

Results EditedProject::attempt(const Units& units, std::span<const Edit> edits) {
  const Texts texts = textsAfter(edits);
  Results results;
  Units unknown;
  for (const std::string& unit : units) {
    const Version version = versionOf(unit, texts);
    if (comparable_ && version.second.empty())
      results[unit] = results_.at(unit);
    else if (const auto known = known_.find(version); known != known_.end())
      results[unit] = known->second;
    else if (parses_[unit] < allowedParses_)
      unknown.insert(unit);
  }
  // A file with many kernels is slow to analyse, so each parse of it counts several times.
  for (const std::string& unit : unknown)
    parses_[unit] += std::min<std::size_t>(1 + results_.at(unit).kernels.size() / 16, 6);
  if (unknown.empty()) return results;
  for (auto& [unit, result] : reanalyze_(unknown, texts))
    results[unit] = known_[versionOf(unit, texts)] = std::move(result);
  return results;
}

void EditedProject::commit(std::span<const Edit> edits) {
  for (auto& [unit, result] : attempt(unitsReading(edits), edits)) results_[unit] = std::move(result);
  edited_ = textsAfter(edits);
}

}  // namespace smemlint::fix
