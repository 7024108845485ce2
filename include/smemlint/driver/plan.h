#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/project/git.h"
#include "smemlint/support/sources.h"

namespace smemlint::driver {

/// What the user asks for one file, on top of what its build says.
struct FileSettings {
  Request request;  ///< Without the file and its flags, which the plan fills in.
  project::CompilerFlags flags;
  bool excluded = false;
  /// The configuration and the baseline, and where a nearer configuration would lie.
  std::vector<std::string> sources;
};

struct Shard {
  unsigned index = 1;  ///< From 1 to count.
  unsigned count = 1;
};

struct PlanOptions {
  enum class Scope : std::uint8_t {
    Paths,    ///< All that the paths name.
    Changes,  ///< Of that, what differs from `revision`, and what the differences do to the rest.
    Commit,   ///< All that the paths name, and what a commit's other changes do to the project.
  };

  std::vector<std::string> paths;  ///< Empty: every entry of `database`, or else `directory`.
  std::string directory;           ///< Relative paths start here.
  std::string database;            ///< Empty: look for one near each file.
  Scope scope = Scope::Paths;
  std::string revision;
  bool excludesMore = false;  ///< Than the configuration does.
  Texts unsaved;
  Shard shard;
  std::function<FileSettings(const std::string& file)> settingsFor;
};

/// The parses of one file.
struct Job {
  std::vector<Request> builds;  ///< One for each set of flags that it is compiled with; never none.
  std::string failure;          ///< Why it cannot run.
  /// project::InputFiles that this file seems to include, each ready to be parsed alone if no file turns out
  /// to use it.
  std::vector<std::shared_ptr<const Request>> headers;
  bool onlyForHeaders = false;  ///< Nobody has asked about the file itself.

  [[nodiscard]] const ParseOptions& parse() const { return builds.front().parse; }
};

/// A file that is parsed only to see what others do to it.
struct Bystander {
  std::set<std::string>
      asked;  ///< Headers with no change to go by. If it reads one, all that it shows counts.
  std::set<std::string> changes;  ///< The changed files that it may read.
  bool isOpen = false;            ///< It may read any other too.
};

struct JobPlan {
  std::vector<Job> jobs;
  project::Changes changes;
  std::map<std::string, Bystander> bystanders;  ///< By canonical path.
  /// Whether the run sees all that there is to find in a file, given by its canonical path.
  std::function<bool(const std::string& file)> covers;
  std::vector<std::string> inputs;  ///< All files that were found or read on the way, checked or not.
  std::vector<Remark> notices;
};

/// Decides which files to parse, and with which flags. Throws an InputError for a broken database or an
/// unknown revision.
JobPlan planJobs(const PlanOptions& options);

}  // namespace smemlint::driver
