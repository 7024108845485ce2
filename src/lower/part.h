#pragma once

#include "state.h"

namespace smemlint::lower {

class Lowering;
class MemoryLowering;
class VariableLowering;
class ConstantLowering;
class LvalueLowering;
class RvalueLowering;
class InitializerLowering;
class CallLowering;
class IndirectCallLowering;
class UnknownCallLowering;
class LaunchLowering;
class StatementLowering;
class CleanupLowering;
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
  const HostDeviceTraits& side;
  ir::Builder& build;
  LoweringState& state;
  MemoryLowering& memory;
  VariableLowering& variables;
  ConstantLowering& constants;
  LvalueLowering& lvalues;
  RvalueLowering& rvalues;
  InitializerLowering& initializers;
  CallLowering& calls;
  IndirectCallLowering& indirectCalls;
  UnknownCallLowering& unknownCalls;
  LaunchLowering& launches;
  StatementLowering& statements;
  CleanupLowering& cleanups;
  ErrorRecovery& recovery;
};

}  // namespace smemlint::lower
