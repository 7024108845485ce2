#include "fixes.h"

namespace smemlint::rewrite {
namespace {

/// The predicate value that does not affect a vote's result. Looks through trivial wrapper functions.
bool neutralBallot(const CallExpr& call, const KernelAstIndex& syntax) {
  const FunctionDecl& callee = expect<FunctionDecl>(calleeOf(call));
  require(call.getNumArgs() == 1);
  if (!syntax.deviceFunctions.contains(&callee)) {
    const std::string name = callee.getNameAsString();
    require(name == "__syncthreads_or" || name == "__syncthreads_count" || name == "__syncthreads_and");
    return name == "__syncthreads_and";
  }
  const auto& body = expect<CompoundStmt>(callee.getBody());
  const std::vector<const CallExpr*> calls = nodesIn<CallExpr>(&body);
  require(body.size() == 1 && calls.size() == 1 && calls[0]->getNumArgs() == 1);
  const Expr* result = expect<Expr>(expect<ReturnStmt>(body.body_front()).getRetValue()).IgnoreParenCasts();
  if (const auto* test = dyn_cast<BinaryOperator>(result);
      test != nullptr && test->isComparisonOp() && test->getRHS()->isEvaluatable(syntax.ast))
    result = test->getLHS()->IgnoreParenCasts();
  require(result == calls[0] && variableNamed(calls[0]->getArg(0)) == callee.getParamDecl(0));
  return neutralBallot(*calls[0], syntax);
}

}  // namespace

Fix letAllVote(EditBuilder& writer, const Stmt& statement) {
  const KernelAstIndex& syntax = writer.syntax;
  require(!isLoop(statement));
  for (const BinaryOperator* logical : nodesIn<BinaryOperator>(&statement)) {
    if (!logical->isLogicalOp() || &syntax.statementOf(*logical) != &statement ||
        !syntax.holdsBarrier(logical->getRHS()))
      continue;
    const auto& call = expect<CallExpr>(logical->getRHS()->IgnoreParenImpCasts());
    const Expr& condition = *logical->getLHS();
    require(isSpeculable(&condition, syntax.ast) && logical->getOperatorLoc().isFileID());
    const bool neutral = neutralBallot(call, syntax);
    // Threads that skipped the vote now pass the value that cannot change its result.
    const std::string test = (logical->getOpcode() == BO_LAnd) == neutral
                                 ? "!(" + writer.text(condition) + ")"
                                 : writer.operand(condition, BO_LAnd);
    const std::string name = writer.freshName("vote", syntax.functionOf(statement));
    writer.insertBefore(
        statement, {fmt::format("const auto {} = {}({} {} {});", name, writer.text(*call.getCallee()), test,
                                neutral ? "||" : "&&", writer.operand(*call.getArg(0), BO_LAnd))});
    writer.replaceTokens(call.getSourceRange(), name);
  }
  return writer.finish("let the whole block vote");
}

}  // namespace smemlint::rewrite
