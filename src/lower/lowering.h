#pragma once

#include "calls.h"
#include "expressions.h"
#include "statements.h"

namespace smemlint::lower {

/// Turns one function and all that it calls into a program. Every object starts out in memory; ir::simplify
/// moves it to registers.
class Lowering {
 public:
  Lowering(FileContext& file, const Side& side, ir::Program& program)
      : file(file), side(side), build(program), state{Origins(program, file.sources, file.ownership)} {}

  /// Returns why the program is not to be trusted, if it is not. One that has passed a limit has no code.
  std::string lowerRoot(const clang::FunctionDecl& function);

  ir::SiteId site(clang::SourceRange range, ir::Site details = {}) {
    return state.origins.site(range, std::move(details));
  }
  auto sitesAt(clang::SourceRange range) {
    return [this, range](ir::Site details) { return site(range, std::move(details)); };
  }
  [[nodiscard]] bool inCollective() const { return state.origins.position.inCollective; }

  FileContext& file;
  const Side& side;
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
