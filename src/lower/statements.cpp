#include <llvm/Support/Regex.h>

#include "lowering.h"
#include "smemlint/ptx/assembly.h"

namespace smemlint::lower {

void StatementLowering::statement(const Stmt* source, bool inBraces) {
  if (source == nullptr || !state.refusal.empty()) return;
  const llvm::SaveAndRestore position(state.origins.position);
  state.origins.enterStatement(*source, inBraces);
  state.statement = source;
  dispatch(*source);
}

/// The body of a branch or a loop is a scope even without braces.
void StatementLowering::substatement(const Stmt* source) {
  if (source != nullptr) cleanups.inScope(source->getEndLoc(), [&] { statement(source); });
}

Value StatementLowering::test(const Expr& expression) {
  Value result = kNoValue;
  cleanups.fullExpression([&] { result = rvalues.condition(expression); });
  return result;
}

void StatementLowering::dispatch(const Stmt& source) {
  if (const auto* expression = dyn_cast<Expr>(&source)) {
    cleanups.fullExpression([&] { rvalues.discard(*expression); });
  } else if (const auto* block = dyn_cast<CompoundStmt>(&source)) {
    compound(*block);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(&source)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) variables.declare(*variable);
    }
  } else if (const auto* returned = dyn_cast<ReturnStmt>(&source)) {
    returnFrom(*returned);
  } else if (const auto* choice = dyn_cast<IfStmt>(&source)) {
    cleanups.inScope(source.getEndLoc(), [&] { branch(*choice); });
  } else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(source)) {
    cleanups.inScope(source.getEndLoc(), [&] { anyLoop(source); });
  } else if (const auto* selection = dyn_cast<SwitchStmt>(&source)) {
    cleanups.inScope(source.getEndLoc(), [&] { switchOn(*selection); });
  } else if (isa<BreakStmt>(source) && !state.active->breaks.empty()) {
    cleanups.jump(state.active->breaks.back());
  } else if (isa<ContinueStmt>(source) && !state.active->continues.empty()) {
    cleanups.jump(state.active->continues.back());
  } else if (const auto* go = dyn_cast<GotoStmt>(&source);
             go != nullptr && state.active->labels.contains(go->getLabel())) {
    cleanups.jump(state.active->labels[go->getLabel()]);
  } else if (const auto* labelled = dyn_cast<LabelStmt>(&source)) {
    dispatch(*labelled->getSubStmt());
  } else if (const auto* attributed = dyn_cast<AttributedStmt>(&source)) {
    // Lower it as a whole statement, so that no fix inserts a barrier between `#pragma unroll` and its loop.
    statement(attributed->getSubStmt());
  } else if (const auto* guarded = dyn_cast<CXXTryStmt>(&source)) {
    tryStatement(*guarded);
  } else if (const auto* code = dyn_cast<GCCAsmStmt>(&source)) {
    cleanups.fullExpression([&] { assembly(*code); });
  } else if (!isa<NullStmt>(source)) {
    state.losesJump = !side.marksGaps;
    memory.opaque(ir::OpaqueKind::Control, "this jump is not modelled", source.getSourceRange());
  }
}

void StatementLowering::compound(const CompoundStmt& block, llvm::function_ref<void(const Expr&)> last) {
  const bool damaged = (file.graph.traits(state.active->function) & CallGraph::kDamaged) != 0;
  sequence(block, 0, damaged ? file.sources.characters(block.getLBracLoc()).getEnd() : SourceLocation(),
           last);
}

bool StatementLowering::opensCleanup(const Stmt* source) const {
  while (isa<LabelStmt>(source)) source = cast<LabelStmt>(source)->getSubStmt();
  const auto* declarations = dyn_cast<DeclStmt>(source);
  return declarations != nullptr && llvm::any_of(declarations->decls(), [&](const Decl* declaration) {
           const auto* variable = dyn_cast<VarDecl>(declaration);
           return variable != nullptr && (cleanups.needsDestruction(variable->getType()) ||
                                          isa_and_present<ExprWithCleanups>(variable->getInit()));
         });
}

