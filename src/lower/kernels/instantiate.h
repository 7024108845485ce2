#pragma once

#include <clang/AST/DeclTemplate.h>

#include "smemlint/ir/unit.h"
#include "smemlint/parse/parsed.h"

namespace smemlint::lower {

using namespace clang;
using namespace parse;

struct GuessedInstance {
  const FunctionDecl* function = nullptr;  ///< Null if no guessed arguments compile.
  ir::Kernel::TemplateArguments arguments = ir::Kernel::TemplateArguments::GuessedTypes;
  std::optional<CompileError> firstError;  ///< Set if the guess does not compile.
};

/// Instantiates an unused template with its defaults, and plausible arguments for the other parameters.
GuessedInstance instantiatePlausibly(const ParsedFile& parsed, FunctionTemplateDecl& pattern);

/// Instantiates the body of a specialisation, recursively.
void instantiate(const ParsedFile& parsed, FunctionDecl& instance);

}  // namespace smemlint::lower
