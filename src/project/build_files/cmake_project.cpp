#include "cmake_project.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include "cmake_values.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/files.h"

namespace smemlint::project::cmake {
namespace {

namespace path = llvm::sys::path;
using llvm::ArrayRef;
using llvm::StringRef;

/// Limits on one folder's own commands and on nested calls, since scripts can recurse.
constexpr unsigned kMaxCommands = 20'000;
constexpr unsigned kMaxDepth = 48;

std::string joined(ArrayRef<std::string> items) { return llvm::join(items, ";"); }

std::string valueOr(const Variables& variables, StringRef name, const std::string& otherwise = {}) {
  const auto found = variables.find(name);
  return found != variables.end() ? found->second : otherwise;
}

/// The words of a list of flags, whose items may be whole command lines.
Words flagsIn(const std::string& list) {
  Words flags;
  for (const std::string& item : itemsOf(list)) {
    StringRef text = item;
    text.consume_front("SHELL:");
    llvm::append_range(flags, text.contains(' ') ? splitCommand(text) : Words{text.str()});
  }
  return flags;
}

bool declaresTarget(StringRef command) {
  command.consume_front("cuda_");
  return llvm::is_contained({"add_library", "add_executable", "pybind11_add_module", "nanobind_add_module",
                             "python_add_library", "python3_add_library"},
                            command);
}

bool declaresTargetIn(const std::vector<Command>& commands) {
  return llvm::any_of(
      commands, [](const Command& each) { return declaresTarget(each.name) || declaresTargetIn(each.body); });
}

}  // namespace

/// Runs the commands of one folder.
class Project::Interpreter {
 public:
  Interpreter(Project& project, const std::string& folder, const Scope& outer, unsigned depth)
      : project_(project), folder_(folder), scope_(std::make_shared<Scope>(outer)), depth_(depth) {}

  void runFolder() {
    project_.folders_[folder_] = project_.newFolders_.emplace_back(scope_);
    variables()["CMAKE_CURRENT_SOURCE_DIR"] = folder_;
    variables().try_emplace("CMAKE_SOURCE_DIR", folder_);
    runFile(folder_ + "/CMakeLists.txt");
  }

  /// What the commands have set with PARENT_SCOPE.
  Variables forParent;

 private:
  using Arguments = ArrayRef<std::string>;

  Variables& variables() { return scope_->variables; }

  [[nodiscard]] std::string absolute(const std::string& file) const {
    llvm::SmallString<256> result(file.starts_with(kUnknown) ? file : absolutePath(file, folder_));
    path::remove_dots(result, /*remove_dot_dot=*/true);
    return result.str().str();
  }

  void runFile(const std::string& file) {
    const std::string outer = std::exchange(variables()["CMAKE_CURRENT_LIST_DIR"], path::parent_path(file));
    run(parse(project_.read_(file)));
    variables()["CMAKE_CURRENT_LIST_DIR"] = outer;
  }