/// Lowers a block's statements from index `first`. Compile errors before `done` are already handled. A
/// forward `goto` leaves a Block that ends at its label; a backward `goto` repeats a Loop from that label to
/// the next. The statements after a variable with a destructor form a nested sequence, as no `goto` can skip
/// it.
void StatementLowering::sequence(const CompoundStmt& block, std::size_t first, SourceLocation done,
                                 llvm::function_ref<void(const Expr&)> last) {
  const ArrayRef<Stmt*> rest = ArrayRef(block.body_begin(), block.body_end()).drop_front(first);
  const bool hasLabels = llvm::any_of(rest, llvm::IsaPred<LabelStmt>);
  const std::size_t count =
      hasLabels ? std::min(rest.take_until([&](const Stmt* child) { return opensCleanup(child); }).size() + 1,
                           rest.size())
                : rest.size();
  for (const Stmt* child : llvm::reverse(rest.take_front(count))) {
    if (const auto* label = dyn_cast<LabelStmt>(child))
      state.active->labels[label->getDecl()] = cleanups.targetAfter(build.open(Op::Block));
  }
  const LabelDecl* current = nullptr;
  ir::Scope repeat = 0;
  const auto endLabel = [&] {
    if (current == nullptr) return;
    build.leave(repeat);
    build.close(*state.active->labels[current].scope);
    build.close(repeat);
    state.active->labels.erase(current);
  };

  cleanups.inScope(block.getRBracLoc(), [&] {
    for (const Stmt* child : rest.take_front(count)) {
      const SourceRange text =
          done.isValid() ? file.sources.characters(child->getSourceRange()) : SourceRange();
      if (text.isValid())
        recovery.loseErrors({done, text.getBegin().getLocWithOffset(-1)}, state.claimedErrors.size(), true);
      const std::size_t claimed = state.claimedErrors.size();
      if (const auto* label = dyn_cast<LabelStmt>(child)) {
        endLabel();
        current = label->getDecl();
        build.close(*state.active->labels[current].scope);
        repeat = build.open(Op::Loop, site(label->getIdentLoc()));
        state.active->labels[current] = cleanups.targetAfter(build.open(Op::Block));
      }
      if (last && child == block.body_back() && isa<Expr>(child))
        cleanups.fullExpression([&] { last(*cast<Expr>(child)); });
      else
        statement(child, true);
      if (text.isInvalid()) continue;
      recovery.loseErrors(text, claimed, false);
      done = text.getEnd().getLocWithOffset(1);
    }
    if (count < rest.size())
      sequence(block, first + count, done, last);
    else if (done.isValid())
      recovery.loseErrors({done, file.sources.characters(block.getRBracLoc()).getBegin()},
                          state.claimedErrors.size(), true);
  });
  endLabel();
}

void StatementLowering::branch(const IfStmt& source) {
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

/// Lowers `try` as a choice between the block and each handler, since either may launch.
void StatementLowering::tryStatement(const CXXTryStmt& source) {
  if (!side.hasExceptions) return statement(source.getTryBlock());
  build.caveat(LedgerKind::Premise,
               "an exception is taken to leave this block before it has changed a launch",
               site(source.getTryLoc()));
  const ir::Scope whole = build.open(Op::Block);
  for (unsigned i = 0; i < source.getNumHandlers(); ++i) {
    const ir::SiteId where = site(source.getHandler(i)->getCatchLoc());
    build.when(build.unknown(Type::Bool, UnknownKind::Choice, "", build.u32(where)), where, [&] {
      statement(source.getHandler(i)->getHandlerBlock());
      build.leave(whole);
    });
  }
  statement(source.getTryBlock());
  build.close(whole);
}

void StatementLowering::anyLoop(const Stmt& source) {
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
    state.losesJump = !side.marksGaps;
    memory.opaque(ir::OpaqueKind::Control, "this loop does not compile", source.getSourceRange());
  }
}

void StatementLowering::loop(const Stmt& source, const Stmt* declaration, const Expr* guard,
                             llvm::function_ref<void()> body, const Expr* step) {
  const JumpTarget after = cleanups.targetAfter(build.open(Op::Loop, site(source.getBeginLoc())));
  const auto leaveIfDone = [&] {
    if (guard != nullptr)
      build.when(build.negate(test(*guard)), site(guard->getSourceRange()), [&] { cleanups.jump(after); });
  };
  cleanups.inScope(source.getEndLoc(), [&] {
    statement(declaration);
    if (!isa<DoStmt>(source)) leaveIfDone();
    state.active->breaks.push_back(after);
    state.active->continues.push_back(cleanups.targetAfter(build.open(Op::Block)));
    cleanups.inScope(source.getEndLoc(), body);
    build.close(*state.active->continues.pop_back_val().scope);
    state.active->breaks.pop_back();
    if (step != nullptr) cleanups.fullExpression([&] { rvalues.discard(*step); });
    if (isa<DoStmt>(source)) leaveIfDone();
  });
  build.close(*after.scope);
}

