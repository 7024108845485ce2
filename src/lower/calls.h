#pragma once

#include "part.h"

namespace smemlint::lower {

/// Lowers a call by its model, or else inlines it.
class Calls : public Part {
 public:
  using Part::Part;

  ir::Value invoke(const Call& call);
  /// Without its model, and marking its accesses as those of a collective.
  ir::Value invokeCollective(const Call& call);
  ir::Value call(const clang::CallExpr& expression, ir::Value destination = ir::kNoValue);
  Call::Argument argument(const clang::Expr& expression);
  ir::Value inlineCall(const Call& call);
  Call::Argument parameter(const clang::ParmVarDecl& declaration);

 private:
  ir::Value objectOf(const clang::CallExpr& expression);
  void assumeUnchecked(const clang::CallExpr& assertion);
  ir::Value invokeBody(const Call& call);
  [[nodiscard]] bool shouldInline(const clang::FunctionDecl& callee);

  unsigned depth_ = 0;
};

/// Turns a call through a pointer or a vtable into a choice among functions.
class IndirectCalls : public Part {
 public:
  using Part::Part;

  void markClass(ir::Value object, const clang::CXXRecordDecl& part, const clang::CXXRecordDecl& whole,
                 clang::SourceRange range);
  ir::Value callVirtual(const Call& call);
  ir::Value callPointer(const Call& call, ir::Value pointer, clang::QualType type);

 private:
  ir::Value classAddress(const clang::CXXRecordDecl& record);
  ir::Value callOneOf(Call call, llvm::ArrayRef<Candidate> candidates, ir::UnknownKind choice,
                      ir::Value pointer);
};

/// Calls of functions that are neither inlined nor modelled.
class UnknownCalls : public Part {
 public:
  using Part::Part;

  ir::Value callUnknown(const Call& call);

 private:
  [[nodiscard]] const ir::Variable* variableAt(ir::Value address) const;
  llvm::SmallVector<ir::Value> operandsOf(const Call& call);
  void overwrite(ir::Value address, clang::QualType type, const Call& call, ir::UnknownKind kind,
                 llvm::StringRef name, llvm::ArrayRef<ir::Value> operands);
  void clobber(ir::Value address, std::int64_t bytes, const Call& call);
  void clobberPointees(ir::Value object, clang::QualType type, const Call& call);
  ir::Value callUnknownOnDevice(const Call& call, const std::string& name);
  ir::Value callUnknownOnHost(const Call& call, const std::string& name);
};

/// Kernel launches.
class Launches : public Part {
 public:
  using Part::Part;

  ir::Value kernelCall(const clang::CUDAKernelCallExpr& expression);
  /// `configuration` holds the grid's, the block's and the dynamic size's seven operands.
  /// `configuration` is grid, block and bytes, and then the cluster and ir::kAllConsumed if the launch may
  /// have attributes.
  void launch(ir::Value kernel, llvm::ArrayRef<ir::Value> configuration,
              llvm::ArrayRef<Call::Argument> arguments, clang::SourceRange range, const clang::Expr* size);
  /// `array` points to the addresses of the arguments.
  void launchWithArray(const Call::Argument& kernel, llvm::ArrayRef<ir::Value> configuration, ir::Value array,
                       clang::SourceRange range, const clang::Expr* size);
};

/// The grid, the block, the size or the stream between a launch's chevrons; null if it has no such operand.
const clang::Expr* configurationOperand(const clang::CUDAKernelCallExpr& launch, unsigned position);

}  // namespace smemlint::lower
