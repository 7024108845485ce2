#pragma once

#include "part.h"

namespace smemlint::lower {

/// A call of a built-in or library function, with the lowering state that its handler needs to emit IR.
struct HandledCall : Call, LoweringPart {
  ir::SiteId site(ir::Site details = {}) const { return LoweringPart::site(range, std::move(details)); }
  Value asResult(Value value) const { return build.convert(file.types.scalar(resultType), value); }

  unsigned variant = 0;  ///< Identifies the callee among the functions that share a handler.
};

/// Lowers a call with the callee's special handler if it has one, or else inlines it.
class CallLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value invoke(const Call& call);
  /// Inlines a call of a CUB collective, bypassing its handler, and tags its accesses as internal to CUB.
  Value invokeCollective(const Call& call);
  Value call(const CallExpr& expression, Value destination = kNoValue);
  Call::Argument argument(const Expr& expression);
  Value inlineCall(const Call& call);
  Call::Argument parameter(const ParmVarDecl& declaration);

 private:
  Value objectOf(const CallExpr& expression);
  void assumeUnchecked(const CallExpr& assertion);
  Value invokeBody(const Call& call);
  [[nodiscard]] bool shouldInline(const FunctionDecl& callee);

  unsigned depth_ = 0;
};

/// Turns a call through a pointer or a vtable into a choice among functions.
class IndirectCallLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  void markClass(Value object, const CXXRecordDecl& part, const CXXRecordDecl& whole, SourceRange range);
  Value callVirtual(const Call& call);
  Value callPointer(const Call& call, Value pointer, QualType type);

 private:
  Value classAddress(const CXXRecordDecl& record);
  Value callOneOf(Call call, ArrayRef<CallTarget> candidates, UnknownKind choice, Value pointer);
};

/// Lowers calls of functions with no usable body or handler.
class UnknownCallLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value callUnknown(const Call& call);

 private:
  [[nodiscard]] const ir::Variable* variableAt(Value address) const;
  SmallVector<Value> operandsOf(const Call& call);
  void overwrite(Value address, QualType type, const Call& call, UnknownKind kind, StringRef name,
                 ArrayRef<Value> operands);
  void clobber(Value address, std::int64_t bytes, const Call& call);
  void clobberPointees(Value object, QualType type, const Call& call);
  Value callUnknownOnDevice(const Call& call, const std::string& name);
  void markUnseenCode(const Call& call, bool isQuery);
  Value callUnknownOnHost(const Call& call, const std::string& name);
};

class LaunchLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value kernelCall(const CUDAKernelCallExpr& expression);
  /// Emits a launch. `configuration` holds 3 grid extents, 3 block extents and the dynamic shared bytes, then
  /// optionally 3 cluster extents and whether all launch attributes are understood.
  void launch(Value kernel, ArrayRef<Value> configuration, ArrayRef<Call::Argument> arguments,
              SourceRange range, const Expr* size);
  /// `array` points to the addresses of the arguments.
  void launchWithArray(const Call::Argument& kernel, ArrayRef<Value> configuration, Value array,
                       SourceRange range, const Expr* size);
};

/// The operand at `position` in `<<<grid, block, bytes, stream>>>`, or null.
const Expr* configurationOperand(const CUDAKernelCallExpr& launch, unsigned position);

}  // namespace smemlint::lower
