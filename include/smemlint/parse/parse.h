#pragma once

#include "smemlint/parse/compiler.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/parse/report.h"

namespace smemlint::parse {

using ParsedConsumer = llvm::function_ref<void(const Parsed&, ParseReport&)>;

/// Parses past errors and missing headers, and calls `use` while the AST is alive.
ParseReport parseFile(ParseOptions options, ParsedConsumer use, Bodies bodies = Bodies::All);

}  // namespace smemlint::parse
