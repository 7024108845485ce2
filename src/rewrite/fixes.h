#pragma once

#include "writer.h"

/// One function for each way to write a repair. Each throws Unwritable where it does not apply.
namespace smemlint::rewrite {

Fix synchronize(Writer& writer, const repair::Synchronize& repair);
Fix makeAtomic(Writer& writer, const repair::MakeAtomic& repair);

/// Applies if every barrier in the branch ends its arm.
Fix moveBarrierBehind(Writer& writer, const Stmt& branch);
Fix splitBranch(Writer& writer, const Stmt& branch);
/// Applies to a loop that threads leave at different iterations, by its condition or by jumps.
Fix keepThreadsInLoop(Writer& writer, const Stmt& loop, bool byCondition);
Fix keepThreadsInFunction(Writer& writer, const FunctionDecl& function);
/// Rewrites `condition && vote(predicate)` so that all threads vote, the extra ones neutrally.
Fix letAllVote(Writer& writer, const Stmt& statement);

Fix carve(Writer& writer, const repair::Carve& repair, bool resizeLaunches);
Fix hoist(Writer& writer, const repair::Hoist& repair, bool withBarriers);
Fix optIn(Writer& writer, const repair::OptIn& repair);

/// Where an expression is to be written: in a device function, or among the arguments of a launch.
struct UseSite {
  const FunctionDecl* function;
  const CUDAKernelCallExpr* launch = nullptr;
};

/// Source text for the number of elements that the kernel stores, parenthesised if `asFactor` needs it.
/// Throws Unwritable if the indices have no bound.
std::string extentOf(const VarDecl& array, const Writer& writer, UseSite site, bool asFactor);

// A proof on the IR covers one kernel, build and instantiation. These checks extend it to the source.

/// Whether a node runs only as a part of this kernel, and the kernel has the same code in every build.
bool isOnlyInThisKernel(const Syntax& syntax, const Stmt& node);
bool hasSameLaunchesInEveryBuild(const Syntax& syntax);

}  // namespace smemlint::rewrite
