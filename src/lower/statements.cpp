#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lowering.h"
#include "smemlint/ptx/assembly.h"

namespace smemlint::lower {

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

/// The body of a branch or a loop is a scope even without braces.
void Lowering::substatement(const Stmt* source) {
  if (source != nullptr) inScope(source->getEndLoc(), [&] { statement(source); });
}

Value Lowering::test(const Expr& expression) {
  Value result = ir::kNoValue;
  fullExpression([&] { result = condition(expression); });
  return result;
}

void Lowering::dispatch(const Stmt& source) {
  if (const auto* expression = dyn_cast<Expr>(&source)) {
    fullExpression([&] { discard(*expression); });
  } else if (const auto* block = dyn_cast<CompoundStmt>(&source)) {
    compound(*block);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(&source)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
    }
  } else if (const auto* returned = dyn_cast<ReturnStmt>(&source)) {
    returnFrom(*returned);
  } else if (const auto* choice = dyn_cast<IfStmt>(&source)) {
    inScope(source.getEndLoc(), [&] { branch(*choice); });
  } else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(source)) {
    inScope(source.getEndLoc(), [&] { anyLoop(source); });
  } else if (const auto* selection = dyn_cast<SwitchStmt>(&source)) {
    inScope(source.getEndLoc(), [&] { switchOn(*selection); });
  } else if (isa<BreakStmt>(source) && !active_->breaks.empty()) {
    jump(active_->breaks.back());
  } else if (isa<ContinueStmt>(source) && !active_->continues.empty()) {
    jump(active_->continues.back());
  } else if (const auto* go = dyn_cast<GotoStmt>(&source);
             go != nullptr && active_->labels.contains(go->getLabel())) {
    jump(active_->labels[go->getLabel()]);
  } else if (const auto* labelled = dyn_cast<LabelStmt>(&source)) {
    dispatch(*labelled->getSubStmt());
  } else if (const auto* attributed = dyn_cast<AttributedStmt>(&source)) {
    // A barrier must not come between `#pragma unroll` and its loop.
    statement(attributed->getSubStmt());
  } else if (const auto* guarded = dyn_cast<CXXTryStmt>(&source)) {
    attempt(*guarded);
  } else if (const auto* code = dyn_cast<GCCAsmStmt>(&source)) {
    fullExpression([&] { assembly(*code); });
  } else if (!isa<NullStmt>(source)) {
    losesJump_ = onHost();
    opaque(ir::OpaqueKind::Control, "this jump is not modelled", source.getSourceRange());
  }
}

void Lowering::compound(const CompoundStmt& block, llvm::function_ref<void(const Expr&)> last) {
  const bool damaged = (file.graph.traits(active_->function) & CallGraph::kDamaged) != 0;
  sequence(block, 0, damaged ? file.sources.characters(block.getLBracLoc()).getEnd() : SourceLocation(),
           last);
}

bool Lowering::opensCleanup(const Stmt* source) const {
  while (isa<LabelStmt>(source)) source = cast<LabelStmt>(source)->getSubStmt();
  const auto* declarations = dyn_cast<DeclStmt>(source);
  return declarations != nullptr && llvm::any_of(declarations->decls(), [&](const Decl* declaration) {
           const auto* variable = dyn_cast<VarDecl>(declaration);
           return variable != nullptr && (needsDestruction(variable->getType()) ||
                                          isa_and_present<ExprWithCleanups>(variable->getInit()));
         });
}

