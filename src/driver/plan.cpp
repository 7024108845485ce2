#include "smemlint/driver/plan.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>
#include <map>

#include "impact.h"
#include "project_map.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

using Scope = PlanOptions::Scope;

bool mentionsDeviceCode(const std::string& file) {
  const std::string text = currentText(file, {}).value_or("");
  return llvm::any_of(std::array{"__global__", "__device__", "__shared__", "__syncthreads"},
                      [&](const char* word) { return text.find(word) != std::string::npos; });
}

/// Whether the file is one of the paths, or lies under one.
bool liesUnderAny(llvm::StringRef file, const std::set<std::string>& paths) {
  while (!file.empty() && !paths.contains(file.str())) file = llvm::sys::path::parent_path(file);
  return !file.empty();
}

class Planner {
 public:
  explicit Planner(const PlanOptions& options)
      : project_(std::make_shared<ProjectMap>(options)), options_(project_->options()) {}

  JobPlan plan() {
    findChanges();
    const project::InputFiles inputs = findInputs();
    if (options_.scope == Scope::Paths) {
      for (const project::Input& input : inputs.files) want(input);
      add(inputs.files);
      findChangesOfNamedHeaders(inputs.files);
    } else {
      add(reachedByChanges(inputs.files));
    }
    findBystanders();
    if (options_.shard.index == 1) noteWhatIsLeftOut(inputs.others);

    for (auto&& [index, entry] : llvm::enumerate(jobs_)) {
      if (index % options_.shard.count == options_.shard.index - 1)
        plan_.jobs.push_back(std::move(entry.second));
    }
    describeCoverage();
    llvm::append_range(plan_.inputs, project_->scannedFiles());
    llvm::append_range(plan_.inputs, project_->responseFiles());
    for (const project::CompileDatabase* database : project_->databases()) {
      plan_.inputs.push_back(database->path());
      if (!database->doubt().empty())
        plan_.notices.push_back({{.file = database->path()}, database->doubt()});
    }
    return std::move(plan_);
  }

 private:
  void findChanges() {
    if (options_.scope == Scope::Changes)
      plan_.changes = project::changesSince(options_.revision, options_.directory);
    if (options_.scope != Scope::Commit) return;
    plan_.changes = project::changesSince(project::revisionOfHook(options_.directory), options_.directory);
    std::erase_if(plan_.changes,
                  [](const auto& entry) { return entry.second.kind == project::Change::Kind::Untracked; });
  }

  /// Where Git knows no earlier state, all that the includers show is reported.
  void findChangesOfNamedHeaders(const std::vector<project::Input>& inputs) {
    const auto isWanted = [&](const std::string& file) { return wanted_.contains(canonicalPath(file)); };
    if (llvm::none_of(inputs, std::mem_fn(&project::Input::named)) ||
        llvm::all_of(llvm::make_first_range(jobs_), isWanted))
      return;
    try {
      plan_.changes = project::changesSince("HEAD", options_.directory);
    } catch (const InputError&) {
      return;
    }
    for (const auto& [file, text] : options_.unsaved)
      plan_.changes.try_emplace(file, project::Change{project::Change::Kind::Unsaved});
  }

  project::InputFiles findInputs() {
    std::vector<std::string> paths = options_.paths;
    const project::CompileDatabase* database = project_->givenDatabase();
    if (paths.empty() || options_.scope == Scope::Commit) {
      if (database == nullptr) {
        paths.push_back(options_.directory);
      } else if (database->commands().empty()) {
        paths.push_back(rootOf(database->someFile(), options_.directory));
      } else {
        roots_.insert(rootOf(database->someFile(), options_.directory));
        llvm::append_range(paths, llvm::make_first_range(database->commands()));
      }
    }
    for (const std::string& path : paths)
      roots_.insert(canonicalPath(absolutePath(path, options_.directory)));
    project::InputFiles inputs =
        project::expandPaths(paths, options_.directory, options_.unsaved, project_->search());
    plan_.notices = std::move(inputs.notices);
    for (const project::Input& input : llvm::concat<const project::Input>(inputs.files, inputs.others))
      plan_.inputs.push_back(input.file);

    const auto isExcluded = [&](const project::Input& input) {
      return options_.settingsFor(input.file).excluded;
    };
    std::erase_if(inputs.files, isExcluded);
    std::erase_if(inputs.others, isExcluded);
    // Whatever its name, it is CUDA if the build says so.
    std::erase_if(inputs.others, [&](const project::Input& other) {
      if (!project_->isInDatabase(other.file)) return false;
      inputs.files.push_back(project::fileInput(other.file, options_.unsaved));
      return true;
    });
    return inputs;
  }

