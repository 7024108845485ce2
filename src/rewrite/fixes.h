#pragma once

#include "writer.h"

/// One function for each way to write a repair. Each throws EditNotPossible where it does not apply.
namespace smemlint::rewrite {

Fix synchronize(EditBuilder& writer, const repair::InsertBarrier& repair);
Fix makeAtomic(EditBuilder& writer, const repair::MakeAtomic& repair);

/// Applies if every barrier in the branch ends its arm.
Fix moveBarrierBehind(EditBuilder& writer, const Stmt& branch);
Fix splitBranch(EditBuilder& writer, const Stmt& branch);
/// Applies to a loop that threads leave at different iterations, by its condition or by jumps.
Fix keepThreadsInLoop(EditBuilder& writer, const Stmt& loop, bool byCondition);
Fix keepThreadsInFunction(EditBuilder& writer, const FunctionDecl& function);
/// Rewrites `condition && vote(predicate)` so that all threads vote, the extra ones neutrally.
Fix letAllVote(EditBuilder& writer, const Stmt& statement);

Fix carve(EditBuilder& writer, const repair::SplitDynamicBuffer& repair, bool resizeLaunches);
Fix hoist(EditBuilder& writer, const repair::HoistScratchArrays& repair, bool withBarriers);
Fix optIn(EditBuilder& writer, const repair::RaiseSharedLimit& repair);

/// Where an expression is to be written: in a device function, or among the arguments of a launch.
struct UseSite {
  const FunctionDecl* function;
  const CUDAKernelCallExpr* launch = nullptr;
};

/// Source text for the number of elements that the kernel stores, parenthesised if `asFactor` needs it.
/// Throws EditNotPossible if the indices have no bound.
std::string extentOf(const VarDecl& array, const EditBuilder& writer, UseSite site, bool asFactor);

// A proof on the IR covers one kernel, build and instantiation. These checks extend it to the source.

/// Whether a node runs only as a part of this kernel, and the kernel has the same code in every build.
bool isOnlyInThisKernel(const FunctionSyntax& syntax, const Stmt& node);
bool hasSameLaunchesInEveryBuild(const FunctionSyntax& syntax);

}  // namespace smemlint::rewrite
