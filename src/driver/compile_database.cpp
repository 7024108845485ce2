#include "smemlint/driver/compile_database.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "smemlint/driver/compiler_flags.h"
#include "smemlint/driver/inputs.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

namespace path = llvm::sys::path;

struct Entry {
  std::string file;
  std::string directory;
  std::string command;
  std::vector<std::string> arguments;
};

bool fromJSON(const llvm::json::Value& value, Entry& entry, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  if (!object || !object.map("file", entry.file) || !object.map("directory", entry.directory)) return false;
  return value.getAsObject()->get("arguments") != nullptr ? object.map("arguments", entry.arguments)
                                                          : object.map("command", entry.command);
}

bool compilesCuda(const Entry& entry) {
  if (isCudaSource(entry.file)) return true;
  std::string_view previous;
  for (const std::string& argument : entry.arguments) {
    if ((previous == "-x" || previous == "--x") && (argument == "cu" || argument == "cuda")) return true;
    if (argument == "-x=cu" || argument == "--x=cu" || argument == "-xcuda") return true;
    previous = argument;
  }
  return false;
}

std::size_t sharedFolders(std::string_view a, std::string_view b) {
  return std::count(a.begin(), std::ranges::mismatch(a, b).in1, '/');
}

}  // namespace

CompileDatabase CompileDatabase::load(std::string path) {
  if (llvm::sys::fs::is_directory(path)) path = absolutePath("compile_commands.json", path);
  return parse(readTextFile(path), path);
}

CompileDatabase CompileDatabase::parse(std::string_view json, const std::string& path) {
  auto entries = llvm::json::parse<std::vector<Entry>>(json, "entries");
  if (!entries) throw InputError("{} is not a compilation database: {}", path, toString(entries.takeError()));

  CompileDatabase database;
  for (Entry& entry : *entries) {
    if (entry.arguments.empty()) entry.arguments = splitCommand(entry.command);
    if (!compilesCuda(entry)) continue;
    const std::string directory = absolutePath(entry.directory, path::parent_path(path));
    const std::string file = canonicalPath(absolutePath(entry.file, directory));
    database.commands_[file].push_back({file, directory, std::move(entry.arguments)});
  }
  // Bear also records the host preprocessor that nvcc runs on the same file.
  const auto isOtherTool = [](const CompileCommand& command) {
    return cudaCompilerOf(command.arguments).empty();
  };
  for (auto& [file, commands] : database.commands_) {
    if (!std::ranges::all_of(commands, isOtherTool)) std::erase_if(commands, isOtherTool);
  }
  return database;
}

std::span<const CompileCommand> CompileDatabase::commandsFor(const std::string& file) const {
  if (const auto own = commands_.find(file); own != commands_.end()) return own->second;
  const auto nearest = std::ranges::max_element(
      commands_, {}, [&](const auto& entry) { return sharedFolders(entry.first, file); });
  return nearest == commands_.end() ? std::span<const CompileCommand>() : std::span(nearest->second).first(1);
}

const CompileDatabase* DatabaseFinder::find(std::string_view file) {
  for (auto folder = path::parent_path(file); !folder.empty(); folder = path::parent_path(folder)) {
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
      const auto [entry, isNew] = byPath_.try_emplace(absolutePath(name, folder));
      std::optional<CompileDatabase>& database = entry->second;
      if (isNew && llvm::sys::fs::exists(entry->first)) database = CompileDatabase::load(entry->first);
      if (database && !database->commands().empty()) return &*database;
    }
    // A database above the repository belongs to another project.
    if (llvm::sys::fs::exists(folder + "/.git")) break;
  }
  return nullptr;
}

}  // namespace smemlint::driver
