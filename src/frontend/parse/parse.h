#pragma once

#include "compiler.h"
#include "smemlint/frontend/frontend.h"
#include "smemlint/frontend/parsed.h"

namespace smemlint::frontend {

using ParsedConsumer = llvm::function_ref<void(const Parsed&, ParseReport&)>;

/// Parses past errors and missing headers, and calls `use` while the AST is alive.
ParseReport parse(Options options, ParsedConsumer use, Bodies bodies = Bodies::All);

}  // namespace smemlint::frontend
