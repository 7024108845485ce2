#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <functional>
#include <set>
#include <string>

#include "smemlint/support/sources.h"
#include "smemlint/triage/report.h"

namespace smemlint::lsp {

struct Checked {
  triage::Report report;
  std::set<std::string> reads;  ///< The files that it rests on.
};

/// Checks one file. It is called in a process of its own, and may throw, crash or hang.
using Checker = std::function<Checked(const std::string& file, const Texts& unsaved)>;

struct ServerOptions {
  Checker check;
  std::string directory;  ///< Where a text that has no file is taken to lie.
  unsigned parallel = 1;
};

/// Speaks the Language Server Protocol until the client leaves. False if it left without a shutdown.
bool serve(std::FILE* in, llvm::raw_ostream& out, const ServerOptions& options);

}  // namespace smemlint::lsp
