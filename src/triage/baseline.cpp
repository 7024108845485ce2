#include "smemlint/triage/baseline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <vector>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/staged_file.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {

// Outside the anonymous namespace, for argument-dependent lookup.
static bool fromJSON(const llvm::json::Value& value, Baseline::Entry& entry, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  return object && object.map("file", entry.line.file) && object.map("rule", entry.line.rule) &&
         object.map("code", entry.line.code) && object.mapOptional("statement", entry.statement) &&
         object.mapOptional("races", entry.races) && object.mapOptional("kernel", entry.kernel);
}

namespace {

constexpr int kVersion = 1;

struct BaselineFile {
  int version = 0;
  std::vector<Baseline::Entry> accepted;
};

bool fromJSON(const llvm::json::Value& value, BaselineFile& document, llvm::json::Path where) {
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

/// The finding's kernel, or "" if the finding seems to be in a helper, which all callers share.
std::string kernelAround(const Finding& finding) {
  const bool inside =
      finding.where.file == finding.kernelWhere.file && finding.where.line >= finding.kernelWhere.line;
  return inside ? validUtf8(plainKernelName(finding.kernel)) : "";
}

std::vector<std::string> racesOf(const Finding& finding, StatementText& code) {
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
  auto document = llvm::json::parse<BaselineFile>(readTextFile(path), "baseline");
  if (!document) throw InputError("{} is not a baseline: {}", path, toString(document.takeError()));
  if (document->version != kVersion)
    throw InputError("{} has format version {}, and this smemlint reads version {}", path, document->version,
                     kVersion);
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

void Baseline::add(const Finding& finding, SourceTexts& sources, StatementText& code) {
  Entry entry{identify(finding.rule, finding.where, root_, sources), code.statementAt(finding.where)};
  if (!entry.statement.empty()) {
    entry.races = racesOf(finding, code);
    entry.kernel = kernelAround(finding);
  }
  entries_.insert(std::move(entry));
}

void Baseline::addSkip(const KernelResult& kernel, SourceTexts& sources) {
  entries_.insert({.line = identify(kSkipped, kernel.where, root_, sources),
                   .kernel = validUtf8(plainKernelName(kernel.name))});
}

std::string Baseline::fileOf(const Entry& entry) const {
  return canonicalPath(absolutePath(entry.line.file, root_));
}

bool Baseline::take(const Finding& finding, StatementText& code) {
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
  // Let a shared-race entry match a warp-race, which may be all that a run on fewer files sees.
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

bool Baseline::takeLine(const Finding& finding, SourceTexts& sources) {
  return takeLineAt(finding, finding.where, sources);
}

bool Baseline::takeOrigin(const Finding& finding, SourceTexts& sources) {
  const std::pair key(placeOf(finding.origin), std::string(familyOf(finding)));
  if (finding.origin.valid() && !takenOrigins_.contains(key) && takeLineAt(finding, finding.origin, sources))
    takenOrigins_.insert(key);
  return takenOrigins_.contains(key);
}

bool Baseline::takeLineAt(const Finding& finding, const Location& where, SourceTexts& sources) {
  const std::string line = withoutBlanks(identify(finding.rule, where, root_, sources).code);
  return takeIf(finding, where, [&](const Entry& entry) {
    return entry.statement.empty() && withoutBlanks(entry.line.code) == line;
  });
}

std::string relativeName(const std::string& file, const std::string& root) {
  return validUtf8(std::filesystem::path(file).lexically_relative(root).string());
}

FindingIdentity identify(const std::string& rule, const Location& where, const std::string& root,
                         SourceTexts& sources) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(withoutByteOrderMark(sources.line(where.file, where.line)), words);
  return {.file = relativeName(where.file, root), .rule = rule, .code = validUtf8(llvm::join(words, " "))};
}

}  // namespace smemlint::triage
