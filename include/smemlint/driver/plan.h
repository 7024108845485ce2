#pragma once

#include <functional>
#include <memory>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/project/git.h"
#include "smemlint/project/inferred_build.h"

namespace smemlint::driver {

/// The user's settings for one file, on top of its build's flags.
struct FileSettings {
  AnalysisRequest request;  ///< Without the file and its flags, which the plan fills in.
  project::CompilerFlags flags;
  bool excluded = false;
  bool infers = true;  ///< Work out the build if no database has the file.
  /// The files that can change these settings: the baseline and each possible .smemlint.yaml.
  std::vector<std::string> sources;
};

struct Shard {
  unsigned index = 1;  ///< From 1 to count.
  unsigned count = 1;
};

/// Gives the folders of the headers that every file can include. An empty function stands for none.
using SystemFolders = std::function<std::vector<std::string>(const ParseOptions&)>;

struct PlanOptions {
  enum class Scope : std::uint8_t {
    Paths,    ///< Everything under `paths`.
    Changes,  ///< Files under `paths` changed since `revision`, and their dependents.
    Commit,   ///< Everything under `paths`, and the dependents of a commit's changes.
  };

  std::vector<std::string> paths;  ///< Empty: every entry of `database`, or else `directory`.
  std::string directory;           ///< The base of relative paths.
  std::string database;            ///< Empty: look for one near each file.
  Scope scope = Scope::Paths;
  std::string revision;
  bool excludesMore = false;  ///< True if --exclude is given.
  Texts unsaved;
  Shard shard;
  std::function<FileSettings(const std::string& file)> settingsFor;
  SystemFolders systemFolders;
};

/// Adds to a request the other sources that may use what its `first` result wants to know more of.
using UserFinder = std::function<void(const FileResult& first, AnalysisRequest& request)>;

/// The parses of one file.
struct Job {
  std::vector<AnalysisRequest> builds;           ///< One request per set of flags; never empty.
  std::vector<project::InferredBuild> inferred;  ///< What was worked out for them.
  std::string failure;                           ///< Why the job cannot run.
  /// Headers that the file seems to include. Each is parsed alone if no file uses it.
  std::vector<std::shared_ptr<const AnalysisRequest>> headers;
  bool onlyForHeaders = false;  ///< The file is parsed only to check its headers.
  UserFinder findUsers;

  [[nodiscard]] const ParseOptions& parse() const { return builds.front().parse; }
};

/// A file that is parsed only because it may include a header that changed or that the user asked to check.
struct DependentFile {
  std::set<std::string> requested;  ///< Headers to check; if it includes one, old findings are reported too.
  std::set<std::string> changes;    ///< Changed files that the file may include.
  bool hasMacroInclude = false;     ///< The file has an `#include MACRO`.
};

struct JobPlan {
  std::vector<Job> jobs;
  project::Changes changes;
  std::map<std::string, DependentFile> dependents;  ///< By canonical path.
  /// True if the run would see every finding in the file (a canonical path).
  std::function<bool(const std::string& file)> covers;
  std::vector<std::string> inputs;  ///< Every file found or read, checked or not.
  std::vector<LocatedMessage> notices;
};

/// Chooses the files to parse and their flags. May throw an InputError.
JobPlan planJobs(const PlanOptions& options);

}  // namespace smemlint::driver