  void want(const project::Input& input) {
    const std::string file = canonicalPath(input.file);
    wanted_.insert(file);
    if (input.named) named_.insert(file);
  }

  [[nodiscard]] bool hasChanged(const std::string& file) const {
    return plan_.changes.contains(file) || plan_.changes.contains(canonicalPath(file));
  }

  /// Those that have changed are wanted for their own sake, the others for what the changes do to them.
  std::vector<project::Input> reachedByChanges(std::vector<project::Input> inputs) {
    if (options_.scope == Scope::Changes) addUnlistedChanges(inputs);
    std::set<std::string> given;
    for (const std::string& path : options_.paths)
      given.insert(canonicalPath(absolutePath(path, options_.directory)));
    Impact impact(plan_.changes, *project_);
    std::vector<project::Input> reached;
    for (project::Input& input : inputs) {
      // A folder with no CUDA file has no changed one.
      if (!input.failure.empty() && llvm::sys::fs::is_directory(input.file)) continue;
      // The hook's own patterns say which of the changed files are of interest.
      const bool isChosen = options_.scope == Scope::Commit
                                ? liesUnderAny(canonicalPath(input.file), given)
                                : hasChanged(input.file) || (input.named && !input.failure.empty());
      input.named = isChosen;
      if (isChosen || (!plan_.changes.empty() && impact.upsets(input.file))) {
        want(input);
        reached.push_back(input);
      } else if (!plan_.changes.empty() && input.failure.empty() &&
                 (project_->includesOf(input.file).isOpen || !impact.changesReaching(input.file).empty())) {
        reached.push_back(input);
      }
    }
    return reached;
  }

  /// A database lists no header and no new source, and a search no header without a kernel.
  void addUnlistedChanges(std::vector<project::Input>& inputs) const {
    std::set<std::string> listed;
    for (const project::Input& input : inputs) listed.insert(canonicalPath(input.file));
    for (const auto& [file, change] : plan_.changes) {
      if (listed.contains(canonicalPath(file)) || !liesUnderAny(file, roots_) ||
          !llvm::sys::fs::is_regular_file(file) || !project::FolderSearch::couldFind(file, project_->root()))
        continue;
      if ((project::isWorthChecking(file) || (project::isHeader(file) && mentionsDeviceCode(file))) &&
          !options_.settingsFor(file).excluded)
        inputs.push_back(project::fileInput(file, options_.unsaved));
    }
  }

  void add(const std::vector<project::Input>& inputs) {
    std::vector<project::Input> headers;
    for (const project::Input& input : inputs) {
      if (!input.failure.empty())
        jobs_[input.file] = {.builds = {{.parse = {.file = input.file}}}, .failure = input.failure};
      else if (project_->isOnlyIncluded(input.file))
        headers.push_back(input);
      else
        jobOf(input.file);
    }
    // Outermost first, so that a header can go through another that had to stand alone.
    std::ranges::stable_sort(headers, std::greater(), [&](const project::Input& input) {
      return std::pair(!project::isHeader(input.file), project_->includesOf(input.file).files.size());
    });
    for (const project::Input& header : headers) addHeader(header);
  }

  Job& jobOf(const std::string& file) {
    const auto [entry, isNew] = jobs_.try_emplace(file);
    if (isNew) {
      entry->second = project_->jobFor(file);
      unindexed_.push_back(file);
    }
    return entry->second;
  }

