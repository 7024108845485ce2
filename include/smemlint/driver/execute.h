#pragma once

#include "smemlint/driver/plan.h"
#include "smemlint/driver/workers.h"

namespace smemlint::driver {

using Results = std::map<std::string, FileResult>;

/// Runs the jobs. Returns each parsed file's result, with canonical paths.
Results execute(std::span<const Job> jobs, const Analyzer& analyze, const WorkerOptions& options);

/// Reanalyses `files`, passing each request through `adjust`.
Results repeat(std::span<const Job> jobs, const std::set<std::string>& files,
               const std::function<void(AnalysisRequest&)>& adjust, const Analyzer& analyze,
               const WorkerOptions& options);

/// Drops from `results` the DependentFiles that no change affects. Reanalyses those that report something
/// with the pre-change texts, and returns these results, to tell old findings from new.
Results compareDependents(const JobPlan& plan, Results& results, const Analyzer& analyze,
                          const WorkerOptions& options);

}  // namespace smemlint::driver
