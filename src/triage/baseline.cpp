#include "smemlint/triage/baseline.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <vector>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/staged_file.h"

namespace smemlint::triage {

// In the namespace of Identity, where LLVM looks for it.
static bool fromJSON(const llvm::json::Value& value, Identity& entry, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  return object && object.map("file", entry.file) && object.map("rule", entry.rule) &&
         object.map("code", entry.code);
}

namespace {

constexpr int kVersion = 1;

struct Document {
  int version = 0;
  std::vector<Identity> accepted;
};

bool fromJSON(const llvm::json::Value& value, Document& document, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  if (!object || !object.map("version", document.version)) return false;
  return document.version != kVersion || object.map("accepted", document.accepted);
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
  baseline.entries_.insert(document->accepted.begin(), document->accepted.end());
  return baseline;
}

void Baseline::save() const {
  llvm::json::Array accepted;
  for (const Identity& entry : entries_) {
    accepted.push_back(llvm::json::Object{{"file", entry.file}, {"rule", entry.rule}, {"code", entry.code}});
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", kVersion);
    json.attribute("accepted", std::move(accepted));
  });
  StagedFile(path_, text + '\n').commit();
}

void Baseline::cover(const std::vector<Finding>& findings, Sources& sources) {
  if (findings.empty()) return;
  Baseline unused = *this;
  for (const Finding& finding : findings) {
    if (!unused.take(finding, sources))
      entries_.insert(identify(finding.rule, finding.where, root_, sources));
  }
}

bool Baseline::take(const Finding& finding, Sources& sources) {
  return takeAt(finding, finding.where, sources);
}

bool Baseline::takeOrigin(const Finding& finding, Sources& sources) {
  const std::pair key(placeOf(finding.origin), std::string(familyOf(finding)));
  if (finding.origin.valid() && !takenOrigins_.contains(key) && takeAt(finding, finding.origin, sources))
    takenOrigins_.insert(key);
  return takenOrigins_.contains(key);
}

bool Baseline::takeAt(const Finding& finding, const Location& where, Sources& sources) {
  Identity identity = identify(finding.rule, where, root_, sources);
  if (!entries_.extract(identity).empty()) return true;
  // A run on fewer files may see only the milder form of a race.
  identity.rule = familyOf(finding);
  return !entries_.extract(identity).empty();
}

void Baseline::forget(const std::set<std::string>& files) {
  std::erase_if(entries_, [&](const Identity& entry) {
    const std::string file = canonicalPath(absolutePath(entry.file, root_));
    return files.contains(file) || !llvm::sys::fs::exists(file);
  });
}

}  // namespace smemlint::triage
