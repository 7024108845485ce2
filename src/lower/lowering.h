#pragma once

#include "calls.h"
#include "expressions.h"
#include "statements.h"

namespace smemlint::lower {

/// Lowers one function, with all calls inlined. Locals start in memory; ir::simplify promotes them to
/// registers.
class Lowering {
 public:
  Lowering(FileContext& file, const HostDeviceTraits& side, ir::Program& program)
      : file(file),
        side(side),
        build(program),
        state{LocationTracker(program, file.sources, file.ownership)} {}

  /// Lowers `function`. Returns why the IR is unreliable, or "". If a limit is exceeded, the IR is left
  /// empty.
  std::string lowerRoot(const FunctionDecl& function);

  FileContext& file;
  const HostDeviceTraits& side;
  ir::Builder build;
  LoweringState state;
  MemoryLowering memory{*this};
  VariableLowering variables{*this};
  ConstantLowering constants{*this};
  LvalueLowering lvalues{*this};
  RvalueLowering rvalues{*this};
  InitializerLowering initializers{*this};
  CallLowering calls{*this};
  IndirectCallLowering indirectCalls{*this};
  UnknownCallLowering unknownCalls{*this};
  LaunchLowering launches{*this};
  StatementLowering statements{*this};
  CleanupLowering cleanups{*this};
  ErrorRecovery recovery{*this};
};

}  // namespace smemlint::lower