/// The statements of a block from one on; `done` is how far its compile errors are accounted for, if it has
/// any. A forward `goto` leaves a block that ends at its label. A backward one repeats a loop that runs from
/// the label to the next. No `goto` can pass a variable with a destructor forwards, so what follows one is a
/// sequence within.
void Lowering::sequence(const CompoundStmt& block, std::size_t first, SourceLocation done,
                        llvm::function_ref<void(const Expr&)> last) {
  const ArrayRef<Stmt*> rest = ArrayRef(block.body_begin(), block.body_end()).drop_front(first);
  const bool hasLabels = llvm::any_of(rest, llvm::IsaPred<LabelStmt>);
  const std::size_t count =
      hasLabels ? std::min(rest.take_until([&](const Stmt* child) { return opensCleanup(child); }).size() + 1,
                           rest.size())
                : rest.size();
  for (const Stmt* child : llvm::reverse(rest.take_front(count))) {
    if (const auto* label = dyn_cast<LabelStmt>(child))
      active_->labels[label->getDecl()] = targetAfter(build.open(Op::Block));
  }
  const LabelDecl* current = nullptr;
  ir::Scope repeat = 0;
  const auto endLabel = [&] {
    if (current == nullptr) return;
    build.leave(repeat);
    build.close(*active_->labels[current].scope);
    build.close(repeat);
    active_->labels.erase(current);
  };

  inScope(block.getRBracLoc(), [&] {
    for (const Stmt* child : rest.take_front(count)) {
      const SourceRange text =
          done.isValid() ? file.sources.characters(child->getSourceRange()) : SourceRange();
      if (text.isValid())
        loseErrors({done, text.getBegin().getLocWithOffset(-1)}, claimedErrors_.size(), true);
      const std::size_t claimed = claimedErrors_.size();
      if (const auto* label = dyn_cast<LabelStmt>(child)) {
        endLabel();
        current = label->getDecl();
        build.close(*active_->labels[current].scope);
        repeat = build.open(Op::Loop, site(label->getIdentLoc()));
        active_->labels[current] = targetAfter(build.open(Op::Block));
      }
      if (last && child == block.body_back() && isa<Expr>(child))
        fullExpression([&] { last(*cast<Expr>(child)); });
      else
        statement(child, true);
      if (text.isInvalid()) continue;
      loseErrors(text, claimed, false);
      done = text.getEnd().getLocWithOffset(1);
    }
    if (count < rest.size())
      sequence(block, first + count, done, last);
    else if (done.isValid())
      loseErrors({done, file.sources.characters(block.getRBracLoc()).getBegin()}, claimedErrors_.size(),
                 true);
  });
  endLabel();
}

void Lowering::branch(const IfStmt& source) {
  if (source.isConsteval())
    return substatement(source.isNegatedConsteval() ? source.getThen() : source.getElse());
  statement(source.getInit());
  statement(source.getConditionVariableDeclStmt());
  const Value taken = test(*source.getCond());
  if (const auto known = build.constantOf(taken))
    return substatement(*known != 0 ? source.getThen() : source.getElse());
  const ir::Scope scope = build.open(Op::If, site(source.getCond()->getSourceRange()), taken);
  substatement(source.getThen());
  build.otherwise(scope);
  substatement(source.getElse());
  build.close(scope);
}

/// A handler may run instead of the block, as far as launches go.
void Lowering::attempt(const CXXTryStmt& source) {
  if (!onHost()) return statement(source.getTryBlock());
  build.caveat(ir::LedgerKind::Premise,
               "an exception is taken to leave this block before it has changed a launch",
               site(source.getTryLoc()));
  const ir::Scope whole = build.open(Op::Block);
  for (unsigned i = 0; i < source.getNumHandlers(); ++i) {
    const ir::SiteId where = site(source.getHandler(i)->getCatchLoc());
    build.when(build.unknown(ir::Type::Bool, ir::UnknownKind::Choice, "", build.u32(where)), where, [&] {
      statement(source.getHandler(i)->getHandlerBlock());
      build.leave(whole);
    });
  }
  statement(source.getTryBlock());
  build.close(whole);
}

void Lowering::anyLoop(const Stmt& source) {
  if (const auto* counted = dyn_cast<ForStmt>(&source)) {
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
  } else if (const auto& range = cast<CXXForRangeStmt>(source); range.getCond() != nullptr) {
    for (const Stmt* part : std::initializer_list<const Stmt*>{range.getInit(), range.getRangeStmt(),
                                                               range.getBeginStmt(), range.getEndStmt()})
      statement(part);
    const auto body = [&] {
      dispatch(*range.getLoopVarStmt());
      statement(range.getBody());
    };
    loop(source, nullptr, range.getCond(), body, range.getInc());
  } else {
    losesJump_ = onHost();
    opaque(ir::OpaqueKind::Control, "this loop does not compile", source.getSourceRange());
  }
}

void Lowering::loop(const Stmt& source, const Stmt* declaration, const Expr* guard,
                    llvm::function_ref<void()> body, const Expr* step) {
  const Target after = targetAfter(build.open(Op::Loop, site(source.getBeginLoc())));
  const auto leaveIfDone = [&] {
    if (guard != nullptr)
      build.when(build.negate(test(*guard)), site(guard->getSourceRange()), [&] { jump(after); });
  };
  inScope(source.getEndLoc(), [&] {
    statement(declaration);
    if (!isa<DoStmt>(source)) leaveIfDone();
    active_->breaks.push_back(after);
    active_->continues.push_back(targetAfter(build.open(Op::Block)));
    inScope(source.getEndLoc(), body);
    build.close(*active_->continues.pop_back_val().scope);
    active_->breaks.pop_back();
    if (step != nullptr) fullExpression([&] { discard(*step); });
    if (isa<DoStmt>(source)) leaveIfDone();
  });
  build.close(*after.scope);
}