/// Lowers a switch to nested IR blocks, one ending at each case label. Jumping to a case breaks out of its
/// block.
void StatementLowering::switchOn(const SwitchStmt& source) {
  statement(source.getInit());
  statement(source.getConditionVariableDeclStmt());
  Value selector = kNoValue;
  cleanups.fullExpression([&] { selector = rvalues.value(*source.getCond()); });
  const auto* block = dyn_cast<CompoundStmt>(source.getBody());
  SmallVector<const Stmt*> children;
  for (const Stmt* child :
       block != nullptr ? SmallVector<const Stmt*>(block->body()) : SmallVector{source.getBody()}) {
    for (; isa<SwitchCase>(child); child = cast<SwitchCase>(child)->getSubStmt()) children.push_back(child);
    children.push_back(child);
  }

  state.active->breaks.push_back(cleanups.targetAfter(build.open(Op::Block)));
  ir::Scope fallback = *state.active->breaks.back().scope;
  llvm::SmallDenseMap<const Stmt*, ir::Scope> entries;
  for (const Stmt* child : llvm::reverse(children)) {
    if (isa<SwitchCase>(child)) entries[child] = build.open(Op::Block);
    if (isa<DefaultStmt>(child)) fallback = entries[child];
  }
  const auto equals = [&](const CaseStmt& label) {
    const Value low = rvalues.value(*label.getLHS());
    if (label.getRHS() == nullptr) return build.binary(Op::Eq, selector, low);
    return build.binary(Op::And, build.binary(Op::Le, low, selector),
                        build.binary(Op::Le, selector, rvalues.value(*label.getRHS())));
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
  cleanups.inScope(source.getEndLoc(), [&] {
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
  build.close(*state.active->breaks.pop_back_val().scope);
}

void StatementLowering::returnFrom(const ReturnStmt& source) {
  const VarDecl* named = source.getNRVOCandidate();
  if (named != nullptr && variables.isResult(*named)) {
    const auto kept = llvm::find_if(state.active->cleanups, [&](const Cleanup& cleanup) {
      return cleanup.object.address == state.active->result;
    });
    if (kept != state.active->cleanups.end()) build.assign(kept->object.alive, build.boolean(false));
  } else if (const Expr* result = source.getRetValue()) {
    cleanups.fullExpression([&] { storeResult(*result, source); });
  }
  if (isKernel(*state.active->function) && &source != state.lastStatement)
    cleanups.jump({.site = site(source.getSourceRange())});
  else
    cleanups.jump({state.active->body});
}

void StatementLowering::storeResult(const Expr& result, const ReturnStmt& source) {
  const QualType type = state.active->function->getReturnType();
  if (type->isVoidType() || (!TypeLowering::isScalar(type) && state.active->result == kNoValue))
    return rvalues.discard(result);
  if (!TypeLowering::isScalar(type)) return initializers.initialize(state.active->result, result);
  const Value returned = type->isReferenceType() ? lvalues.place(result).address : rvalues.value(result);
  const auto* body = dyn_cast<CompoundStmt>(state.active->function->getBody());
  // A sole return needs no register, which keeps constants and addresses visible.
  if (state.active->result == kNoValue && body != nullptr && body->body_back() == &source) {
    state.active->result = returned;
    return;
  }
  if (state.active->result == kNoValue)
    state.active->result = build.program().newRegister(file.types.scalar(type));
  build.assign(state.active->result, returned);
}

void StatementLowering::assembly(const GCCAsmStmt& source) {
  SmallVector<Value> operands;
  SmallVector<LvalueLocation> outputs;
  std::string text = source.getAsmString();
  for (unsigned i = 0; i < source.getNumOutputs(); ++i) {
    const Expr& output = *source.getOutputExpr(i);
    outputs.push_back(lvalues.place(output));
    operands.push_back(build.program().newRegister(file.types.scalar(output.getType())));
    if (source.isOutputPlusConstraint(i)) build.assign(operands.back(), lvalues.read(outputs.back(), output));
  }
  for (unsigned i = 0; i < source.getNumInputs(); ++i) {
    const Expr& input = *source.getInputExpr(i);
    // Clang's "X" constraint replaces nvcc's "C", whose operand is a constant string spliced into the
    // assembly.
    if (const auto piece =
            source.getInputConstraint(i) == "X" ? input.tryEvaluateString(file.ast) : std::nullopt) {
      const llvm::Regex placeholder(fmt::format("%{}([^0-9]|$)", operands.size()));
      while (placeholder.match(text) && !placeholder.match(*piece))
        text = placeholder.sub(*piece + "\\1", text);
    }
    const Value given = TypeLowering::isScalar(input.getType())
                            ? rvalues.value(input)
                            : memory.load(lvalues.place(input).address, input.getType(), {});
    operands.push_back(given);
    // A digit ties the input to the output of that number.
    if (unsigned tied = 0;
        !StringRef(source.getInputConstraint(i)).getAsInteger(10, tied) && tied < outputs.size())
      build.assign(operands[tied], given);
  }
  if (side.hasThreads)
    ptx::lowerAssembly(build, sitesAt(source.getSourceRange()), text, operands, outputs.size());
  for (const auto [index, output] : llvm::enumerate(outputs)) {
    const Expr& target = *source.getOutputExpr(index);
    lvalues.write(output, operands[index], target.getType(), target.getSourceRange());
  }
}

}  // namespace smemlint::lower
