#pragma once

#include "writer.h"

/// One function for each way to write a repair. Each throws EditNotPossible where it does not apply.
namespace smemlint::rewrite {

Fix synchronize(EditBuilder& writer, const repair::InsertBarrier& repair);
Fix makeAtomic(EditBuilder& writer, const repair::MakeAtomic& repair);

/// Replaces the barriers that end the arms of an `if` or `switch` with one barrier after it.
Fix moveBarrierBehind(EditBuilder& writer, const Stmt& branch);
Fix splitBranch(EditBuilder& writer, const Stmt& branch);
/// Makes all threads run every iteration, so that all reach the loop's barriers. `byCondition` is true if the
/// loop's condition diverges, and false if only its jumps do.
Fix keepThreadsInLoop(EditBuilder& writer, const Stmt& loop, bool byCondition);
Fix keepThreadsInFunction(EditBuilder& writer, const FunctionDecl& function);
/// Moves a vote like `__syncthreads_or` out of `condition && vote(x)`, so that all threads reach it.
Fix letAllVote(EditBuilder& writer, const Stmt& statement);

Fix carve(EditBuilder& writer, const repair::SplitDynamicBuffer& repair, bool resizeLaunches);
Fix hoist(EditBuilder& writer, const repair::HoistScratchArrays& repair, bool withBarriers);
Fix optIn(EditBuilder& writer, const repair::RaiseSharedLimit& repair);

/// Where an expression is to be written: in a device function, or among the arguments of a launch.
struct ExpressionScope {
  const FunctionDecl* function;
  const CUDAKernelCallExpr* launch = nullptr;
};

/// Source text for the number of elements that the kernel stores, parenthesised if `asFactor` needs it.
/// Throws EditNotPossible if the indices have no bound.
std::string extentOf(const VarDecl& array, const EditBuilder& writer, ExpressionScope site, bool asFactor);

// The analysis covers one kernel in one build. These checks ensure that an edit affects nothing else.

/// Whether a node runs only as a part of this kernel, and the kernel has the same code in every build.
bool isOnlyInThisKernel(const KernelAstIndex& syntax, const Stmt& node);
bool hasSameLaunchesInEveryBuild(const KernelAstIndex& syntax);

}  // namespace smemlint::rewrite
