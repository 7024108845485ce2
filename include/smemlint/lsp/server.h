#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <functional>
#include <set>

#include "smemlint/support/sources.h"
#include "smemlint/triage/report.h"

namespace smemlint::lsp {

struct CheckResult {
  triage::Report report;
  std::set<std::string> reads;  ///< The source files that the analysis read.
};

/// Checks one file in a child process; may throw, crash or hang.
using Checker = std::function<CheckResult(const std::string& file, const Texts& unsaved)>;

struct ServerOptions {
  Checker check;
  std::string directory;  ///< The folder assumed for untitled documents.
  unsigned parallel = 1;
};

/// Runs the language server. False if the client left without a shutdown.
bool serve(std::FILE* in, llvm::raw_ostream& out, const ServerOptions& options);

}  // namespace smemlint::lsp
