#include "smemlint/project/header_finder.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <deque>

#include "smemlint/support/files.h"
#include "smemlint/support/platforms.h"
#include "smemlint/support/torch_headers.h"

namespace smemlint::project {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::StringRef;

}  // namespace

HeaderFinder::HeaderFinder(std::string root, std::vector<std::string> systemFolders, IncludeScanner& scanner,
                           FolderSearch& search, BuildFiles& buildFiles)
    : root_(std::move(root)),
      systemFolders_(std::move(systemFolders)),
      scanner_(scanner),
      search_(search),
      buildFiles_(buildFiles) {}

FoundHeaders HeaderFinder::find(const std::string& source, std::span<const std::string> flags,
                                const std::vector<std::string>& preferred) {
  std::vector<std::string> key(flags.begin(), flags.end());
  llvm::append_range(key, preferred);
  Context& context = contexts_.try_emplace(key, searchPathOf(flags, root_), preferred).first->second;

  FoundHeaders found;
  std::set<std::string> folders;
  std::set<std::string> seen;
  std::deque<std::string> pending{source};
  const auto take = [&](Resolution header, const std::string& includer) {
    found.usesInstalledTorch |= header.isInstalled && isTorchHeader(header.name);
    if (header.isInstalled) return;
    // What the build generates wins over a guess.
    if (header.file.empty() || header.isTemplate ||
        (!header.folder.empty() && !llvm::is_contained(preferred, header.folder))) {
      if (std::string named = buildFiles_.templateOf(header.name, source); !named.empty())
        header = {.name = header.name, .file = std::move(named), .isTemplate = true};
    }
    if (header.file.empty()) return;
    if (seen.insert(header.file).second) pending.push_back(header.file);
    if (header.isTemplate) found.templates.try_emplace(header.name, header.file);
    if (!header.folder.empty()) {
      // One search path serves all includers, so a name can have only one meaning.
      const std::string& folder = found.folderOf.try_emplace(header.name, header.folder).first->second;
      if (folder != header.folder)
        header.rival = std::exchange(header.file, absolutePath(header.name, folder));
      folders.insert(folder);
    }
    if (!header.rival.empty())
      found.ties.push_back(
          {{.file = includer},
           fmt::format("'{}' is taken to be {}, though {} is as near; -I can choose", header.name,
                       displayPath(header.file, root_), displayPath(header.rival, root_))});
  };
  for (const std::string& name : context.given.names) take(resolve({name}, source, context), source);
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const std::string& includer = pending[next];
    const auto [entry, isNew] = context.byIncluder.try_emplace(includer);
    if (isNew) {
      for (const IncludeScanner::Include& include : scanner_.includesIn(includer))
        entry->second.push_back(resolve(include, includer, context));
    }
    for (const Resolution& header : entry->second) take(header, includer);
  }

  for (const std::string& folder : folders) {
    const auto [known, isNew] = hides_.try_emplace(folder);
    if (isNew) known->second = hidesSystemHeader(folder);
    // A folder that the build names comes before the system's there too.
    found.folders.push_back({folder, known->second && !llvm::is_contained(preferred, folder)});
  }
  std::ranges::stable_sort(found.folders, {}, [&](const FoundHeaders::Folder& folder) {
    return std::pair(llvm::find(preferred, folder.path) - preferred.begin(),
                     distanceBetween(source, folder.path + '/'));
  });
  return found;
}

