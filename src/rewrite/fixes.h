#pragma once

#include "writer.h"

/// One function for each way to write a repair. Each throws Unwritable where it does not apply.
namespace smemlint::rewrite {

Fix synchronize(Writer& writer, const repair::Synchronize& repair);
Fix makeAtomic(Writer& writer, const repair::MakeAtomic& repair);

/// For a branch whose every barrier is the last thing that its arm does.
Fix moveBarrierBehind(Writer& writer, const clang::Stmt& branch);
Fix splitBranch(Writer& writer, const clang::Stmt& branch);
/// For a loop that threads leave at different times, by its condition or by jumps.
Fix keepThreadsInLoop(Writer& writer, const clang::Stmt& loop, bool byCondition);
Fix keepThreadsInFunction(Writer& writer, const clang::FunctionDecl& function);
/// For `condition && vote(predicate)`, in which the others can take part without swaying the result.
Fix letAllVote(Writer& writer, const clang::Stmt& statement);

Fix carve(Writer& writer, const repair::Carve& repair, bool resizeLaunches);
Fix hoist(Writer& writer, const repair::Hoist& repair, bool withBarriers);
Fix optIn(Writer& writer, const repair::OptIn& repair);

}  // namespace smemlint::rewrite