  void run(const std::vector<Command>& commands) {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    bool isDecided = false;  // An earlier branch of the current `if` is taken, or may be.
    for (const Command& command : commands) {
      if (++commands_ > kMaxCommands || depth_ > kMaxDepth) return;
      const std::vector<Argument> arguments = expand(command.arguments, variables());
      if (command.name == "if") isDecided = false;
      if (llvm::is_contained({"if", "elseif", "else"}, command.name)) {
        const std::optional<bool> truth = isDecided                ? false
                                          : command.name == "else" ? true
                                                                   : evaluate(arguments, variables());
        isDecided |= truth.value_or(true);
        truth == true ? run(command.body) : runOptional(command.body);
      } else if (!arguments.empty() || project_.functions_.contains(command.name)) {
        execute(command, llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Argument::text))));
      }
    }
  }

  /// Runs a branch that the default build does not take, only to learn of the targets in it.
  void runOptional(const std::vector<Command>& commands) {
    if (!declaresTargetIn(commands)) return;
    const llvm::SaveAndRestore scope(scope_, std::make_shared<Scope>(*scope_));
    const llvm::SaveAndRestore branch(optionalBranch_, commands_);
    run(commands);
  }

  void execute(const Command& command, Arguments arguments) {
    StringRef name = command.name;
    if (const auto function = project_.functions_.find(command.name); function != project_.functions_.end())
      return call(Command(function->second), arguments);
    const std::string& first = arguments.front();
    const Arguments rest = arguments.drop_front();
    if (name == "function" || name == "macro") {
      project_.functions_[StringRef(first).lower()] = command;
    } else if (name == "foreach") {
      loop(command, first, rest);
    } else if (name == "include") {
      include(first);
    } else if (name == "add_subdirectory") {
      addSubdirectory(absolute(first));
    } else if (name == "configure_file" && !rest.empty()) {
      project_.templates_[absolute(rest.front())] = absolute(first);
    } else if (declaresTarget(name)) {
      declare(first, rest);
    } else if (name.consume_front("target_")) {
      addToTarget(target(first), name, rest);
    } else if (name.starts_with("set_")) {
      setProperties(name, arguments);
    } else if (name == "remove_definitions") {
      std::erase_if(scope_->arguments,
                    [&](const std::string& flag) { return llvm::is_contained(arguments, flag); });
    } else if (name == "cmake_parse_arguments") {
      parseArguments(arguments, variables());
    } else if (name.consume_front("add_") || name.ends_with("include_directories")) {
      llvm::append_range(scope_->arguments, flagsOf(name, joined(arguments)));
    } else {
      assign(name, first, rest);
    }
  }

  /// Runs a command that sets a variable.
  void assign(StringRef name, const std::string& first, Arguments rest) {
    const auto before = [&](StringRef keyword) {
      return joined(rest.take_until([&](StringRef word) { return word == keyword; }));
    };
    if (name == "set" && llvm::is_contained(rest, "PARENT_SCOPE")) {
      forParent[first] = before("PARENT_SCOPE");
    } else if (name == "set") {
      if (!llvm::is_contained(rest, "CACHE") || rest.back() == "FORCE" || !variables().contains(first))
        variables()[first] = before("CACHE");
    } else if (name == "unset") {
      variables().erase(first);
    } else if (name == "option" || name == "cmake_dependent_option") {
      variables().try_emplace(first, rest.size() > 1 ? rest[1] : "OFF");
    } else if (name == "project") {
      nameProject(first, rest);
    } else if (rest.empty()) {
      return;
    } else if (name == "list" || name == "string" || name == "math") {
      compute(name, first, rest, variables());
    } else if (name == "file" && first.starts_with("GLOB")) {
      variables()[rest.front()] = joined(sourcesIn(rest.drop_front()));
    } else if (name == "aux_source_directory") {
      variables()[rest.front()] = absolute(first) + "/*";
    }
  }

  void nameProject(const std::string& name, Arguments rest) {
    variables()["PROJECT_NAME"] = name;
    variables()["PROJECT_SOURCE_DIR"] = variables()[name + "_SOURCE_DIR"] = folder_;
    if (rest.size() < 2 || rest.front() != "VERSION") return;
    for (const std::string& prefix : {name, std::string("PROJECT")}) {
      StringRef version = variables()[prefix + "_VERSION"] = rest[1];
      for (const char* part : {"_VERSION_MAJOR", "_VERSION_MINOR", "_VERSION_PATCH"})
        variables()[prefix + part] = std::exchange(version, version.split('.').second).split('.').first;
    }
  }

  void call(const Command& function, Arguments arguments) {
    const Variables outer = variables();
    const Variables outerExports = std::exchange(forParent, {});
    variables()["ARGV"] = joined(arguments);
    for (const Argument& parameter : llvm::drop_begin(function.arguments))
      variables()[parameter.text] = arguments.empty() ? "" : arguments.consume_front();
    variables()["ARGN"] = joined(arguments);
    run(function.body);
    if (function.name == "function") variables() = outer;
    for (auto& [name, value] : std::exchange(forParent, outerExports)) variables()[name] = value;
  }

  void loop(const Command& command, const std::string& variable, Arguments rest) {
    Words items;
    bool namesLists = false;
    for (const std::string& word : rest) {
      if (word == "RANGE") return;
      if (word == "IN" || word == "LISTS" || word == "ITEMS")
        namesLists = word == "LISTS";
      else
        llvm::append_range(items, namesLists ? itemsOf(valueOr(variables(), word)) : Words{word});
    }
    for (const std::string& item : items) {
      variables()[variable] = item;
      run(command.body);
    }
  }

  void include(const std::string& name) {
    if (name.find('.') != std::string::npos) return runFile(absolute(name));
    for (const std::string& folder : itemsOf(valueOr(variables(), "CMAKE_MODULE_PATH")))
      runFile(absolute(fmt::format("{}/{}.cmake", folder, name)));
  }

  void addSubdirectory(const std::string& folder) {
    if (optionalBranch_ != 0 || project_.hasFolder(folder) || folder.starts_with(kUnknown)) return;
    Interpreter inner(project_, folder, *scope_, depth_);
    inner.runFolder();
    for (auto& [name, value] : inner.forParent) variables()[name] = value;
  }

  /// Each optional branch has targets of its own, so that it changes none of the default build.
  Target& target(const std::string& name) {
    Target& found =
        project_
            .targets_[optionalBranch_ == 0 ? name : fmt::format("{} {} {}", name, folder_, optionalBranch_)];
    if (!found.scope) found = {.scope = scope_, .isOptional = optionalBranch_ != 0};
    found.isNew = true;
    return found;
  }

  void declare(const std::string& name, Arguments rest) {
    if (rest.size() == 2 && rest.front() == "ALIAS") return target(name).links.push_back(rest.back());
    // Unrelated projects in one repository may use the same name.
    if (auto earlier = project_.targets_.extract(optionalBranch_ == 0 ? name : "")) {
      earlier.key() += fmt::format(" {}", project_.targets_.size());
      project_.targets_.insert(std::move(earlier));
    }
    const Arguments sources = rest.take_until([](StringRef word) { return word == "OPTIONS"; });
    target(name).sources = sourcesIn(sources);
    target(name).arguments = flagsIn(joined(rest.drop_front(sources.size())));
  }

  /// The CUDA sources among the arguments.
  [[nodiscard]] Words sourcesIn(Arguments arguments) const {
    Words sources;
    for (const std::string& item : itemsOf(joined(arguments))) {
      if (item.find(".cu") != std::string::npos || item.ends_with('*')) sources.push_back(absolute(item));
    }
    return sources;
  }

  /// The flags that a property such as `compile_definitions`, in either case, stands for.
  [[nodiscard]] Words flagsOf(StringRef property, const std::string& list) const {
    const std::string name = property.lower();
    Words flags;
    if (llvm::is_contained({"definitions", "compile_options", "compile_flags"}, name)) return flagsIn(list);
    for (const std::string& item : itemsOf(list)) {
      if (name == "compile_definitions")
        flags.push_back(item.starts_with("-D") ? item : "-D" + item);
      else if (name.ends_with("include_directories"))
        flags.push_back("-I" + absolute(item));
      else if (name == "compile_features" && item.find("_std_") != std::string::npos)
        flags.push_back("-std=c++" + item.substr(item.rfind('_') + 1));
    }
    return flags;
  }

  void addToTarget(Target& target, StringRef property, Arguments items) const {
    if (property == "sources") return llvm::append_range(target.sources, sourcesIn(items));
    const auto isVisibility = [](StringRef word) {
      return llvm::is_contained({"PUBLIC", "PRIVATE", "INTERFACE"}, word);
    };
    if (property == "link_libraries") return llvm::append_range(target.links, itemsOf(joined(items)));
    const bool isInFront = llvm::is_contained(items, "BEFORE");
    while (!(items = items.drop_until(isVisibility)).empty()) {
      const StringRef visibility = items.consume_front();
      const Words flags = flagsOf(property, joined(items.take_until(isVisibility)));
      if (visibility != "INTERFACE")
        target.arguments.insert(isInFront ? target.arguments.begin() : target.arguments.end(), flags.begin(),
                                flags.end());
      if (visibility != "PRIVATE") llvm::append_range(target.exported, flags);
    }
  }

  /// Runs `set_property`, which has one list, or a command with pairs of a name and a value.
  void setProperties(StringRef command, Arguments arguments) {
    const bool isOne = command == "set_property";
    const StringRef kind = isOne ? arguments.consume_front() : command.drop_front(std::strlen("set_"));
    const Arguments subjects =
        arguments.take_until([](StringRef word) { return word.starts_with("PROPERT"); });
    for (Arguments rest = arguments.drop_front(std::min(subjects.size() + 1, arguments.size()));
         rest.size() > 1; rest = rest.drop_front(isOne ? rest.size() : 2)) {
      const std::string value = isOne ? joined(rest.drop_front()) : rest[1];
      for (const std::string& subject : subjects) {
        if (kind.starts_with_insensitive("target")) {
          target(subject).properties[rest.front()] = value;
          llvm::append_range(target(subject).arguments, flagsOf(rest.front(), value));
        } else if (kind.starts_with_insensitive("source") && optionalBranch_ == 0) {
          llvm::append_range(project_.sourceArguments_[absolute(subject)], flagsOf(rest.front(), value));
        }
      }
    }
  }

  Project& project_;
  const std::string folder_;
  std::shared_ptr<Scope> scope_;
  unsigned depth_;
  unsigned commands_ = 0;
  unsigned optionalBranch_ = 0;  ///< A number for the untaken branch that is running, or 0.
};