HeaderFinder::Resolution HeaderFinder::resolve(const IncludeScanner::Include& include,
                                               const std::string& includer, const Context& context) {
  const std::string& name = include.name;
  const auto fileIn = [&](std::string_view folder) { return scanner_.fileIn(folder, name); };
  if (const std::string beside = include.isAngled ? "" : fileIn(path::parent_path(includer)); !beside.empty())
    return {name, beside};
  for (const std::string& folder : context.given.folders) {
    if (const std::string file = fileIn(folder); !file.empty()) return {name, file};
  }
  for (const std::string& folder : context.preferred) {
    if (const std::string file = fileIn(folder); !file.empty() && liesUnder(file, root_))
      return {name, file, folder};
  }
  if (typeInSystem(name) == fs::file_type::regular_file ||
      llvm::any_of(context.given.libraries,
                   [&](const std::string& folder) { return !fileIn(folder).empty(); }))
    return {.name = name, .isInstalled = true};
  if (name.starts_with('/')) return {name};
  StringRef ending = name;
  ending.consume_front("./");
  const bool climbs = ending.consume_front("../");
  if (ending.contains("../") || (climbs && !ending.contains('/'))) return {name};
  Resolution header = nearest(ending.str(), includer);
  // For "../a/b.h", the folder `a` itself serves as the one to climb from.
  if (!header.file.empty())
    header.folder = StringRef(header.file).drop_back((climbs ? ending.split('/').second : ending).size() + 1);
  if (climbs) return header.name = name, header;
  // A link such as `include/name -> ../src` gives headers a path that the search has not walked.
  const StringRef top = ending.split('/').first;
  for (const std::string& link : filesByName().lookup(top)) {
    if (!header.file.empty()) break;
    header.file = fileIn(path::parent_path(link));
    if (!header.file.empty()) header.folder = path::parent_path(link);
  }
  // The build may put a generated header into any folder.
  for (const char* suffix : {".in", ".cmake", ".cmake.in", ".cmakein"}) {
    Resolution generated = nearest(path::filename(name).str() + suffix, includer);
    generated.isTemplate = true;
    if (!generated.file.empty() &&
        (header.file.empty() || (!ending.contains('/') && distanceBetween(includer, generated.file) <
                                                              distanceBetween(includer, header.file))))
      header = std::move(generated);
  }
  header.name = name;
  return header;
}

HeaderFinder::Resolution HeaderFinder::nearest(const std::string& ending, const std::string& includer) {
  const auto namesakes = filesByName().find(path::filename(ending));
  if (namesakes == filesByName().end()) return {};
  std::vector<std::string> files;
  llvm::copy_if(namesakes->second, std::back_inserter(files), [&](const std::string& file) {
    // A header that includes its own name wraps another one.
    if (!couldName(ending, StringRef(file).drop_front(root_.size())) || file == includer ||
        !fs::is_regular_file(file))
      return false;
    return llvm::none_of(llvm::split(wayTo(includer, StringRef(file).drop_back(ending.size())), '/'),
                         namesOtherPlatform);
  });
  if (files.empty()) return {};
  std::ranges::stable_sort(files, {},
                           [&](const std::string& file) { return distanceBetween(includer, file); });
  Resolution header{.file = files.front()};
  for (const std::string& file : llvm::drop_begin(files)) {
    if (distanceBetween(includer, file) != distanceBetween(includer, header.file) || !header.rival.empty())
      break;
    if (currentText(file, {}) != currentText(header.file, {})) header.rival = file;
  }
  return header;
}

bool HeaderFinder::hidesSystemHeader(const std::string& folder, const std::string& below) {
  std::error_code error;
  for (fs::directory_iterator entry(folder + '/' + below, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = below + path::filename(entry->path()).str();
    const fs::file_type type = typeInSystem(name);
    if (type == fs::file_type::directory_file
            ? hidesSystemHeader(folder, name + '/')
            : type == fs::file_type::regular_file && fs::is_regular_file(entry->path()))
      return true;
  }
  return false;
}

fs::file_type HeaderFinder::typeInSystem(const std::string& name) {
  const auto [entry, isNew] = typesInSystem_.try_emplace(name, fs::file_type::file_not_found);
  for (const std::string& folder : systemFolders_) {
    if (!isNew || entry->second != fs::file_type::file_not_found) break;
    if (fs::file_status status; !fs::status(folder + '/' + name, status)) entry->second = status.type();
  }
  return entry->second;
}

const llvm::StringMap<std::vector<std::string>>& HeaderFinder::filesByName() {
  if (filesByName_) return *filesByName_;
  filesByName_.emplace();
  for (Input& input : search_.find(root_, {.wants = [](const std::string&) { return true; }})) {
    if (input.failure.empty()) (*filesByName_)[path::filename(input.file)].push_back(std::move(input.file));
  }
  return *filesByName_;
}

}  // namespace smemlint::project
