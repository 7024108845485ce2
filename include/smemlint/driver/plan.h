#pragma once

#include <functional>
#include <string>
#include <vector>

#include "smemlint/analysis/analyze.h"
#include "smemlint/driver/compiler_flags.h"

namespace smemlint::driver {

/// What the user asks for one file, on top of what its build says.
struct FileSettings {
  analysis::Request request;  ///< Without `parse`, which the plan fills.
  CompilerFlags flags;
  bool excluded = false;
};

struct Shard {
  unsigned index = 1;  ///< From 1 to count.
  unsigned count = 1;
};

struct PlanOptions {
  std::vector<std::string> paths;  ///< Empty: every entry of `database`.
  std::string directory;           ///< Relative paths start here.
  std::string database;            ///< Empty: look for one near each file.
  Shard shard;
  std::function<FileSettings(const std::string& file)> settingsFor;
};

/// The parses of one file.
struct Job {
  analysis::Request request;
  std::vector<analysis::Request> otherBuilds;  ///< Where the build compiles it again, with other flags.
  std::string failure;                         ///< Why it cannot run.
  /// Inputs that this file seems to include, each ready to be parsed alone if it turns out not to.
  std::vector<analysis::Request> headers;
  bool onlyForHeaders =
      false;  ///< The file itself is no input, so what lies outside `headers` is not reported.
};

/// Decides which files to parse, and with which flags. Throws an InputError for a broken database.
std::vector<Job> planJobs(const PlanOptions& options);

}  // namespace smemlint::driver
