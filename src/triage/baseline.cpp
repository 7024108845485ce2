#include "smemlint/triage/baseline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <vector>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/staged_file.h"
#include "smemlint/support/text.h"

namespace smemlint::triage {

/// The fields of an object that are not among `own`, as text.
static std::string fieldsBesides(const llvm::json::Value& value, std::initializer_list<llvm::StringRef> own) {
  llvm::json::Object rest = *value.getAsObject();
  for (const llvm::StringRef key : own) rest.erase(key);
  return rest.empty() ? "" : llvm::formatv("{0}", llvm::json::Value(std::move(rest))).str();
}

static llvm::json::Object objectIn(const std::string& fields) {
  const llvm::json::Value value = llvm::cantFail(llvm::json::parse(fields.empty() ? "{}" : fields));
  return *value.getAsObject();
}

// Outside the anonymous namespace, for argument-dependent lookup.
static bool fromJSON(const llvm::json::Value& value, Baseline::Entry& entry, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  if (!object) return false;
  entry.added = fieldsBesides(value, {"file", "rule", "code", "statement", "races", "kernel"});
  return object.map("file", entry.line.file) && object.map("rule", entry.line.rule) &&
         object.map("code", entry.line.code) && object.mapOptional("statement", entry.statement) &&
         object.mapOptional("races", entry.races) && object.mapOptional("kernel", entry.kernel);
}

namespace {

constexpr int kVersion = 1;

struct BaselineFile {
  int version = 0;
  std::vector<Baseline::Entry> accepted;
  std::string added;
};

bool fromJSON(const llvm::json::Value& value, BaselineFile& document, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  if (!object || !object.map("version", document.version)) return false;
  document.added = fieldsBesides(value, {"version", "accepted"});
  return document.version != kVersion || object.map("accepted", document.accepted);
}

llvm::json::Object toObject(const Baseline::Entry& entry) {
  llvm::json::Object object{{"file", entry.line.file}, {"rule", entry.line.rule}, {"code", entry.line.code}};
  if (!entry.statement.empty()) object["statement"] = entry.statement;
  if (!entry.races.empty()) object["races"] = entry.races;
  if (!entry.kernel.empty()) object["kernel"] = entry.kernel;
  for (auto& [key, value] : objectIn(entry.added)) object[key.str()] = std::move(value);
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
  baseline.added_ = document->added;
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
    const llvm::json::Object added = objectIn(added_);
    for (const auto* field : sortedElements(added)) json.attribute(field->first, field->second);
    json.attribute("accepted", std::move(accepted));
  });
  StagedFile(path_, text + '\n').commit();
}

void Baseline::forget(const std::function<bool(const Entry&)>& isDue) {
  std::erase_if(entries_, [&](const Entry& entry) {
    if (!isDue(entry)) return false;
    forgotten_.push_back(entry);
    return true;
  });
}

bool Baseline::inherit(Entry& entry, const FindingIdentity& origin) {
  const auto isAt = [](const Entry& old, const FindingIdentity& line) {
    return old.line.file == line.file && familyOf({.rule = old.line.rule}) == familyOf({.rule = line.rule}) &&
           withoutBlanks(old.line.code) == withoutBlanks(line.code);
  };
  const auto isInKernel = [&](const Entry& old) { return old.kernel.empty() || old.kernel == entry.kernel; };
  const auto isUnchanged = [&](const Entry& old) { return old.line == entry.line && isInKernel(old); };
  const auto isEarlierForm = [&](const Entry& old) {
    const bool isReformatted = !old.statement.empty() && old.statement == entry.statement &&
                               old.line.file == entry.line.file && old.line.rule == entry.line.rule;
    return isAt(old, origin) || ((isAt(old, entry.line) || isReformatted) && isInKernel(old));
  };
  auto old = llvm::find_if(forgotten_, isUnchanged);
  if (old == forgotten_.end()) old = llvm::find_if(forgotten_, isEarlierForm);
  if (old == forgotten_.end()) return false;
  entry.added = std::move(old->added);
  forgotten_.erase(old);
  return true;
}

void Baseline::add(const Finding& finding, SourceTexts& sources, StatementText& code, bool onlyAgain) {
  Entry entry{identify(finding.rule, finding.where, root_, sources), code.statementAt(finding.where)};
  if (!entry.statement.empty()) {
    entry.races = racesOf(finding, code);
    entry.kernel = kernelAround(finding);
  }
  const FindingIdentity origin =
      finding.origin.valid() ? identify(finding.rule, finding.origin, root_, sources) : FindingIdentity();
  if (inherit(entry, origin) || !onlyAgain) entries_.insert(std::move(entry));
}

void Baseline::addSkip(const KernelResult& kernel, SourceTexts& sources) {
  Entry entry{.line = identify(kSkipped, kernel.where, root_, sources),
              .kernel = validUtf8(plainKernelName(kernel.name))};
  inherit(entry, {});
  entries_.insert(std::move(entry));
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

bool Baseline::takeOrigin(const Finding& finding, SourceTexts& sources, StatementText& code) {
  if (!finding.origin.valid()) return false;
  const std::pair key(placeOf(finding.origin), std::string(familyOf(finding)));
  const auto isOfOrigin = [&](const Entry& entry) {
    return !entry.statement.empty() && entry.statement == code.statementAt(finding.origin);
  };
  if (!takenOrigins_.contains(key) &&
      (takeLineAt(finding, finding.origin, sources) || takeIf(finding, finding.origin, isOfOrigin)))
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
