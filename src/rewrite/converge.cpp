#include "fixes.h"
#include "predicator.h"

namespace smemlint::rewrite {
namespace {

/// Whether control goes from the statement straight to the end of the branch.
bool endsArm(const Stmt& statement, const Stmt& branch, const KernelAstIndex& syntax) {
  if (&statement == &branch) return true;
  const Stmt& above = *syntax.parent(statement);
  const auto* block = dyn_cast<CompoundStmt>(&above);
  if (block == nullptr || block->body_back() == &statement)
    return isa<CompoundStmt, IfStmt, SwitchStmt, SwitchCase>(above) && endsArm(above, branch, syntax);
  const Stmt& next = **std::next(llvm::find(block->body(), &statement));
  return isa<BreakStmt>(next) && syntax.loopAround(next, /*orSwitch=*/true) == &branch;
}

template <typename Jump>
std::vector<const Jump*> jumpsOutOf(const Stmt& tree, const KernelAstIndex& syntax) {
  std::vector<const Jump*> jumps = nodesIn<Jump>(&tree);
  std::erase_if(jumps, [&](const Jump* jump) {
    const Stmt* left = isa<ReturnStmt>(jump) ? nullptr : syntax.loopAround(*jump, isa<BreakStmt>(jump));
    return !syntax.contains(tree, *jump) || (left != nullptr && syntax.contains(tree, *left));
  });
  return jumps;
}

struct LoopParts {
  const Expr* condition;
  const Stmt* body;
  bool staysFalse;  ///< A thread that failed the condition keeps failing it.
};

LoopParts partsOf(const Stmt& loop, const KernelAstIndex& syntax) {
  if (const auto* plain = dyn_cast<WhileStmt>(&loop)) {
    require(!plain->hasVarStorage());
    return {plain->getCond(), plain->getBody(), isSpeculable(plain->getCond(), syntax.ast)};
  }
  const auto& counted = expect<ForStmt>(&loop);
  require(counted.getConditionVariable() == nullptr);
  const BinaryOperator* test = asUpperBound(counted.getCond());
  const auto* step = dyn_cast_or_null<CompoundAssignOperator>(counted.getInc());
  const bool countsUp = test != nullptr && step != nullptr && step->getOpcode() == BO_AddAssign &&
                        variableNamed(step->getLHS()) == variableNamed(test->getLHS());
  return {counted.getCond(), counted.getBody(), countsUp && isSpeculable(test, syntax.ast)};
}

}  // namespace

Fix moveBarrierBehind(EditBuilder& writer, const Stmt& branch) {
  const KernelAstIndex& syntax = writer.syntax;
  require(jumpsOutOf<BreakStmt>(branch, syntax).empty() && jumpsOutOf<ContinueStmt>(branch, syntax).empty() &&
          jumpsOutOf<ReturnStmt>(branch, syntax).empty());
  std::string barrier;
  for (const CallExpr* call : nodesIn<CallExpr>(&branch)) {
    if (!syntax.holdsBarrier(call)) continue;
    const Stmt& statement = syntax.statementOf(*call);
    require(syntax.isPlainBarrier(statement) && endsArm(statement, branch, syntax));
    // If the removed barrier follows the last `case` label, leave a `break`: a label needs a statement.
    const auto* label = dyn_cast<SwitchCase>(syntax.parent(statement));
    const bool isLast =
        label != nullptr && llvm::to_vector(syntax.parent(*label)->children()).back() == label;
    writer.replace(statement, isLast ? Lines{"break;"} : Lines{});
    barrier = writer.text(statement) + ";";
  }
  writer.insertAfter(branch, {barrier});
  return writer.finish("move the barrier behind the branch");
}

Fix splitBranch(EditBuilder& writer, const Stmt& branch) {
  writer.replace(branch, Predicator(writer).rewriteBranch(expect<IfStmt>(&branch)));
  return writer.finish("split the branch around the barrier");
}

Fix keepThreadsInLoop(EditBuilder& writer, const Stmt& loop, bool byCondition) {
  const KernelAstIndex& syntax = writer.syntax;
  const FunctionDecl& function = syntax.functionOf(loop);
  const auto [condition, body, staysFalse] = partsOf(loop, syntax);
  const auto breaks = jumpsOutOf<BreakStmt>(*body, syntax);
  const auto continues = jumpsOutOf<ContinueStmt>(*body, syntax);
  require(byCondition ? !syntax.holdsBarrier(condition) : breaks.empty() && !continues.empty());
  const std::string active = writer.freshName("active", function);
  std::string running = active;
  Lines lines;

  if (!byCondition) {
    lines = {fmt::format("bool {} = true;", active)};
  } else if (staysFalse && breaks.empty()) {
    writer.replaceTokens(condition->getSourceRange(),
                         fmt::format("__syncthreads_or({})", writer.operand(*condition, BO_Assign)));
    lines = {fmt::format("{}bool {} = {};", continues.empty() ? "const " : "", active,
                         writer.operand(*condition, BO_Assign))};
  } else {
    if (!continues.empty()) {
      running = writer.freshName("running", function);
      lines = {fmt::format("bool {} = {};", active, running)};
    }
    writer.insertBefore(loop, {fmt::format("bool {} = true;", running)});
    if (condition != nullptr) {
      writer.replaceTokens(
          condition->getSourceRange(),
          fmt::format("__syncthreads_or({0} = {0} && {1})", running, writer.operand(*condition, BO_LAnd)));
    } else {
      const auto& endless = cast<ForStmt>(loop);
      require(endless.getInit() == nullptr && endless.getInc() == nullptr);
      writer.replaceTokens({endless.getForLoc(), endless.getRParenLoc()},
                           fmt::format("while (__syncthreads_or({}))", running));
    }
  }
  // After the fix, threads that would have left the loop still run its increment, so that must be harmless.
  if (const auto* counted = dyn_cast<ForStmt>(&loop); counted != nullptr && byCondition)
    require(stepsOwnVariables(*counted, syntax));

  Predicator predicator(writer);
  for (const Stmt* node : nodesIn<Stmt>(body)) {
    if (llvm::is_contained(continues, node) || (llvm::is_contained(breaks, node) && running == active))
      predicator.replaceJump(*node, active + " = false;");
    else if (llvm::is_contained(breaks, node))
      predicator.replaceJump(*node, fmt::format("{} = {} = false;", running, active));
  }
  llvm::append_range(lines, predicator.rewriteBody(*body, active, /*startsTrue=*/!byCondition));
  writer.replaceBody(*body, lines);
  return writer.finish("keep every thread in the loop, and guard its work");
}

Fix keepThreadsInFunction(EditBuilder& writer, const FunctionDecl& function) {
  const Stmt& body = *function.getBody();
  const std::string active = writer.freshName("active", function);
  Predicator predicator(writer);
  for (const ReturnStmt* jump : jumpsOutOf<ReturnStmt>(body, writer.syntax)) {
    require(jump->getRetValue() == nullptr);
    predicator.replaceJump(*jump, active + " = false;");
  }
  Lines lines{fmt::format("bool {} = true;", active)};
  llvm::append_range(lines, predicator.rewriteBody(body, active, /*startsTrue=*/true));
  writer.replaceBody(body, lines);
  return writer.finish("keep every thread in the function, and guard its work");
}

}  // namespace smemlint::rewrite
