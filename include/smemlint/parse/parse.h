#pragma once

#include "smemlint/parse/compiler.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/parse/report.h"

namespace smemlint::parse {

using ParsedConsumer = llvm::function_ref<void(const ParsedFile&, ParseReport&)>;

/// Parses past errors and missing headers, and calls `use` while the AST is alive.
ParseReport parseFile(const ParseOptions& options, ParsedConsumer use);

/// Parses a file again as the host compiler would, reusing the workarounds of the device parse.
ParseReport parseForHost(const ParsedFile& device, const ParseOptions& options, ParsedConsumer use,
                         BodiesToParse bodies);

}  // namespace smemlint::parse
