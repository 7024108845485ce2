#pragma once

#include "calls.h"
#include "expressions.h"
#include "statements.h"

namespace smemlint::lower {

/// Lowers one function, with all calls inlined. Locals start in memory; ir::simplify promotes them to
/// registers.
class Lowering {
 public:
  Lowering(FileContext& file, const SideTraits& side, ir::Program& program)
      : file(file), side(side), build(program), state{OriginTracker(program, file.sources, file.ownership)} {}

  /// Lowers `function`. Returns why the IR is unreliable, or "". If a limit is exceeded, the IR is left
  /// empty.
  std::string lowerRoot(const FunctionDecl& function);

  FileContext& file;
  const SideTraits& side;
  ir::Builder build;
  LoweringState state;
  Memory memory{*this};
  Variables variables{*this};
  Constants constants{*this};
  Lvalues lvalues{*this};
  Rvalues rvalues{*this};
  Initializers initializers{*this};
  Calls calls{*this};
  IndirectCalls indirectCalls{*this};
  UnknownCalls unknownCalls{*this};
  Launches launches{*this};
  Statements statements{*this};
  Cleanups cleanups{*this};
  ErrorRecovery recovery{*this};
};

}  // namespace smemlint::lower
