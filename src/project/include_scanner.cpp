#include "smemlint/project/include_scanner.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/files.h"

namespace smemlint::project {
namespace {

namespace path = llvm::sys::path;
using llvm::StringRef;

std::string withoutSplices(StringRef text) {
  std::string joined;
  while (!text.empty()) {
    const std::size_t backslash = std::min(text.find('\\'), text.size());
    joined += text.take_front(backslash);
    text = text.drop_front(backslash);
    if (!text.consume_front("\\\n") && !text.consume_front("\\\r\n") && text.consume_front("\\"))
      joined += '\\';
  }
  return joined;
}

/// Skips blanks and block comments.
StringRef afterBlanks(StringRef text) {
  for (text = text.ltrim(" \t"); text.consume_front("/*");) text = text.split("*/").second.ltrim(" \t");
  return text;
}

/// Whether the text ends in the `#` that opens a directive.
bool endsInHash(StringRef text) {
  for (text = text.rtrim(" \t"); text.ends_with("*/") && text.contains("/*");)
    text = text.rsplit("/*").first.rtrim(" \t");
  if (!text.consume_back("#") && !text.consume_back("%:")) return false;
  text = text.rtrim(" \t\f\v");
  return text.empty() || text.ends_with("\n") || text.ends_with("\r") || text.ends_with("*/");
}

/// The text after each #include, #import, #embed and `__has_include(`.
std::vector<StringRef> operandsIn(StringRef text) {
  std::vector<StringRef> operands;
  for (const StringRef word : {"include", "import", "embed"}) {
    for (std::size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1)) {
      StringRef rest = text.drop_front(at + word.size());
      rest.consume_front("_next");
      if (!rest.empty() && (llvm::isAlnum(rest.front()) || rest.front() == '_')) continue;
      rest = afterBlanks(rest);
      if (text.take_front(at).ends_with("__has_") ? rest.consume_front("(") : endsInHash(text.take_front(at)))
        operands.push_back(afterBlanks(rest));
    }
  }
  return operands;
}

/// Empty unless the text starts with "NAME" or <NAME>.
std::string headerName(StringRef text) {
  if (!text.consume_front("\"") && !text.consume_front("<")) return {};
  return text.substr(0, text.find_first_of("\">\r\n")).str();
}

}  // namespace

SearchPath searchPathOf(std::span<const std::string> flags, const std::string& root) {
  SearchPath search;
  StringRef option;
  for (const std::string& flag : flags) {
    if (option == "-iquote" ||
        ((option == "-isystem" || option == "-idirafter") && liesUnder(canonicalPath(flag), root)))
      search.folders.push_back(flag);
    else if (option == "-isystem")
      search.libraries.push_back(flag);
    else if (option == "-include" || option == "-imacros")
      search.names.push_back(flag);
    else if (flag.starts_with("-I"))
      search.folders.push_back(flag.substr(2));
    else if (const std::string name = headerName(StringRef(flag).split('=').second); !name.empty())
      search.names.push_back(name);
    option = flag;
  }
  return search;
}

void IncludeScanner::scan(const std::string& file, std::span<const std::string> flags,
                          const std::string& root, Includes& includes) {
  const SearchPath search = searchPathOf(flags, root);
  std::map<std::string, DirectIncludes>& edgesOf = edges_[search.folders];
  std::set<const Header*> visited;
  std::vector<const std::string*> pending{&file};
  const auto follow = [&](std::span<const Include> written, const DirectIncludes& edges) {
    for (const Include& include : written) includes.names.insert(include.name);
    includes.unfound.insert(edges.unfound.begin(), edges.unfound.end());
    for (const Header* header : edges.found) {
      if (!visited.insert(header).second) continue;
      includes.files.insert(header->canonical);
      pending.push_back(&header->path);
    }
  };
  const std::vector<Include>& forced =
      *includesOfFlags_.emplace(search.names.begin(), search.names.end()).first;
  follow(forced, resolve(forced, file, search.folders));
  while (!pending.empty()) {
    const std::string& includer = *pending.back();
    pending.pop_back();
    const Directives& directives = directivesOf(includer);
    const auto [edges, isNew] = edgesOf.try_emplace(includer);
    if (isNew) edges->second = resolve(directives.includes, includer, search.folders);
    follow(directives.includes, edges->second);
    includes.hasMacroInclude |= directives.hasMacroInclude && liesUnder(includer, root);
  }
}

std::vector<std::string> IncludeScanner::files() const {
  std::vector<std::string> files;
  llvm::append_range(files, llvm::make_first_range(directives_));
  return files;
}

IncludeScanner::DirectIncludes IncludeScanner::resolve(std::span<const Include> includes,
                                                       const std::string& includer,
                                                       const std::vector<std::string>& folders) {
  DirectIncludes edges;
  for (const auto& [name, isAngled] : includes) {
    const std::size_t before = edges.found.size();
    const auto tryIn = [&](std::string_view folder) {
      if (const Header* header = lookUp(name, folder)) edges.found.push_back(header);
    };
    tryIn(path::parent_path(includer));
    llvm::for_each(folders, tryIn);
    if (edges.found.size() == before) edges.unfound.emplace_back(name);
  }
  return edges;
}

std::string IncludeScanner::fileIn(std::string_view folder, std::string_view name) {
  const Header* header = lookUp(name, folder);
  return header != nullptr ? header->path : "";
}

const IncludeScanner::Header* IncludeScanner::lookUp(std::string_view name, std::string_view folder) {
  const auto [entry, isNew] = found_.try_emplace(absolutePath(name, folder));
  if (isNew && (llvm::sys::fs::is_regular_file(entry->first) || unsaved_.contains(entry->first)))
    entry->second = {inCanonicalFolder(entry->first), canonicalPath(entry->first)};
  return entry->second.path.empty() ? nullptr : &entry->second;
}

const IncludeScanner::Directives& IncludeScanner::directivesOf(const std::string& file) {
  const auto [entry, isNew] = directives_.try_emplace(file);
  Directives& directives = entry->second;
  if (!isNew) return directives;
  const std::string text =
      withoutSplices(withoutByteOrderMark(currentText(canonicalPath(file), unsaved_).value_or("")));
  for (const StringRef operand : operandsIn(text)) {
    if (std::string name = headerName(operand); !name.empty())
      directives.includes.push_back({std::move(name), operand.starts_with("<")});
    else
      directives.hasMacroInclude |=
          !operand.empty() && (llvm::isAlpha(operand.front()) || operand.front() == '_');
  }
  return directives;
}

void IncluderIndex::add(const std::string& file, const Includes& includes) {
  const auto [entry, isNew] = files_.insert(file);
  if (!isNew) return;
  if (includes.hasMacroInclude) open_.insert(file);
  for (const std::string_view header : includes.files) byFile_[header].push_back(&*entry);
  for (const std::string_view name : includes.unfound)
    byUnfoundName_[path::filename(name)][name].push_back(&*entry);
}

std::set<std::string> IncluderIndex::includersOf(const std::string& header) const {
  std::set<std::string> includers;
  const auto addAll = [&](const std::vector<const std::string*>& files) {
    for (const std::string* file : files) includers.insert(*file);
  };
  if (const auto known = byFile_.find(header); known != byFile_.end()) addAll(known->second);
  if (const auto alike = byUnfoundName_.find(path::filename(header)); alike != byUnfoundName_.end()) {
    for (const auto& [name, files] : alike->second) {
      if (couldName(name, header)) addAll(files);
    }
  }
  includers.erase(header);
  return includers;
}

}  // namespace smemlint::project
