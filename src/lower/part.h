#pragma once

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

/// Base of the components that lower the AST to IR. C++ constructs nest, so each can call the others.
struct LoweringPart {
  explicit LoweringPart(Lowering& whole);

  ir::SiteId site(SourceRange range, ir::Site details = {}) const {
    return state.origins.site(range, std::move(details));
  }
  auto sitesAt(SourceRange range) const {
    return [this, range](ir::Site details) { return site(range, std::move(details)); };
  }

  FileContext& file;
  const SideTraits& side;
  ir::Builder& build;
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
