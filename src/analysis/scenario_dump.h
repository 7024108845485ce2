#pragma once

#include "smemlint/explore/survey.h"

/// The text of `--dump-scenarios`.
namespace smemlint::analysis {

/// One line for each run, which starts with `label`.
std::string dumpRuns(const explore::KernelRuns& runs, std::string_view label);

/// One line for each launch that a proof must cover.
std::string dumpCases(const ir::Program& kernel, const explore::LaunchInventory& survey);

}  // namespace smemlint::analysis
