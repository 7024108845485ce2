#pragma once

#include "calls.h"
#include "expressions.h"
#include "statements.h"

namespace smemlint::lower {

/// Lowers one function, with all calls inlined. Objects start in memory; ir::simplify promotes them.
class Lowering {
 public:
  Lowering(FileContext& file, const SideTraits& side, ir::Program& program)
      : file(file), side(side), build(program), state{OriginTracker(program, file.sources, file.ownership)} {}

  /// Returns why the program is unreliable, or "". A program that exceeds a limit has no code.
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