void Project::addFolder(const std::string& folder) {
  newFolders_.clear();
  for (auto& [name, target] : targets_) target.isNew = false;
  Interpreter(*this, folder, scopeAt(folder), 0).runFolder();
}

const Project::Scope& Project::scopeAt(StringRef path) const {
  static const Scope onLinux{{{"UNIX", "1"},
                              {"LINUX", "1"},
                              {"CMAKE_SYSTEM_NAME", "Linux"},
                              {"CMAKE_CXX_COMPILER_ID", "GNU"},
                              {"CMAKE_COMPILER_IS_GNUCXX", "1"},
                              {"CMAKE_CUDA_COMPILER_ID", "NVIDIA"},
                              {"CMAKE_CUDA_COMPILER_VERSION", "13.0.0"},
                              {"CUDAToolkit_VERSION", "13.0.0"},
                              {"CUDAToolkit_VERSION_MAJOR", "13"},
                              {"CUDA_VERSION", "13.0"},
                              {"CUDA_VERSION_MAJOR", "13"}}};
  for (; !path.empty(); path = path::parent_path(path)) {
    if (const auto found = folders_.find(path); found != folders_.end()) return *found->second;
  }
  return onLinux;
}

const Variables& Project::variablesAt(StringRef path) const { return scopeAt(path).variables; }

