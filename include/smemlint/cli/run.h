#pragma once

#include <llvm/Support/raw_ostream.h>

#include <span>
#include <string>

#include "smemlint/cli/values.h"
#include "smemlint/driver/workers.h"
#include "smemlint/triage/report.h"

namespace smemlint::cli {

struct Environment {
  driver::Analyzer analyze;
  RuleTable rules;
  std::string directory;  ///< Canonical. Relative paths start here.
  llvm::raw_ostream& out;
  llvm::raw_ostream& err;
};

/// The whole program. `arguments` is without its name.
triage::ExitStatus run(std::span<const std::string> arguments, const Environment& environment);

}  // namespace smemlint::cli
