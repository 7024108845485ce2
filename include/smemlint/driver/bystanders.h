#pragma once

#include <map>
#include <string>

#include "smemlint/driver/plan.h"
#include "smemlint/driver/workers.h"

namespace smemlint::driver {

/// Takes out of the results the bystanders that turned out to read nothing of interest. Returns what the
/// others gave before the changes, by file, where they have something to report and the earlier state can be
/// restored. All that a file with no such result shows counts as new.
std::map<std::string, FileResult> examineBystanders(const JobPlan& plan,
                                                    std::map<std::string, FileResult>& results,
                                                    const Analyzer& analyze, const WorkerOptions& options);

}  // namespace smemlint::driver
