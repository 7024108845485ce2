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

bool Includes::lacks(std::string_view file) const {
  return llvm::any_of(unfound, [&](StringRef name) {
    while (name.consume_front("../") || name.consume_front("./")) continue;
    return file.ends_with('/' + name.str());
  });
}

Includes IncludeScanner::scan(const std::string& file, std::span<const std::string> flags) {
  std::vector<std::string> directories = valuesOf("-iquote", flags);
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I")) directories.push_back(flag.substr(2));
  }
  Includes includes;
  std::vector<std::string> pending{file};
  const auto follow = [&](const Directive& directive, const std::string& includer) {
    std::string path = lookUp(directive.name, llvm::sys::path::parent_path(includer));
    for (const std::string& directory : directories) {
      if (path.empty()) path = lookUp(directive.name, directory);
    }
    if (path.empty() && directive.quoted) includes.unfound.insert(directive.name);
    if (!path.empty() && includes.files.insert(path).second) pending.push_back(path);
  };
  for (const std::string& forced : valuesOf("-include", flags)) follow({forced, true}, file);
  while (!pending.empty()) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    for (const Directive& directive : directivesOf(includer)) follow(directive, includer);
  }
  return includes;
}

const std::string& IncludeScanner::lookUp(std::string_view name, std::string_view directory) {
  const auto [entry, isNew] = found_.try_emplace(absolutePath(name, directory));
  if (isNew && (llvm::sys::fs::is_regular_file(entry->first) || unsaved_.contains(entry->first)))
    entry->second = canonicalPath(entry->first);
  return entry->second;
}

const std::vector<IncludeScanner::Directive>& IncludeScanner::directivesOf(const std::string& file) {
  const auto [entry, isNew] = directives_.try_emplace(file);
  if (!isNew) return entry->second;
  for (const std::string& line : splitLines(withoutByteOrderMark(currentText(file, unsaved_).value_or("")))) {
    StringRef operand = operandOfInclude(line);
    const bool quoted = operand.consume_front("\"");
    if (quoted || operand.consume_front("<"))
      entry->second.push_back({operand.substr(0, operand.find_first_of("\">")).str(), quoted});
  }
  return entry->second;
}

}  // namespace smemlint::driver
