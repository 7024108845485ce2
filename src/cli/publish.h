#pragma once

#include "smemlint/cli/options.h"
#include "smemlint/cli/run.h"
#include "smemlint/triage/triage.h"

namespace smemlint::cli {

/// Throws an InputError if -o names a file that this run or another would read.
void refuseToOverwriteInput(const driver::JobPlan& plan, const triage::Results& results,
                            const Options& options, const Environment& environment);

/// Writes the report, the summary and the reproducers to where the options want them.
void publish(const triage::Report& report, const Options& options, Sources& sources,
             const Environment& environment);
void publishSummary(const triage::Report& report, const Options& options, Sources& sources,
                    const Environment& environment);

}  // namespace smemlint::cli
