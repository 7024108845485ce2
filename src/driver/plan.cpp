#include "smemlint/driver/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>

#include "function_users.h"
#include "impact.h"
#include "smemlint/support/error.h"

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
      for (const Input& input : inputs.files) want(input);
      add(inputs.files);
      findChangesOfNamedHeaders(inputs.files);
    } else {
      add(reachedByChanges(inputs.files));
    }
    findDependents();
    if (options_.shard.index == 1) noteWhatIsLeftOut(inputs.others);

    const auto users = std::make_shared<FunctionUsers>(project_);
    for (auto&& [index, entry] : llvm::enumerate(jobs_)) {
      entry.second.findUsers = [users](const FileResult& first, AnalysisRequest& request) {
        users->addTo(request, first);
      };
      if (index % options_.shard.count == options_.shard.index - 1)
        plan_.jobs.push_back(std::move(entry.second));
    }
    describeCoverage();
    llvm::append_range(plan_.inputs, project_->scannedFiles());
    llvm::append_range(plan_.inputs, project_->responseFiles());
    llvm::append_range(plan_.inputs, project_->buildFilesRead());
    for (const CompileDatabase* database : project_->databases()) {
      plan_.inputs.push_back(database->path());
      if (!database->warning().empty())
        plan_.notices.push_back({{.file = database->path()}, database->warning()});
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

  /// If the user names a header, loads the changes since HEAD, so that its includers' old findings can be
  /// hidden. Without Git, all are reported.
  void findChangesOfNamedHeaders(const std::vector<Input>& inputs) {
    const auto isWanted = [&](const std::string& file) { return wanted_.contains(canonicalPath(file)); };
    if (llvm::none_of(inputs, std::mem_fn(&Input::named)) ||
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
    const CompileDatabase* database = project_->givenDatabase();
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
    for (const std::string& path : paths) roots_.insert(project_->resolve(path));
    project::InputFiles inputs =
        project::expandPaths(paths, options_.directory, options_.unsaved, project_->search());
    plan_.notices = std::move(inputs.notices);
    for (const Input& input : llvm::concat<const Input>(inputs.files, inputs.others))
      plan_.inputs.push_back(input.file);

    const auto isExcluded = [&](const Input& input) { return options_.settingsFor(input.file).excluded; };
    std::erase_if(inputs.files, isExcluded);
    std::erase_if(inputs.others, isExcluded);
    // A file that the database compiles as CUDA is CUDA, whatever its name.
    std::erase_if(inputs.others, [&](const Input& other) {
      if (!project_->isInDatabase(other.file)) return false;
      inputs.files.push_back(project::fileInput(other.file, options_.unsaved));
      return true;
    });
    return inputs;
  }

  void want(const Input& input) {
    const std::string file = canonicalPath(input.file);
    wanted_.insert(file);
    if (input.named) named_.insert(file);
  }

  [[nodiscard]] bool hasChanged(const std::string& file) const {
    return plan_.changes.contains(file) || plan_.changes.contains(canonicalPath(file));
  }

  /// Returns the inputs that changed or depend on a change.
  std::vector<Input> reachedByChanges(std::vector<Input> inputs) {
    if (options_.scope == Scope::Changes) addUnlistedChanges(inputs);
    std::set<std::string> given;
    for (const std::string& path : options_.paths) given.insert(project_->resolve(path));
    ChangeImpact impact(plan_.changes, *project_);
    std::vector<Input> reached;
    for (Input& input : inputs) {
      // Ignore folders that are empty or unreadable.
      if (!input.failure.empty() && llvm::sys::fs::is_directory(input.file)) continue;
      // With --hook, the given paths select the files.
      const bool isChosen = options_.scope == Scope::Commit
                                ? liesUnderAny(canonicalPath(input.file), given)
                                : hasChanged(input.file) || (input.named && !input.failure.empty());
      input.named = isChosen;
      if (isChosen || (!plan_.changes.empty() && impact.needsFullCheck(input.file))) {
        want(input);
        reached.push_back(input);
      } else if (!plan_.changes.empty() && input.failure.empty() &&
                 (project_->includesOf(input.file).hasMacroInclude ||
                  !impact.changesReaching(input.file).empty())) {
        reached.push_back(input);
      }
    }
    return reached;
  }

  /// Adds changed headers and new sources that the database and the search missed.
  void addUnlistedChanges(std::vector<Input>& inputs) const {
    std::set<std::string> listed;
    for (const Input& input : inputs) listed.insert(canonicalPath(input.file));
    for (const auto& [file, change] : plan_.changes) {
      if (listed.contains(canonicalPath(file)) || !liesUnderAny(file, roots_) ||
          !llvm::sys::fs::is_regular_file(file) || !project::FolderSearch::couldFind(file, project_->root()))
        continue;
      if ((project::isWorthChecking(file) || (project::isHeader(file) && mentionsDeviceCode(file))) &&
          !options_.settingsFor(file).excluded)
        inputs.push_back(project::fileInput(file, options_.unsaved));
    }
  }

  void add(const std::vector<Input>& inputs) {
    std::vector<Input> headers;
    for (const Input& input : inputs) {
      if (!input.failure.empty())
        jobs_[input.file] = {.builds = {{.parse = {.file = input.file}}}, .failure = input.failure};
      else if (project_->isOnlyIncluded(input.file))
        headers.push_back(input);
      else
        jobOf(input.file);
    }
    // Outermost first, so that inner headers are checked through outer ones.
    std::ranges::stable_sort(headers, std::greater(), [&](const Input& input) {
      return std::pair(!project::isHeader(input.file), project_->includesOf(input.file).files.size());
    });
    for (const Input& header : headers) addHeader(header);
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

  void addHeader(const Input& header) {
    const std::string file = canonicalPath(header.file);
    std::set<std::string> includers = plannedIncludersOf(file);
    // Search the whole project for includers if the user named the header or no job so far includes it.
    if (header.named || includers.empty()) includers.merge(project_->includersOf(file, header.named));
    if (includers.empty()) {
      jobOf(header.file);
      return;
    }
    const auto alone = std::make_shared<const AnalysisRequest>(project_->jobFor(header.file).builds.front());
    for (const std::string& source : includers) {
      Job& job = jobOf(source);
      job.headers.push_back(alone);
      for (AnalysisRequest& build : job.builds) build.parse.headers.insert(file);
    }
  }

  void findDependents() {
    ChangeImpact impact(plan_.changes, *project_);
    std::set<std::string> seen;
    const auto consider = [&](const ParseOptions& parse) {
      const std::string file = canonicalPath(parse.file);
      if (wanted_.contains(file) || !seen.insert(file).second) return;
      if (!plan_.changes.empty() && impact.needsFullCheck(parse.file)) return;
      DependentFile& dependent = plan_.dependents[file];
      dependent.changes = impact.changesReaching(parse.file);
      dependent.hasMacroInclude = project_->includesOf(parse.file).hasMacroInclude;
      llvm::copy_if(parse.headers, std::inserter(dependent.requested, dependent.requested.end()),
                    [&](const std::string& header) {
                      return wanted_.contains(header) && !(named_.contains(header) && hasChanged(header));
                    });
    };
    std::set<const AnalysisRequest*> headers;
    for (auto& [file, job] : jobs_) {
      job.onlyForHeaders = !wanted_.contains(canonicalPath(file));
      consider(job.parse());
      for (const auto& header : job.headers) headers.insert(header.get());
    }
    for (const AnalysisRequest* header : headers) consider(header->parse);
  }

  void noteWhatIsLeftOut(const std::vector<Input>& others) {
    for (const Input& other : others) {
      if ((options_.scope == Scope::Paths || hasChanged(other.file)) && project::mentionsKernel(other.file) &&
          !jobs_.contains(other.file) && plannedIncludersOf(canonicalPath(other.file)).empty())
        plan_.notices.push_back(
            {{.file = other.file}, "it may hold kernels, and was not checked; name it, or exclude it"});
    }
  }

  void describeCoverage() {
    // A partial run may miss the file that exposes a header's finding.
    const bool isWhole =
        options_.scope == Scope::Paths && options_.shard.count == 1 && !options_.excludesMore;
    std::set<std::string> covered = isWhole ? roots_ : std::set<std::string>();
    std::set<std::string> parsed;
    for (const Job& job : plan_.jobs) {
      parsed.insert(job.parse().file);
      if (!job.onlyForHeaders) covered.insert(canonicalPath(job.parse().file));
    }
    plan_.covers = [project = project_, covered, parsed](const std::string& file) {
      // An unsaved text says nothing about the file on disk.
      return liesUnderAny(file, covered) && !project->options().unsaved.contains(file) &&
             llvm::all_of(project->includersOf(file, /*orAnything=*/false), [&](const std::string& includer) {
               return parsed.contains(includer) || liesUnderAny(includer, covered);
             });
    };
  }

  std::shared_ptr<ProjectMap> project_;
  const PlanOptions& options_;
  std::set<std::string> roots_;   ///< The files and folders to check.
  std::set<std::string> wanted_;  ///< Files whose findings are reported even if old.
  std::set<std::string> named_;   ///< Those of `wanted_` that the user named directly.
  std::map<std::string, Job> jobs_;
  project::IncluderIndex planned_;
  std::vector<std::string> unindexed_;  ///< Jobs not yet scanned into `planned_`.
  JobPlan plan_;
};

}  // namespace

JobPlan planJobs(const PlanOptions& options) { return Planner(options).plan(); }

}  // namespace smemlint::driver
