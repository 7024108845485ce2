#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "smemlint/analysis/analyze.h"
#include "smemlint/driver/compiler_flags.h"
#include "smemlint/support/sources.h"

namespace smemlint::driver {

/// What the user asks for one file, on top of what its build says.
struct FileSettings {
  analysis::Request request;  ///< Without the file and its flags, which the plan fills in.
  CompilerFlags flags;
  bool excluded = false;
};

struct Shard {
  unsigned index = 1;  ///< From 1 to count.
  unsigned count = 1;
};

struct PlanOptions {
  std::vector<std::string> paths;                ///< Empty: every entry of `database`, or else `directory`.
  std::string directory;                         ///< Relative paths start here.
  std::string database;                          ///< Empty: look for one near each file.
  std::optional<std::set<std::string>> changed;  ///< Only these files count, and what they do to others.
  Texts unsaved;
  Shard shard;
  std::function<FileSettings(const std::string& file)> settingsFor;
};

/// The parses of one file.
struct Job {
  std::vector<analysis::Request> builds;  ///< One for each set of flags that it is compiled with; never none.
  std::string failure;                    ///< Why it cannot run.
  /// Inputs that this file seems to include, each ready to be parsed alone if no file turns out to use it.
  std::vector<analysis::Request> headers;

  [[nodiscard]] const frontend::Options& parse() const { return builds.front().parse; }
};

struct Plan {
  std::vector<Job> jobs;
  /// The files and folders in which this run sees all that there is to find. Canonical.
  std::vector<std::string> covered;
  std::vector<Remark> notices;
};

/// Decides which files to parse, and with which flags. Throws an InputError for a broken database.
Plan planJobs(const PlanOptions& options);

}  // namespace smemlint::driver
