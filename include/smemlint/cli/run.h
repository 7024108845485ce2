#pragma once

#include <llvm/Support/raw_ostream.h>

#include "smemlint/cli/values.h"
#include "smemlint/driver/plan.h"
#include "smemlint/driver/workers.h"
#include "smemlint/triage/report.h"

namespace smemlint::cli {

struct ProcessEnvironment {
  driver::Analyzer analyze;
  driver::SystemFolders systemFolders;
  RuleTable rules;
  std::string directory;  ///< The canonical working directory.
  llvm::raw_ostream& out;
  llvm::raw_ostream& err;
};

/// Runs smemlint. `arguments` excludes the program name.
triage::ExitStatus run(std::span<const std::string> arguments, const ProcessEnvironment& environment);

}  // namespace smemlint::cli
