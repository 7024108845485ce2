#pragma once

#include <span>

#include "harness/workspace.h"
#include "smemlint/analysis/analyze.h"
#include "smemlint/model/rule.h"

namespace smemlint::test {

/// The rules "race", "barrier" and, in the performance group, "slow".
std::span<const Rule* const> fakeRules();

/// Lets the layers around the analysis be tested without a parse. Each line of a file that holds one of these
/// words has that effect: KERNEL, SKIPPED (a kernel too), RACE, BARRIER, SLOW, BROKEN, CRASH. It follows
/// #include "name" unless the line says UNUSED. A kernel's reason shows the architecture, flags and block
/// shape.
FileResult fakeAnalysis(const AnalysisRequest& request);

/// Runs the program in this process, with the analysis above.
Outcome runWithFakeAnalysis(const Workspace& workspace, const Strings& arguments);

}  // namespace smemlint::test
