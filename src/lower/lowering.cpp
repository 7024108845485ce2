#include "lowering.h"

#include "smemlint/ir/pairs.h"
#include "smemlint/ir/retries.h"
#include "smemlint/ir/simplify.h"
#include "smemlint/ir/spin_loops.h"
#include "smemlint/ir/verify.h"

namespace smemlint::lower {

LoweringPart::LoweringPart(Lowering& whole)
    : file(whole.file),
      side(whole.side),
      build(whole.build),
      state(whole.state),
      memory(whole.memory),
      variables(whole.variables),
      constants(whole.constants),
      lvalues(whole.lvalues),
      rvalues(whole.rvalues),
      initializers(whole.initializers),
      calls(whole.calls),
      indirectCalls(whole.indirectCalls),
      unknownCalls(whole.unknownCalls),
      launches(whole.launches),
      statements(whole.statements),
      cleanups(whole.cleanups),
      recovery(whole.recovery) {}

std::string Lowering::lowerRoot(const FunctionDecl& function) {
  Call root{.callee = &function, .resultType = function.getReturnType()};
  if (isa<CXXMethodDecl>(function)) root.self = build.unknown(Type::Ptr, UnknownKind::Input, "this");
  if (!TypeLowering::isScalar(root.resultType)) root.destination = memory.temporary(root.resultType);
  state.origins.enterCall(function, {});
  for (const ParmVarDecl* declaration : function.parameters())
    root.args.push_back(calls.parameter(*declaration));
  if (const auto* body = dyn_cast<CompoundStmt>(function.getBody())) state.lastStatement = body->body_back();
  const Value result = calls.inlineCall(root);
  // Store the result so that it is not removed as dead: a host function may return a kernel's address.
  if (result != kNoValue)
    memory.store(build.unknown(Type::Ptr, UnknownKind::Input, "the caller"), result, root.resultType, {});
  if (!state.refusal.empty()) build.program().code.clear();
  ir::verify(build.program(), build.program().code);
  ir::simplify(build.program());
  if (ir::waitInsteadOfRetrying(build.program())) ir::simplify(build.program());
  if (side.hasThreads) {
    ir::yieldInSpinLoops(build.program());
    ir::lingerBeforeSignals(build.program());
    ir::mapToEvenBlocks(build.program());
  }
  ir::verify(build.program(), build.program().code);
  state.origins.resolve();
  return state.refusal.empty() && state.losesJump ? "it has a jump that is not modelled" : state.refusal;
}

}  // namespace smemlint::lower
