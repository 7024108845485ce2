#include "smemlint/driver/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "smemlint/driver/compile_database.h"
#include "smemlint/driver/include_scanner.h"
#include "smemlint/driver/inputs.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

namespace path = llvm::sys::path;

bool isHeader(const std::string& file) {
  return llvm::is_contained({".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc"}, path::extension(file));
}

class Planner {
 public:
  explicit Planner(const PlanOptions& options) : options_(options) {
    if (!options.database.empty()) {
      given_ = CompileDatabase::load(absolutePath(options.database, options.directory));
    }
  }

  std::vector<Job> plan() {
    std::vector<Job> headers;
    for (const Input& input : expandPaths(inputPaths(), options_.directory)) {
      if (options_.settingsFor(input.file).excluded) continue;
      Job job = input.failure.empty()
                    ? jobFor(input.file)
                    : Job{.request = {.parse = {.file = input.file}}, .failure = input.failure};
      if (job.failure.empty() && isOnlyIncluded(input.file)) {
        headers.push_back(std::move(job));
      } else {
        jobs_.emplace(input.file, std::move(job));
      }
    }

    // Outermost first, so that a header can go through another that had to stand alone.
    std::ranges::stable_sort(headers, std::greater(), [&](const Job& job) {
      return std::pair(!isHeader(job.request.parse.file), includedBy(job.request.parse.file).size());
    });
    for (const Job& header : headers) {
      if (!attachToIncluder(header.request)) jobs_.emplace(header.request.parse.file, header);
    }

    std::vector<Job> slice;
    for (auto&& [index, entry] : llvm::enumerate(jobs_)) {
      if (index % options_.shard.count == options_.shard.index - 1) slice.push_back(std::move(entry.second));
    }
    return slice;
  }

 private:
  [[nodiscard]] std::vector<std::string> inputPaths() const {
    if (!options_.paths.empty() || !given_) return options_.paths;
    if (given_->commands().empty())
      throw InputError("the database in {} has no CUDA entry", options_.database);
    const auto files = llvm::make_first_range(given_->commands());
    return {files.begin(), files.end()};
  }

  const CompileDatabase* databaseFor(const std::string& file) {
    return given_ ? &*given_ : finder_.find(file);
  }

  /// A header, or a source that the build does not compile by itself.
  bool isOnlyIncluded(const std::string& file) {
    const CompileDatabase* database = databaseFor(file);
    return database != nullptr ? !database->commands().contains(canonicalPath(file)) : isHeader(file);
  }

  Job jobFor(const std::string& file) {
    const FileSettings settings = options_.settingsFor(file);
    Job job;
    std::vector<CompilerFlags> builds;
    const CompileDatabase* database = databaseFor(file);
    try {
      for (const CompileCommand& command : database != nullptr ? database->commandsFor(canonicalPath(file))
                                                               : std::span<const CompileCommand>()) {
        CompilerFlags flags = translateFlags(command.arguments, command.directory);
        flags.append(settings.flags);
        if (!llvm::is_contained(builds, flags)) builds.push_back(std::move(flags));
      }
    } catch (const InputError& error) {
      job.failure = error.what();
    }
    job.request = requestFor(file, settings, builds.empty() ? settings.flags : builds.front());
    for (const CompilerFlags& flags : llvm::drop_begin(builds, builds.empty() ? 0 : 1))
      job.otherBuilds.push_back(requestFor(file, settings, flags));
    return job;
  }

  [[nodiscard]] analysis::Request requestFor(const std::string& file, const FileSettings& settings,
                                             const CompilerFlags& flags) const {
    analysis::Request request = settings.request;
    frontend::Options& parse = request.parse;
    parse.file = file;
    parse.directory = options_.directory;
    parse.flags = flags.flags;
    parse.cudaPath = flags.cudaPath;
    if (!flags.arch.empty()) parse.arch = flags.arch;
    parse.gpu = flags.gpu;
    return request;
  }

  const std::set<std::string>& includedBy(const std::string& file) {
    const auto [entry, isNew] = reachable_.try_emplace(file);
    if (!isNew) return entry->second;
    if (const Job job = jobFor(file); job.failure.empty()) {
      entry->second =
          scanner_.reachableFrom(file, CompilerFlags{job.request.parse.flags}.includeDirectories());
    }
    return entry->second;
  }

  bool attachToIncluder(const analysis::Request& header) {
    const std::string file = canonicalPath(header.parse.file);
    for (auto& [name, job] : jobs_) {
      if (!job.failure.empty() || !includedBy(name).contains(file)) continue;
      job.headers.push_back(header);
      return true;
    }
    for (const std::string& source : sourcesNear(header.parse.file)) {
      if (!includedBy(source).contains(file)) continue;
      Job job = jobFor(source);
      job.headers = {header};
      job.onlyForHeaders = true;
      return jobs_.emplace(source, std::move(job)).second;
    }
    return false;
  }

  /// The files of the header's database. Its namesake is first: that one most likely launches its kernels.
  std::vector<std::string> sourcesNear(const std::string& header) {
    const CompileDatabase* database = databaseFor(header);
    if (database == nullptr) return {};
    const auto files = llvm::make_first_range(database->commands());
    std::vector<std::string> sources(files.begin(), files.end());
    std::ranges::stable_partition(
        sources, [&](const std::string& source) { return path::stem(source) == path::stem(header); });
    return sources;
  }

  const PlanOptions& options_;
  std::optional<CompileDatabase> given_;
  DatabaseFinder finder_;
  IncludeScanner scanner_;
  std::map<std::string, std::set<std::string>> reachable_;
  std::map<std::string, Job> jobs_;
};

}  // namespace

std::vector<Job> planJobs(const PlanOptions& options) { return Planner(options).plan(); }

}  // namespace smemlint::driver
