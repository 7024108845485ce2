#pragma once

#include "side.h"
#include "state.h"

namespace smemlint::lower {

class Lowering;
class Memory;
class Variables;
class Constants;
class Lvalues;
class Rvalues;
class Initializers;
class Calls;
class IndirectCalls;
class UnknownCalls;
class Launches;
class Statements;
class Cleanups;
class ErrorRecovery;

/// One job of a lowering. The grammar is recursive, so each part can call the public members of the others.
class Part {
 public:
  explicit Part(Lowering& whole);

  ir::SiteId site(clang::SourceRange range, ir::Site details = {}) {
    return state.origins.site(range, std::move(details));
  }

  Lowering& lowering;
  FileContext& file;
  const Side& side;
  ir::Builder& build;

 protected:
  LoweringState& state;
  Memory& memory;
  Variables& variables;
  Constants& constants;
  Lvalues& lvalues;
  Rvalues& rvalues;
  Initializers& initializers;
  Calls& calls;
  IndirectCalls& indirectCalls;
  UnknownCalls& unknownCalls;
  Launches& launches;
  Statements& statements;
  Cleanups& cleanups;
  ErrorRecovery& recovery;
};

}  // namespace smemlint::lower