/// Each label ends a block, which the test of that label leaves.
void Lowering::switchOn(const SwitchStmt& source) {
  statement(source.getInit());
  statement(source.getConditionVariableDeclStmt());
  Value selector = ir::kNoValue;
  fullExpression([&] { selector = value(*source.getCond()); });
  const auto* block = dyn_cast<CompoundStmt>(source.getBody());
  SmallVector<const Stmt*> children;
  for (const Stmt* child :
       block != nullptr ? SmallVector<const Stmt*>(block->body()) : SmallVector{source.getBody()}) {
    for (; isa<SwitchCase>(child); child = cast<SwitchCase>(child)->getSubStmt()) children.push_back(child);
    children.push_back(child);
  }

  active_->breaks.push_back(targetAfter(build.open(Op::Block)));
  ir::Scope fallback = *active_->breaks.back().scope;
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
  inScope(source.getEndLoc(), [&] {
    for (const Stmt* child : children) {
      if (isa<SwitchCase>(child)) {
        build.close(entries[child]);
        live |= taken != children.end() ? child == *taken : isa<DefaultStmt>(child);
      } else if (live || isa<DeclStmt>(child)) {
        statement(child, block != nullptr);
        live = !decided || (live && !isa<BreakStmt, ReturnStmt>(child));
      }
    }
  });
  build.close(*active_->breaks.pop_back_val().scope);
}

void Lowering::returnFrom(const ReturnStmt& source) {
  const VarDecl* named = source.getNRVOCandidate();
  if (named != nullptr && isResult(*named)) {
    const auto kept = llvm::find_if(
        active_->cleanups, [&](const Cleanup& cleanup) { return cleanup.object.address == active_->result; });
    if (kept != active_->cleanups.end()) build.assign(kept->object.alive, build.boolean(false));
  } else if (const Expr* result = source.getRetValue()) {
    fullExpression([&] { yield(*result, source); });
  }
  if (isKernel(*active_->function) && &source != lastStatement_)
    jump({.site = site(source.getSourceRange())});
  else
    jump({active_->body});
}

void Lowering::yield(const Expr& result, const ReturnStmt& source) {
  const QualType type = active_->function->getReturnType();
  if (type->isVoidType() || (!Types::isScalar(type) && active_->result == ir::kNoValue))
    return discard(result);
  if (!Types::isScalar(type)) return initialize(active_->result, result);
  const Value returned = type->isReferenceType() ? place(result).address : value(result);
  const auto* body = dyn_cast<CompoundStmt>(active_->function->getBody());
  // A lone return passes its value on as it is, so that constants and addresses stay visible.
  if (active_->result == ir::kNoValue && body != nullptr && body->body_back() == &source) {
    active_->result = returned;
    return;
  }
  if (active_->result == ir::kNoValue) active_->result = build.program().newRegister(file.types.scalar(type));
  build.assign(active_->result, returned);
}

void Lowering::assembly(const GCCAsmStmt& source) {
  SmallVector<Value> operands;
  SmallVector<Place> outputs;
  std::string text = source.getAsmString();
  for (unsigned i = 0; i < source.getNumOutputs(); ++i) {
    const Expr& output = *source.getOutputExpr(i);
    outputs.push_back(place(output));
    operands.push_back(build.program().newRegister(file.types.scalar(output.getType())));
    if (source.isOutputPlusConstraint(i)) build.assign(operands.back(), read(outputs.back(), output));
  }
  for (unsigned i = 0; i < source.getNumInputs(); ++i) {
    const Expr& input = *source.getInputExpr(i);
    // This is nvcc's "C", a string that becomes a part of the text.
    if (const auto piece =
            source.getInputConstraint(i) == "X" ? input.tryEvaluateString(file.ast) : std::nullopt) {
      const llvm::Regex placeholder(fmt::format("%{}([^0-9]|$)", operands.size()));
      while (placeholder.match(text) && !placeholder.match(*piece))
        text = placeholder.sub(*piece + "\\1", text);
    }
    const Value given =
        Types::isScalar(input.getType()) ? value(input) : load(place(input).address, input.getType(), {});
    operands.push_back(given);
    // A digit ties the input to the output of that number.
    if (unsigned tied = 0;
        !StringRef(source.getInputConstraint(i)).getAsInteger(10, tied) && tied < outputs.size())
      build.assign(operands[tied], given);
  }
  if (!onHost()) ptx::lowerAssembly(build, sitesAt(source.getSourceRange()), text, operands, outputs.size());
  for (const auto [index, output] : llvm::enumerate(outputs)) {
    const Expr& target = *source.getOutputExpr(index);
    write(output, operands[index], target.getType(), target.getSourceRange());
  }
}

}  // namespace smemlint::lower
