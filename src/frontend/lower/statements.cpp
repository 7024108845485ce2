#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "../models/ptx.h"
#include "lowering.h"

namespace smemlint::frontend {

using namespace clang;
using ir::Op;
using ir::Value;

void Lowering::statement(const Stmt* source, bool inBraces) {
  if (source == nullptr || !refusal_.empty()) return;
  const llvm::SaveAndRestore position(origins_.position);
  origins_.enterStatement(*source, inBraces);
  statement_ = source;
  dispatch(*source);
}

void Lowering::dispatch(const Stmt& source) {
  if (const auto* expression = dyn_cast<Expr>(&source)) {
    discard(*expression);
  } else if (const auto* block = dyn_cast<CompoundStmt>(&source)) {
    compound(*block);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(&source)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
    }
  } else if (const auto* returned = dyn_cast<ReturnStmt>(&source)) {
    returnFrom(*returned);
  } else if (const auto* test = dyn_cast<IfStmt>(&source)) {
    branch(*test);
  } else if (const auto* counted = dyn_cast<ForStmt>(&source)) {
    if (counted->getInit() != nullptr) dispatch(*counted->getInit());
    loop(
        source, counted->getConditionVariableDeclStmt(), counted->getCond(),
        [&] { statement(counted->getBody()); }, counted->getInc());
  } else if (const auto* guarded = dyn_cast<WhileStmt>(&source)) {
    loop(
        source, guarded->getConditionVariableDeclStmt(), guarded->getCond(),
        [&] { statement(guarded->getBody()); }, nullptr);
  } else if (const auto* repeated = dyn_cast<DoStmt>(&source)) {
    loop(source, nullptr, repeated->getCond(), [&] { statement(repeated->getBody()); }, nullptr);
  } else if (const auto* range = dyn_cast<CXXForRangeStmt>(&source);
             range != nullptr && range->getCond() != nullptr) {
    for (const Stmt* part : std::initializer_list<const Stmt*>{range->getInit(), range->getRangeStmt(),
                                                               range->getBeginStmt(), range->getEndStmt()})
      statement(part);
    const auto body = [&] {
      dispatch(*range->getLoopVarStmt());
      statement(range->getBody());
    };
    loop(source, nullptr, range->getCond(), body, range->getInc());
  } else if (const auto* selection = dyn_cast<SwitchStmt>(&source)) {
    switchOn(*selection);
  } else if (isa<BreakStmt>(source) && !active_->breaks.empty()) {
    build.leave(active_->breaks.back());
  } else if (isa<ContinueStmt>(source) && !active_->continues.empty()) {
    build.leave(active_->continues.back());
  } else if (const auto* jump = dyn_cast<GotoStmt>(&source);
             jump != nullptr && active_->labels.contains(jump->getLabel())) {
    build.leave(active_->labels[jump->getLabel()]);
  } else if (const auto* labelled = dyn_cast<LabelStmt>(&source)) {
    dispatch(*labelled->getSubStmt());
  } else if (const auto* attributed = dyn_cast<AttributedStmt>(&source)) {
    // A barrier must not come between `#pragma unroll` and its loop.
    statement(attributed->getSubStmt());
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(&source)) {
    statement(attempt->getTryBlock());
  } else if (const auto* code = dyn_cast<GCCAsmStmt>(&source)) {
    assembly(*code);
  } else if (!isa<NullStmt>(source)) {
    opaque(ir::OpaqueKind::Control, "this jump is not modelled", source.getSourceRange());
  }
}