  std::set<std::string> plannedIncludersOf(const std::string& file) {
    for (const std::string& source : std::exchange(unindexed_, {}))
      planned_.add(source, project_->includesOf(source));
    return planned_.includersOf(file);
  }

  void addHeader(const project::Input& header) {
    const std::string file = canonicalPath(header.file);
    std::set<std::string> includers = plannedIncludersOf(file);
    // Who names a header asks what it does to any file; who names a folder asks about that folder.
    if (header.named || includers.empty()) includers.merge(project_->includersOf(file, header.named));
    if (includers.empty()) {
      jobOf(header.file);
      return;
    }
    const auto alone = std::make_shared<const Request>(project_->jobFor(header.file).builds.front());
    for (const std::string& source : includers) {
      Job& job = jobOf(source);
      job.headers.push_back(alone);
      for (Request& build : job.builds) build.parse.headers.insert(file);
    }
  }

  void findBystanders() {
    Impact impact(plan_.changes, *project_);
    std::set<std::string> seen;
    const auto consider = [&](const ParseOptions& parse) {
      const std::string file = canonicalPath(parse.file);
      if (wanted_.contains(file) || !seen.insert(file).second) return;
      if (!plan_.changes.empty() && impact.upsets(parse.file)) return;
      Bystander& bystander = plan_.bystanders[file];
      bystander.changes = impact.changesReaching(parse.file);
      bystander.isOpen = project_->includesOf(parse.file).isOpen;
      llvm::copy_if(parse.headers, std::inserter(bystander.asked, bystander.asked.end()),
                    [&](const std::string& header) {
                      return wanted_.contains(header) && !(named_.contains(header) && hasChanged(header));
                    });
    };
    std::set<const Request*> headers;
    for (auto& [file, job] : jobs_) {
      job.onlyForHeaders = !wanted_.contains(canonicalPath(file));
      consider(job.parse());
      for (const auto& header : job.headers) headers.insert(header.get());
    }
    for (const Request* header : headers) consider(header->parse);
  }

  void noteWhatIsLeftOut(const std::vector<project::Input>& others) {
    for (const project::Input& other : others) {
      if ((options_.scope == Scope::Paths || hasChanged(other.file)) && project::mentionsKernel(other.file) &&
          !jobs_.contains(other.file) && plannedIncludersOf(canonicalPath(other.file)).empty())
        plan_.notices.push_back(
            {{.file = other.file}, "it may hold kernels, and was not checked; name it, or exclude it"});
    }
  }

  void describeCoverage() {
    // Another shard, or a file that has not changed, may be what brings out a finding in a header.
    const bool isWhole =
        options_.scope == Scope::Paths && options_.shard.count == 1 && !options_.excludesMore;
    std::set<std::string> covered = isWhole ? roots_ : std::set<std::string>();
    std::set<std::string> parsed;
    for (const Job& job : plan_.jobs) {
      parsed.insert(job.parse().file);
      if (!job.onlyForHeaders) covered.insert(canonicalPath(job.parse().file));
    }
    plan_.covers = [project = project_, covered, parsed](const std::string& file) {
      // The file on the disk may still have what an unsaved text lacks.
      return liesUnderAny(file, covered) && !project->options().unsaved.contains(file) &&
             llvm::all_of(project->includersOf(file, /*orAnything=*/false), [&](const std::string& includer) {
               return parsed.contains(includer) || liesUnderAny(includer, covered);
             });
    };
  }

  std::shared_ptr<ProjectMap> project_;
  const PlanOptions& options_;
  std::set<std::string> roots_;   ///< The files and folders that the run is about.
  std::set<std::string> wanted_;  ///< The files that are checked for their own sake.
  std::set<std::string> named_;   ///< Those of them that no search has merely come across.
  std::map<std::string, Job> jobs_;
  project::IncluderIndex planned_;
  std::vector<std::string> unindexed_;  ///< A run with no header has no need to scan.
  JobPlan plan_;
};

}  // namespace

JobPlan planJobs(const PlanOptions& options) { return Planner(options).plan(); }

}  // namespace smemlint::driver
