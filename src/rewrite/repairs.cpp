#include "smemlint/rewrite/repairs.h"

#include "fixes.h"

namespace smemlint::rewrite {
namespace {

class FixCollector {
 public:
  explicit FixCollector(const KernelAstIndex& syntax) : syntax_(syntax) {}

  void operator()(const repair::InsertBarrier& repair) { offer(synchronize, repair); }
  void operator()(const repair::MakeAtomic& repair) { offer(makeAtomic, repair); }
  void operator()(const repair::RaiseSharedLimit& repair) { offer(optIn, repair); }

  void operator()(const repair::SplitDynamicBuffer& repair) {
    for (const bool resizeLaunches : {false, true}) offer(carve, repair, resizeLaunches);
  }

  void operator()(const repair::HoistScratchArrays& repair) {
    for (const bool withBarriers : {false, true}) offer(hoist, repair, withBarriers);
  }

  /// Tries the condition's statement and each enclosing one, since any of them may diverge.
  void operator()(const repair::ConvergeBarrier& repair) {
    const Stmt& cause = syntax_.statementOf(syntax_.nodeAt(repair.condition));
    offer(letAllVote, cause);
    for (const Stmt* at = &cause; at != nullptr; at = syntax_.parent(*at)) {
      if (!syntax_.holdsBarrier(at)) continue;
      if (isa<IfStmt, SwitchStmt>(at)) {
        if (!offer(moveBarrierBehind, *at)) offer(splitBranch, *at);
      } else if (isLoop(*at)) {
        if (at != &cause) offer(keepThreadsInLoop, *at, false);
        offer(keepThreadsInLoop, *at, true);
      }
    }
    if (!nodesIn<ReturnStmt>(&cause).empty()) offer(keepThreadsInFunction, syntax_.functionOf(cause));
  }

  std::vector<Fix> fixes;

 private:
  bool offer(auto write, const auto&... arguments) {
    try {
      EditBuilder writer(syntax_);
      Fix fix = write(writer, arguments...);
      if (llvm::none_of(fixes, [&](const Fix& known) { return known.edits == fix.edits; }))
        fixes.push_back(std::move(fix));
      return true;
    } catch (const EditNotPossible&) {
      return false;
    }
  }

  const KernelAstIndex& syntax_;
};

}  // namespace

std::vector<Fix> writeRepair(const Repair& repair, const lower::KernelSyntax& kernel) {
  // Code with compile errors is missing from the AST, so rewriting around it would delete it.
  if ((kernel.graph.traits(&kernel.function) & CallGraph::kDamaged) != 0 &&
      !std::holds_alternative<repair::InsertBarrier>(repair))
    return {};
  try {
    const KernelAstIndex syntax(kernel.function, kernel.graph);
    FixCollector alternatives(syntax);
    std::visit(alternatives, repair);
    return std::move(alternatives.fixes);
  } catch (const EditNotPossible&) {
    return {};
  }
}

}  // namespace smemlint::rewrite