/// A forward `goto` leaves a block that ends at its label. A backward one repeats a loop that runs from the
/// label to the next.
void Lowering::compound(const CompoundStmt& block, llvm::function_ref<void(const Expr&)> last) {
  for (const Stmt* child : llvm::reverse(block.body())) {
    if (const auto* label = dyn_cast<LabelStmt>(child))
      active_->labels[label->getDecl()] = build.open(Op::Block);
  }
  const LabelDecl* current = nullptr;
  ir::Scope repeat = 0;
  const auto endLabel = [&] {
    if (current == nullptr) return;
    build.leave(repeat);
    build.close(active_->labels[current]);
    build.close(repeat);
    active_->labels.erase(current);
  };

  const bool damaged = (file.graph.traits(active_->function) & CallGraph::kDamaged) != 0;
  SourceLocation done = damaged ? file.sources.characters(block.getLBracLoc()).getEnd() : SourceLocation();
  for (const Stmt* child : block.body()) {
    const SourceRange text = damaged ? file.sources.characters(child->getSourceRange()) : SourceRange();
    if (damaged && text.isValid())
      loseErrors({done, text.getBegin().getLocWithOffset(-1)}, claimedErrors_.size(), true);
    const std::size_t claimed = claimedErrors_.size();
    if (const auto* label = dyn_cast<LabelStmt>(child)) {
      endLabel();
      current = label->getDecl();
      build.close(active_->labels[current]);
      repeat = build.open(Op::Loop, site(label->getIdentLoc()));
      active_->labels[current] = build.open(Op::Block);
    }
    if (last && child == block.body_back() && isa<Expr>(child))
      last(*cast<Expr>(child));
    else
      statement(child, true);
    if (!damaged || text.isInvalid()) continue;
    loseErrors(text, claimed, false);
    done = text.getEnd().getLocWithOffset(1);
  }
  if (damaged)
    loseErrors({done, file.sources.characters(block.getRBracLoc()).getBegin()}, claimedErrors_.size(), true);
  endLabel();
  destroy(block);
}

void Lowering::destroy(const CompoundStmt& block) {
  if (onHost()) return;
  for (const Stmt* child : llvm::reverse(block.body())) {
    const auto* declarations = dyn_cast<DeclStmt>(child);
    const auto* variable = declarations != nullptr ? dyn_cast<VarDecl>(*declarations->decl_begin()) : nullptr;
    if (variable == nullptr || !variable->hasLocalStorage() || !active_->variables.contains(variable))
      continue;
    const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
    if (record == nullptr || isShared(*variable) || record->hasTrivialDestructor() ||
        file.sources.isSystem(record->getLocation()))
      continue;
    invoke({.callee = record->getDestructor(),
            .range = block.getRBracLoc(),
            .self = active_->variables[variable].value,
            .resultType = file.ast.VoidTy});
  }
}

void Lowering::branch(const IfStmt& source) {
  if (source.isConsteval())
    return statement(source.isNegatedConsteval() ? source.getThen() : source.getElse());
  statement(source.getInit());
  statement(source.getConditionVariableDeclStmt());
  const Value test = condition(*source.getCond());
  if (const auto known = build.constantOf(test))
    return statement(*known != 0 ? source.getThen() : source.getElse());
  const ir::Scope scope = build.open(Op::If, site(source.getCond()->getSourceRange()), test);
  statement(source.getThen());
  build.otherwise(scope);
  statement(source.getElse());
  build.close(scope);
}

void Lowering::loop(const Stmt& source, const Stmt* declaration, const Expr* test,
                    llvm::function_ref<void()> body, const Expr* step) {
  const ir::Scope whole = build.open(Op::Loop, site(source.getBeginLoc()));
  const auto leaveIfDone = [&] {
    statement(declaration);
    if (test != nullptr)
      build.when(build.negate(condition(*test)), site(test->getSourceRange()), [&] { build.leave(whole); });
  };
  if (!isa<DoStmt>(source)) leaveIfDone();
  active_->breaks.push_back(whole);
  active_->continues.push_back(build.open(Op::Block));
  body();
  build.close(active_->continues.pop_back_val());
  active_->breaks.pop_back();
  if (step != nullptr) discard(*step);
  if (isa<DoStmt>(source)) leaveIfDone();
  build.close(whole);
}

