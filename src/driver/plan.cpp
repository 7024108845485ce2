#include "smemlint/driver/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>
#include <map>

#include "project_map.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

bool mentionsDeviceCode(const std::string& file) {
  const std::string text = currentText(file, {}).value_or("");
  return llvm::any_of(std::array{"__global__", "__device__", "__shared__", "__syncthreads"},
                      [&](const char* word) { return text.find(word) != std::string::npos; });
}

class Planner {
 public:
  explicit Planner(const PlanOptions& options) : options_(options), project_(options) {}

  Plan plan() {
    const std::vector<Input> inputs = findInputs();
    if (options_.changed)
      addChanges(inputs, *options_.changed);
    else
      add(inputs);

    for (auto&& [index, entry] : llvm::enumerate(jobs_)) {
      if (index % options_.shard.count == options_.shard.index - 1)
        plan_.jobs.push_back(std::move(entry.second));
    }
    // Another shard, or a file that has not changed, may be what brings out a finding in a header.
    if (options_.changed || options_.shard.count > 1) plan_.covered.clear();
    for (const Job& job : plan_.jobs) {
      if (!job.parse().onlyForHeaders) plan_.covered.push_back(canonicalPath(job.parse().file));
    }
    return std::move(plan_);
  }

 private:
  std::vector<Input> findInputs() {
    std::vector<std::string> paths = options_.paths;
    const CompileDatabase* database = project_.givenDatabase();
    if (paths.empty() && database != nullptr && !database->commands().empty()) {
      llvm::append_range(paths, llvm::make_first_range(database->commands()));
      plan_.covered.push_back(rootOf(paths.front(), options_.directory));
    } else if (paths.empty() && database != nullptr) {
      paths.push_back(rootOf(database->someFile(), options_.directory));
    } else if (paths.empty()) {
      paths.push_back(options_.directory);
    }
    for (const std::string& path : paths)
      plan_.covered.push_back(canonicalPath(absolutePath(path, options_.directory)));
    Inputs inputs = expandPaths(paths, options_.directory, options_.unsaved, project_.search());
    plan_.notices = std::move(inputs.notices);
    std::erase_if(inputs.files,
                  [&](const Input& input) { return options_.settingsFor(input.file).excluded; });
    return inputs.files;
  }

  void add(const std::vector<Input>& inputs) {
    std::vector<Input> headers;
    for (const Input& input : inputs) {
      if (!input.failure.empty())
        jobs_[input.file] = {.builds = {{.parse = {.file = input.file}}}, .failure = input.failure};
      else if (project_.isOnlyIncluded(input.file))
        headers.push_back(input);
      else
        jobs_[input.file] = project_.jobFor(input.file);
    }
    // Outermost first, so that a header can go through another that had to stand alone.
    std::ranges::stable_sort(headers, std::greater(), [&](const Input& input) {
      return std::pair(!isHeader(input.file), project_.includesOf(input.file).files.size());
    });
    for (const Input& header : headers) addHeader(header);
  }

  std::set<std::string> plannedIncludersOf(const std::string& file) {
    std::set<std::string> includers;
    for (const auto& [source, job] : jobs_) {
      if (job.failure.empty() && project_.includesOf(source).files.contains(file)) includers.insert(source);
    }
    return includers;
  }

  void addHeader(const Input& header) {
    const std::string file = canonicalPath(header.file);
    std::set<std::string> includers = plannedIncludersOf(file);
    // Who names a header asks what it does to any file; who names a folder asks about that folder.
    if (header.named || includers.empty()) includers.merge(project_.includersOf(file));
    const Job alone = project_.jobFor(header.file);
    for (const std::string& source : includers)
      checkThrough(source, file).headers.push_back(alone.builds.front());
    if (includers.empty()) jobs_[header.file] = alone;
  }

  Job& checkThrough(const std::string& source, const std::string& header) {
    const auto [entry, isNew] = jobs_.try_emplace(source);
    Job& job = entry->second;
    if (isNew) job = project_.jobFor(source);
    for (analysis::Request& build : job.builds) {
      build.parse.headers.insert(header);
      build.parse.onlyForHeaders |= isNew;
    }
    return job;
  }

  void addChanges(const std::vector<Input>& inputs, const std::set<std::string>& changed) {
    std::vector<Input> chosen;
    std::set<std::string> unchanged;
    for (const Input& input : inputs) {
      if (!input.failure.empty()) {
        // A folder with no CUDA file has no changed one.
        if (!llvm::sys::fs::is_directory(input.file) &&
            (input.named || changed.contains(canonicalPath(input.file))))
          chosen.push_back(input);
      } else if (changed.contains(canonicalPath(input.file))) {
        chosen.push_back({.file = input.file, .named = true});
      } else {
        unchanged.insert(input.file);
      }
    }
    for (const std::string& file : changed) {
      if (!isUnlisted(file, chosen)) continue;
      if (isHeader(file))
        chosen.push_back({.file = file, .named = true});
      else
        plan_.notices.push_back(
            {{.file = file}, "it has changed, and may hold kernels; name it to check them"});
    }
    add(chosen);
    // Whatever its name, and wherever it lies, a file may be included; and a deleted one may be missed.
    for (const std::string& file : changed) {
      std::set<std::string> includers = plannedIncludersOf(file);
      llvm::copy_if(unchanged, std::inserter(includers, includers.end()),
                    [&](const std::string& other) { return project_.includesOf(other).mayHold(file); });
      for (const std::string& source : project_.outermost(includers)) checkThrough(source, file);
    }
  }

  /// A header or a Python file with device code, which neither a search nor a database would list.
  [[nodiscard]] bool isUnlisted(const std::string& file, const std::vector<Input>& listed) const {
    return (isHeader(file) || isPython(file)) &&
           !llvm::is_contained(llvm::map_range(listed, std::mem_fn(&Input::file)), file) &&
           llvm::any_of(plan_.covered, [&](const std::string& folder) { return liesUnder(file, folder); }) &&
           !options_.settingsFor(file).excluded && mentionsDeviceCode(file);
  }

  const PlanOptions& options_;
  ProjectMap project_;
  std::map<std::string, Job> jobs_;
  Plan plan_;
};

}  // namespace

Plan planJobs(const PlanOptions& options) { return Planner(options).plan(); }

}  // namespace smemlint::driver
