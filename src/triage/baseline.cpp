#include "smemlint/triage/baseline.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <array>
#include <vector>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/staged_file.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {

// In the namespace of Entry, where LLVM looks for it.
static bool fromJSON(const llvm::json::Value& value, Baseline::Entry& entry, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  return object && object.map("file", entry.line.file) && object.map("rule", entry.line.rule) &&
         object.map("code", entry.line.code) && object.mapOptional("statement", entry.statement) &&
         object.mapOptional("races", entry.races) && object.mapOptional("kernel", entry.kernel);
}

namespace {

constexpr int kVersion = 1;

struct Document {
  int version = 0;
  std::vector<Baseline::Entry> accepted;
};

bool fromJSON(const llvm::json::Value& value, Document& document, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  if (!object || !object.map("version", document.version)) return false;
  return document.version != kVersion || object.map("accepted", document.accepted);
}

llvm::json::Object toObject(const Baseline::Entry& entry) {
  llvm::json::Object object{{"file", entry.line.file}, {"rule", entry.line.rule}, {"code", entry.line.code}};
  if (!entry.statement.empty()) object["statement"] = entry.statement;
  if (!entry.races.empty()) object["races"] = entry.races;
  if (!entry.kernel.empty()) object["kernel"] = entry.kernel;
  return object;
}

/// A helper's bug is the same for every caller. Most helpers stand before their callers.
std::string kernelAround(const Finding& finding) {
  const bool inside =
      finding.where.file == finding.kernelWhere.file && finding.where.line >= finding.kernelWhere.line;
  return inside ? validUtf8(plainKernelName(finding.kernel)) : "";
}

std::vector<std::string> racesOf(const Finding& finding, CodeText& code) {
  std::map<std::pair<Place, Place>, std::string> distinct;
  for (const auto& [earlier, later] : finding.races)
    distinct.try_emplace({placeOf(earlier), placeOf(later)}, code.of(earlier) + " then " + code.of(later));
  std::vector<std::string> races;
  llvm::append_range(races, llvm::make_second_range(distinct));
  llvm::sort(races);
  return races;
}

}  // namespace

Baseline::Baseline(const std::string& path)
    : path_(canonicalPath(path)), root_(canonicalPath(llvm::sys::path::parent_path(path))) {}

Baseline Baseline::load(const std::string& path) {
  auto document = llvm::json::parse<Document>(readTextFile(path), "baseline");
  if (!document) throw InputError("{} is not a baseline: {}", path, toString(document.takeError()));
  if (document->version != kVersion) {
    throw InputError("{} has format version {}, and this smemlint reads version {}", path, document->version,
                     kVersion);
  }
  Baseline baseline(path);
  for (Entry& entry : document->accepted) llvm::sort(entry.races);
  baseline.entries_.insert(document->accepted.begin(), document->accepted.end());
  return baseline;
}

void Baseline::save() const {
  llvm::json::Array accepted;
  for (const Entry& entry : entries_) accepted.push_back(toObject(entry));
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", kVersion);
    json.attribute("accepted", std::move(accepted));
  });
  StagedFile(path_, text + '\n').commit();
}

void Baseline::add(const Finding& finding, Sources& sources, CodeText& code) {
  Entry entry{identify(finding.rule, finding.where, root_, sources), code.statementAt(finding.where)};
  if (!entry.statement.empty()) {
    entry.races = racesOf(finding, code);
    entry.kernel = kernelAround(finding);
  }
  entries_.insert(std::move(entry));
}

void Baseline::addSkip(const KernelResult& kernel, Sources& sources) {
  entries_.insert({.line = identify(kSkipped, kernel.where, root_, sources),
                   .kernel = validUtf8(plainKernelName(kernel.name))});
}

std::string Baseline::fileOf(const Entry& entry) const {
  return canonicalPath(absolutePath(entry.line.file, root_));
}

bool Baseline::take(const Finding& finding, CodeText& code) {
  const std::string statement = code.statementAt(finding.where);
  const std::vector<std::string> races = racesOf(finding, code);
  return takeIf(finding, finding.where, [&](const Entry& entry) {
    return !statement.empty() && entry.statement == statement &&
           (entry.kernel.empty() || entry.kernel == validUtf8(plainKernelName(finding.kernel))) &&
           std::ranges::includes(entry.races, races);
  });
}

bool Baseline::takeSkip(const KernelResult& kernel) {
  const Place place = placeOf(kernel.where);
  const auto namesIt = [&](const Entry& entry) {
    return entry.kernel == validUtf8(plainKernelName(kernel.name));
  };
  if (!takenSkips_.contains(place) && takeIf({.rule = kSkipped}, kernel.where, namesIt))
    takenSkips_.insert(place);
  return takenSkips_.contains(place);
}

bool Baseline::takeIf(const Finding& finding, const Location& where,
                      const std::function<bool(const Entry&)>& fits) {
  const std::string file = relativeName(where.file, root_);
  // A run on fewer files may see only the milder form of a race.
  for (const std::string& rule : {finding.rule, std::string(familyOf(finding))}) {
    for (auto entry = entries_.lower_bound({{file, rule}});
         entry != entries_.end() && entry->line.file == file && entry->line.rule == rule; ++entry) {
      if (!fits(*entry)) continue;
      entries_.erase(entry);
      return true;
    }
  }
  return false;
}

}  // namespace smemlint::triage