BuildTarget Project::describe(const Target& target) const {
  const Variables& variables = target.scope->variables;
  const auto property = [&](const std::string& name) {
    return valueOr(target.properties, name, valueOr(variables, "CMAKE_" + name));
  };
  BuildTarget result{.sources = target.sources,
                     .arguments = architectureArguments(property("CUDA_ARCHITECTURES") + ';' +
                                                        valueOr(variables, "TORCH_CUDA_ARCH_LIST")),
                     .buildFile = valueOr(variables, "CMAKE_CURRENT_SOURCE_DIR") + "/CMakeLists.txt",
                     .isOptional = target.isOptional};
  const auto add = [&](const Words& flags) { llvm::append_range(result.arguments, flags); };
  for (const char* name : {"CXX_STANDARD", "CUDA_STANDARD"}) {
    if (const std::string standard = property(name); !standard.empty()) add({"-std=c++" + standard});
  }
  add(target.scope->arguments);
  const std::string type = StringRef(valueOr(variables, "CMAKE_BUILD_TYPE")).upper();
  if (type.find("REL") != std::string::npos) add({"-DNDEBUG"});
  for (const std::string name : {"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"}) {
    add(flagsIn(valueOr(variables, name)));
    add(flagsIn(valueOr(variables, fmt::format("{}_{}", name, type))));
  }
  llvm::SmallSetVector<const Target*, 8> linked;
  linked.insert(&target);
  for (std::size_t next = 0; next < linked.size(); ++next) {
    if (next > 0) add(linked[next]->exported);
    for (const std::string& name : linked[next]->links) {
      if (const auto found = targets_.find(name); found != targets_.end()) linked.insert(&found->second);
    }
  }
  add(target.arguments);
  return result;
}

std::vector<BuildTarget> Project::newTargets() const {
  std::vector<BuildTarget> all;
  for (const auto& scope : newFolders_) all.push_back(describe({.scope = scope}));
  for (const auto& [name, target] : targets_) {
    if (!target.isNew || target.sources.empty()) continue;
    BuildTarget whole = describe(target);
    std::erase_if(whole.sources, [&](const std::string& source) {
      const auto own = sourceArguments_.find(source);
      if (own == sourceArguments_.end()) return false;
      all.push_back({{source}, whole.arguments, whole.buildFile, whole.isOptional});
      llvm::append_range(all.back().arguments, own->second);
      return true;
    });
    all.push_back(std::move(whole));
  }
  return all;
}

}  // namespace smemlint::project::cmake
