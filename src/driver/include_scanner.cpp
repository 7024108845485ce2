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

std::string resolve(const std::string& name, const std::string& includer,
                    std::span<const std::string> directories) {
  std::string path = absolutePath(name, llvm::sys::path::parent_path(includer));
  for (const std::string& directory : directories) {
    if (llvm::sys::fs::is_regular_file(path)) break;
    path = absolutePath(name, directory);
  }
  return llvm::sys::fs::is_regular_file(path) ? canonicalPath(path) : "";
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
      const std::string path = resolve(name, includer, directories);
      if (!path.empty() && reached.insert(path).second) pending.push_back(path);
    }
  }
  return reached;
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
