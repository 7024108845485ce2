#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "smemlint/driver/plan.h"
#include "smemlint/driver/workers.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::driver {

/// Runs a plan. Gives the result of each parsed file by its name; all paths in it are canonical.
std::map<std::string, FileResult> execute(std::span<const Job> jobs, const Analyzer& analyze,
                                          const WorkerOptions& options);

/// Parses some of the files that `execute` gave results for once more, each with an adjusted request.
std::map<std::string, FileResult> repeat(std::span<const Job> jobs, const std::set<std::string>& files,
                                         const std::function<void(Request&)>& adjust, const Analyzer& analyze,
                                         const WorkerOptions& options);

}  // namespace smemlint::driver
