#include "smemlint/driver/include_scanner.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

using llvm::StringRef;

/// What follows `#include`; empty on any other line.
StringRef operandOfInclude(StringRef line) {
  for (const char* token : {"#", "include"}) {
    line = line.ltrim();
    if (!line.consume_front(token)) return {};
  }
  return line.ltrim();
}

/// The values of a flag that takes them as the next argument.
std::vector<std::string> valuesOf(StringRef option, std::span<const std::string> flags) {
  std::vector<std::string> values;
  for (std::size_t index = 1; index < flags.size(); ++index) {
    if (flags[index - 1] == option) values.push_back(flags[index]);
  }
  return values;
}

}  // namespace

bool Includes::mayHold(std::string_view file) const {
  return files.contains(std::string(file)) ||
         llvm::any_of(unfound, [&](const std::string& name) { return couldName(name, file); });
}

Includes IncludeScanner::scan(const std::string& file, std::span<const std::string> flags) {
  std::vector<std::string> directories = valuesOf("-iquote", flags);
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I")) directories.push_back(flag.substr(2));
  }
  Includes includes;
  std::vector<std::string> pending{file};
  const auto follow = [&](const std::string& name, const std::string& includer) {
    std::string path = lookUp(name, llvm::sys::path::parent_path(includer));
    for (const std::string& directory : directories) {
      if (path.empty()) path = lookUp(name, directory);
    }
    if (path.empty()) includes.unfound.insert(name);
    if (!path.empty() && includes.files.insert(path).second) pending.push_back(path);
  };
  for (const std::string& forced : valuesOf("-include", flags)) follow(forced, file);
  while (!pending.empty()) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    for (const std::string& name : namesIncludedBy(includer)) follow(name, includer);
  }
  return includes;
}

const std::string& IncludeScanner::lookUp(std::string_view name, std::string_view directory) {
  const auto [entry, isNew] = found_.try_emplace(absolutePath(name, directory));
  if (isNew && (llvm::sys::fs::is_regular_file(entry->first) || unsaved_.contains(entry->first)))
    entry->second = canonicalPath(entry->first);
  return entry->second;
}

const std::vector<std::string>& IncludeScanner::namesIncludedBy(const std::string& file) {
  const auto [entry, isNew] = names_.try_emplace(file);
  if (!isNew) return entry->second;
  for (const std::string& line : splitLines(withoutByteOrderMark(currentText(file, unsaved_).value_or("")))) {
    StringRef operand = operandOfInclude(line);
    if (operand.consume_front("\"") || operand.consume_front("<"))
      entry->second.push_back(operand.substr(0, operand.find_first_of("\">")).str());
  }
  return entry->second;
}

}  // namespace smemlint::driver