/// Each label ends a block, which the test of that label leaves.
void Lowering::switchOn(const SwitchStmt& source) {
  statement(source.getInit());
  statement(source.getConditionVariableDeclStmt());
  const Value selector = value(*source.getCond());
  const auto* block = dyn_cast<CompoundStmt>(source.getBody());
  SmallVector<const Stmt*> children;
  for (const Stmt* child :
       block != nullptr ? SmallVector<const Stmt*>(block->body()) : SmallVector{source.getBody()}) {
    for (; isa<SwitchCase>(child); child = cast<SwitchCase>(child)->getSubStmt()) children.push_back(child);
    children.push_back(child);
  }

  active_->breaks.push_back(build.open(Op::Block));
  ir::Scope fallback = active_->breaks.back();
  llvm::SmallDenseMap<const Stmt*, ir::Scope> entries;
  for (const Stmt* child : llvm::reverse(children)) {
    if (isa<SwitchCase>(child)) entries[child] = build.open(Op::Block);
    if (isa<DefaultStmt>(child)) fallback = entries[child];
  }
  const auto equals = [&](const CaseStmt& label) {
    const Value low = value(*label.getLHS());
    if (label.getRHS() == nullptr) return build.binary(Op::Eq, selector, low);
    return build.binary(Op::And, build.binary(Op::Le, low, selector),
                        build.binary(Op::Le, selector, value(*label.getRHS())));
  };
  for (const Stmt* child : children) {
    if (const auto* label = dyn_cast<CaseStmt>(child))
      build.when(equals(*label), site(source.getCond()->getSourceRange()),
                 [&] { build.leave(entries[child]); });
  }
  build.leave(fallback);

  // With a constant selector, the other cases may be large and are never reached.
  const bool decided = build.constantOf(selector).has_value();
  const auto taken = llvm::find_if(children, [&](const Stmt* child) {
    return decided && isa<CaseStmt>(child) && build.constantOf(equals(*cast<CaseStmt>(child))) == 1;
  });
  bool live = !decided;
  for (const Stmt* child : children) {
    if (isa<SwitchCase>(child)) {
      build.close(entries[child]);
      live |= taken != children.end() ? child == *taken : isa<DefaultStmt>(child);
    } else if (live || isa<DeclStmt>(child)) {
      statement(child, block != nullptr);
      live = !decided || (live && !isa<BreakStmt, ReturnStmt>(child));
    }
  }
  build.close(active_->breaks.pop_back_val());
}

void Lowering::returnFrom(const ReturnStmt& source) {
  const QualType type = active_->function->getReturnType();
  if (const Expr* result = source.getRetValue()) {
    if (type->isVoidType() || (!Types::isScalar(type) && active_->result == ir::kNoValue)) {
      discard(*result);
    } else if (!Types::isScalar(type)) {
      initialize(active_->result, *result);
    } else {
      const Value returned = type->isReferenceType() ? place(*result).address : value(*result);
      const auto* body = dyn_cast<CompoundStmt>(active_->function->getBody());
      // A lone return passes its value on as it is, so that constants and addresses stay visible.
      if (active_->result == ir::kNoValue && body != nullptr && body->body_back() == &source) {
        active_->result = returned;
      } else {
        if (active_->result == ir::kNoValue)
          active_->result = build.program().newRegister(file.types.scalar(type));
        build.assign(active_->result, returned);
      }
    }
  }
  if (isKernel(*active_->function) && &source != lastStatement_)
    build.emit({.op = Op::Exit, .site = site(source.getSourceRange())});
  else
    build.leave(active_->body);
}

void Lowering::assembly(const GCCAsmStmt& source) {
  SmallVector<Value> operands;
  SmallVector<Place> outputs;
  for (unsigned i = 0; i < source.getNumOutputs(); ++i) {
    const Expr& output = *source.getOutputExpr(i);
    outputs.push_back(place(output));
    operands.push_back(build.program().newRegister(file.types.scalar(output.getType())));
    if (source.isOutputPlusConstraint(i)) build.assign(operands.back(), read(outputs.back(), output));
  }
  for (unsigned i = 0; i < source.getNumInputs(); ++i) {
    const Expr& input = *source.getInputExpr(i);
    const Value given =
        Types::isScalar(input.getType()) ? value(input) : load(place(input).address, input.getType(), {});
    operands.push_back(given);
    // A digit ties the input to the output of that number.
    if (unsigned tied = 0;
        !StringRef(source.getInputConstraint(i)).getAsInteger(10, tied) && tied < outputs.size())
      build.assign(operands[tied], given);
  }
  if (!onHost())
    PtxLowering(*this, operands, outputs.size(), source.getSourceRange()).lower(source.getAsmString());
  for (const auto [index, output] : llvm::enumerate(outputs)) {
    const Expr& target = *source.getOutputExpr(index);
    write(output, operands[index], target.getType(), target.getSourceRange());
  }
}

}  // namespace smemlint::frontend
