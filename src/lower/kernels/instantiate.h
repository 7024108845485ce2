#pragma once

#include <clang/AST/DeclTemplate.h>

#include "smemlint/ir/unit.h"
#include "smemlint/parse/parsed.h"

namespace smemlint::lower {

using namespace parse;

struct Guess {
  const clang::FunctionDecl* function = nullptr;  ///< Null if no arguments were found with which it compiles.
  ir::Kernel::Arguments arguments = ir::Kernel::Arguments::GuessedTypes;
};

/// Instantiates a template that the file never does, with its defaults and with plausible arguments for the
/// rest.
Guess instantiatePlausibly(const Parsed& parsed, clang::FunctionTemplateDecl& pattern);

/// Gives an instance of a template its body, with all that this needs.
void instantiate(const Parsed& parsed, clang::FunctionDecl& instance);

}  // namespace smemlint::lower
