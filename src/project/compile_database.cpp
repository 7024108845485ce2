#include "smemlint/project/compile_database.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "smemlint/project/inputs.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::project {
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

/// The entry whose path is closest to the file: fewest folders up, then fewest down, then the same stem.
const CompileCommand& nearest(const std::map<std::string, std::vector<CompileCommand>>& commands,
                              const std::string& file) {
  const auto distance = [&](const auto& entry) {
    const std::string& other = entry.first;
    const auto [mine, theirs] = std::ranges::mismatch(file, other);
    return std::tuple(std::count(mine, file.end(), '/'), std::count(theirs, other.end(), '/'),
                      path::stem(other) != path::stem(file));
  };
  return std::ranges::min_element(commands, {}, distance)->second.front();
}

CompilerFlags flagsOf(const CompileCommand& command) {
  return translateFlags(command.arguments, command.directory);
}

/// A host command's flags without -std and -include, which may not suit nvcc.
CompilerFlags foldersAndMacrosOf(const CompileCommand& command) {
  const std::vector<std::string> all = flagsOf(command).flags;
  CompilerFlags lent;
  for (auto flag = all.begin(); flag != all.end(); ++flag) {
    if (*flag == "-include")
      ++flag;
    else if (!flag->starts_with("-std"))
      lent.flags.push_back(*flag);
  }
  return lent;
}

/// The folder of `files` that is another checkout of `root`, judged by relative paths; empty if none is.
std::string counterpartOf(const std::string& root, const std::vector<std::string>& files) {
  std::map<std::string, std::size_t> votes;
  for (const std::string& file : files) {
    for (std::size_t slash = file.find('/', 1); slash != std::string::npos;
         slash = file.find('/', slash + 1)) {
      if (!llvm::sys::fs::is_regular_file(root + file.substr(slash))) continue;
      ++votes[file.substr(0, slash)];
      break;
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return best != votes.end() ? best->first : "";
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
  database.path_ = inCanonicalFolder(path);
  for (Entry& entry : *entries) {
    if (entry.arguments.empty()) entry.arguments = splitCommand(entry.command);
    const std::string directory = absolutePath(entry.directory, path::parent_path(path));
    const std::string file = canonicalPath(absolutePath(entry.file, directory));
    auto& commands = compilesCuda(entry) ? database.commands_ : database.hostCommands_;
    commands[file].push_back({file, directory, std::move(entry.arguments)});
  }
  // Bear, a database generator, also records the host preprocessor that nvcc runs on the same file.
  const auto isOtherTool = [](const CompileCommand& command) {
    return cudaCompilerOf(command.arguments).empty();
  };
  for (auto& [file, commands] : database.commands_) {
    if (!std::ranges::all_of(commands, isOtherTool)) std::erase_if(commands, isOtherTool);
  }
  return database;
}

void CompileDatabase::moveTo(const std::string& root) {
  std::vector<std::string> files;
  llvm::append_range(files, llvm::make_first_range(commands_));
  llvm::append_range(files, llvm::make_first_range(hostCommands_));
  if (files.empty() || llvm::any_of(files, [&](const std::string& file) { return liesUnder(file, root); }))
    return;
  const std::string former = counterpartOf(root, files);
  // Keep the paths if `root` is a submodule of the database's project, not another checkout of it.
  const bool isSubmodule = llvm::sys::fs::exists(former + "/.gitmodules") && liesUnder(root, former);
  if (former.empty() || (isSubmodule && !liesUnder(path_, root))) {
    if (liesUnder(path_, root))
      warning_ = fmt::format("none of its entries lies in {}, so its flags may be another project's", root);
    return;
  }
  formerRoot_ = former;
  root_ = root;
  warning_ = fmt::format("it was written for {}; its paths are taken to mean {}", former, root);
  for (auto* all : {&commands_, &hostCommands_}) {
    for (auto& [file, commands] : std::exchange(*all, {})) {
      for (CompileCommand& command : commands) {
        command.file = moved(command.file);
        // Move the directory too, to find response files.
        if (llvm::sys::fs::exists(moved(command.directory))) command.directory = moved(command.directory);
      }
      (*all)[moved(file)] = std::move(commands);
    }
  }
}

std::string CompileDatabase::moved(const std::string& path) const {
  const std::string real = canonicalPath(path);
  return liesUnder(real, formerRoot_) && !liesUnder(real, root_) ? root_ + real.substr(formerRoot_.size())
                                                                 : path;
}

CompilerFlags CompileDatabase::moved(CompilerFlags flags) const {
  if (formerRoot_.empty()) return flags;
  for (std::string& flag : flags.flags) {
    if (flag.starts_with("-I"))
      flag = "-I" + moved(flag.substr(2));
    else if (flag.starts_with('/'))
      flag = moved(flag);
  }
  return flags;
}

const std::string& CompileDatabase::someFile() const {
  if (empty()) throw InputError("the compilation database has no entry");
  return (commands_.empty() ? hostCommands_ : commands_).begin()->first;
}

std::vector<CompilerFlags> CompileDatabase::flagsFor(const std::string& file) const {
  std::vector<CompilerFlags> builds;
  if (const auto own = commands_.find(file); own != commands_.end())
    std::ranges::transform(own->second, std::back_inserter(builds), flagsOf);
  else if (!commands_.empty())
    builds.push_back(flagsOf(nearest(commands_, file)));
  else if (!hostCommands_.empty())
    builds.push_back(foldersAndMacrosOf(nearest(hostCommands_, file)));
  for (CompilerFlags& build : builds) build = moved(std::move(build));
  return builds;
}

const CompileDatabase* DatabaseFinder::find(std::string_view file) {
  const CompileDatabase* hostOnly = nullptr;
  for (auto folder = path::parent_path(file); !folder.empty(); folder = path::parent_path(folder)) {
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
      const auto [entry, isNew] = byPath_.try_emplace(absolutePath(name, folder));
      std::optional<CompileDatabase>& database = entry->second;
      if (isNew && llvm::sys::fs::exists(entry->first)) {
        database = CompileDatabase::load(entry->first);
        database->moveTo(rootOf(entry->first, folder.str()));
      }
      if (database && !database->commands().empty()) return &*database;
      if (database && !database->empty() && hostOnly == nullptr) hostOnly = &*database;
    }
    // A database above the repository belongs to another project.
    if (llvm::sys::fs::exists(folder + "/.git")) break;
  }
  return hostOnly;
}

std::vector<const CompileDatabase*> DatabaseFinder::found() const {
  std::vector<const CompileDatabase*> databases;
  for (const auto& [path, database] : byPath_) {
    if (database) databases.push_back(&*database);
  }
  return databases;
}

}  // namespace smemlint::project
