#include "fixes.h"
#include "predicator.h"

namespace smemlint::rewrite {

Fix synchronize(EditBuilder& writer, const repair::InsertBarrier& repair) {
  using Side = Predicator::Side;
  const KernelAstIndex& syntax = writer.syntax;
  const std::string barrier = repair.warp ? "__syncwarp()" : "__syncthreads()";
  const std::string call = barrier + ";";
  llvm::MapVector<const IfStmt*, std::unique_ptr<Predicator>> branches;
  bool splits = false;
  bool safe = repair.suitsEveryLaunch && (!repair.warp || hasSameLaunchesInEveryBuild(syntax));
  for (const auto& [where, side, branchAt] : repair.points) {
    const Stmt& statement = syntax.nodeAt(where);
    syntax.requireDeviceOnly(statement);
    // A label is unsafe: a jump to it would skip a barrier inserted before it.
    safe &= isOnlyInThisKernel(syntax, statement) && !isa<LabelStmt>(statement);
    splits |= side == Side::Within;
    if (branchAt.valid()) {
      const auto& branch = expect<IfStmt>(&syntax.nodeAt(branchAt));
      require(syntax.contains(branch, statement) && &syntax.statementOf(statement) == &statement);
      if (!branches.contains(&branch)) branches[&branch] = std::make_unique<Predicator>(writer);
      branches[&branch]->addBarrier(statement, side, call);
    } else if (side == Side::Before) {
      writer.insertBefore(statement, {call});
    } else if (side == Side::After) {
      writer.insertAfter(statement, {call});
    } else {
      const Assignment assignment(writer, statement);
      const std::string name = writer.freshName("operand", syntax.functionOf(statement));
      writer.replace(statement, {fmt::format("const auto {} = {};", name, assignment.value), call,
                                 fmt::format("{} {};", assignment.store, name)});
    }
  }
  for (const auto& [branch, predicator] : branches)
    writer.replace(*branch, predicator->rewriteBranch(*branch));
  return writer.finish(splits             ? "read, then " + barrier + ", then write"
                       : branches.empty() ? "insert " + barrier
                                          : "split the branch around " + barrier,
                       safe && branches.empty());
}

}  // namespace smemlint::rewrite
