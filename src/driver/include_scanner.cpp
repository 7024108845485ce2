#include "smemlint/driver/include_scanner.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/files.h"
#include "smemlint/support/sources.h"

namespace smemlint::driver {
namespace {

llvm::StringRef includedName(llvm::StringRef line) {
  for (const char* token : {"#", "include"}) {
    line = line.ltrim();
    if (!line.consume_front(token)) return {};
  }
  line = line.ltrim();
  if (!line.consume_front("\"") && !line.consume_front("<")) return {};
  return line.substr(0, line.find_first_of("\">"));
}

}  // namespace

std::set<std::string> IncludeScanner::reachableFrom(const std::string& file,
                                                    std::span<const std::string> directories) {
  std::set<std::string> reached;
  std::vector<std::string> pending{file};
  while (!pending.empty()) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    for (const std::string& name : namesIncludedBy(includer)) {
      std::string path = lookUp(name, llvm::sys::path::parent_path(includer));
      for (const std::string& directory : directories) {
        if (path.empty()) path = lookUp(name, directory);
      }
      if (!path.empty() && reached.insert(path).second) pending.push_back(path);
    }
  }
  return reached;
}

const std::string& IncludeScanner::lookUp(std::string_view name, std::string_view directory) {
  const auto [entry, isNew] = found_.try_emplace(absolutePath(name, directory));
  if (isNew && llvm::sys::fs::is_regular_file(entry->first)) entry->second = canonicalPath(entry->first);
  return entry->second;
}

const std::vector<std::string>& IncludeScanner::namesIncludedBy(const std::string& file) {
  const auto [entry, isNew] = names_.try_emplace(file);
  if (!isNew) return entry->second;
  if (const auto buffer = llvm::MemoryBuffer::getFile(file)) {
    for (const std::string& line : splitLines(withoutByteOrderMark((*buffer)->getBuffer()))) {
      if (const llvm::StringRef name = includedName(line); !name.empty()) entry->second.push_back(name.str());
    }
  }
  return entry->second;
}

}  // namespace smemlint::driver
