#include "predicator.h"

namespace smemlint::rewrite {
namespace {

bool isLastIn(const Stmt& outer, const Stmt& inner, const KernelAstIndex& syntax) {
  if (&outer == &inner) return true;
  const Stmt& above = *syntax.parent(inner);
  const auto* block = dyn_cast<CompoundStmt>(&above);
  return (isa<IfStmt>(above) || (block != nullptr && block->body_back() == &inner)) &&
         isLastIn(outer, above, syntax);
}

}  // namespace

bool stepsOwnVariables(const ForStmt& loop, const KernelAstIndex& syntax) {
  const auto steps = [&](const auto& self, const Expr* step) -> bool {
    const auto* binary = dyn_cast<BinaryOperator>(step);
    if (binary != nullptr && binary->isCommaOp())
      return self(self, binary->getLHS()) && self(self, binary->getRHS());
    const VarDecl* variable = variableNamed(targetOf(*step));
    return variable != nullptr && loop.getInit() != nullptr &&
           syntax.declarationOf(*variable) == loop.getInit() &&
           (binary == nullptr || isSpeculable(binary->getRHS(), syntax.ast));
  };
  return loop.getInc() == nullptr || steps(steps, loop.getInc());
}

Assignment::Assignment(const EditBuilder& writer, const Stmt& statement) {
  const Expr* expression = expect<Expr>(&statement).IgnoreImplicit();
  target = &expect<Expr>(targetOf(*expression));
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(expression))
    source = call->getArg(1);
  else
    source = expect<BinaryOperator>(expression).getRHS();
  require(statement.getBeginLoc().isFileID() && expression->getExprLoc().isFileID());
  store = writer.text({statement.getBeginLoc(), expression->getExprLoc()});
  value = writer.text(*source);
}

void Predicator::addBarrier(const Stmt& statement, Side side, const std::string& call) {
  added_.emplace(&statement, side);
  addedCall_ = call;
}

bool Predicator::holdsBarrier(const Stmt* tree) const {
  return tree != nullptr && (syntax_.holdsBarrier(tree) || llvm::any_of(added_, [&](const auto& point) {
                               return syntax_.contains(*tree, *point.first) &&
                                      (point.first != tree || point.second == Side::Within);
                             }));
}

bool Predicator::holdsJump(const Stmt& tree) const {
  return llvm::any_of(jumps_, [&](const auto& jump) { return syntax_.contains(tree, *jump.first); });
}

Lines Predicator::rewriteBranch(const IfStmt& source) { return render(branch(source, ""), source); }

Lines Predicator::rewriteBody(const Stmt& body, const std::string& flag, bool startsTrue) {
  return render(sequence(body, startsTrue ? "" : flag, flag), body);
}

Predicator::Pieces Predicator::sequence(const Stmt& body, std::string guard,
                                        const std::string& guardAfterJump) {
  const auto* block = dyn_cast<CompoundStmt>(&body);
  const std::vector<const Stmt*> children =
      block != nullptr ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
                       : std::vector{&body};
  Pieces pieces;
  const Stmt* previous = nullptr;
  for (const Stmt* child : children) {
    if (isAdded(*child, Side::Before)) pieces.push_back({.lines = {addedCall_}, .barrier = true});
    Pieces own = statement(*child, guard);
    if (block != nullptr) {
      const Lines comments = writer_.comments(*block, std::exchange(previous, child), child);
      Lines& lines = own[own.front().floats ? 1 : 0].lines;
      lines.insert(lines.begin(), comments.begin(), comments.end());
    }
    auto place = pieces.end();
    while (own.front().floats && place != pieces.begin() && std::prev(place)->guard == guard) --place;
    pieces.insert(place, own.front());
    llvm::append_range(pieces, llvm::drop_begin(own));
    if (isAdded(*child, Side::After)) pieces.push_back({.lines = {addedCall_}, .barrier = true});
    if (holdsJump(*child)) guard = guardAfterJump;
  }
  if (block != nullptr && !pieces.empty())
    llvm::append_range(pieces.back().lines, writer_.comments(*block, previous, nullptr));
  return pieces;
}

Predicator::Pieces Predicator::statement(const Stmt& source, const std::string& guard) {
  require(nodesIn<LabelStmt>(&source).empty());
  if (syntax_.isPlainBarrier(source)) return {{.lines = writer_.lines(source), .barrier = true}};
  if (holdsJump(source)) {
    require(!holdsBarrier(&source));
    for (const auto& [jump, assignment] : jumps_)
      require(!syntax_.contains(source, *jump) || isLastIn(source, *jump, syntax_));
    return {{.guard = guard, .lines = writer_.lines(source, jumps_), .changesGuard = true}};
  }
  if (guard.empty()) return {{.lines = writer_.lines(source)}};
  if (isAdded(source, Side::Within)) return split(source, guard);
  if (holdsBarrier(&source)) {
    if (const auto* nested = dyn_cast<IfStmt>(&source)) return branch(*nested, guard);
    return loop(expect<ForStmt>(&bare(source)), guard);
  }
  if (const auto* declared = dyn_cast<DeclStmt>(&source); declared != nullptr && outlivesGuard(*declared))
    return declaration(*declared, guard);
  return {{guard, writer_.lines(source)}};
}

/// Whether a declared name is used beyond the generated `if (flag) {...}`, which ends at the next barrier.
bool Predicator::outlivesGuard(const DeclStmt& declaration) const {
  bool after = false;
  bool beyond = false;
  for (const Stmt* sibling : syntax_.parent(declaration)->children()) {
    if (!std::exchange(after, after || sibling == &declaration)) {
      beyond = after && isAdded(declaration, Side::After);
      continue;
    }
    // The `if (flag)` block also ends at another declaration that must be moved out of it.
    beyond |= holdsBarrier(sibling) || isAdded(*sibling, Side::Before) ||
              (isa<DeclStmt>(sibling) && outlivesGuard(*cast<DeclStmt>(sibling)));
    const auto isNeeded = [&](const Decl* declared) {
      return !isa<VarDecl>(declared) || mentions(sibling, *declared);
    };
    if (beyond && llvm::any_of(declaration.decls(), isNeeded)) return true;
    beyond |= holdsJump(*sibling) || isAdded(*sibling, Side::After);
  }
  return false;
}

Predicator::Pieces Predicator::declaration(const DeclStmt& source, const std::string& guard) {
  std::vector<const VarDecl*> variables;
  for (const Decl* declared : source.decls()) {
    if (const auto* variable = dyn_cast<VarDecl>(declared)) variables.push_back(variable);
  }
  // In its wider scope, the variable must not shadow another of the same name.
  for (const DeclRefExpr* use : nodesIn<DeclRefExpr>(syntax_.functionOf(source).getBody())) {
    for (const VarDecl* variable : variables)
      require(use->getDecl() == variable || use->getDecl()->getDeclName() != variable->getDeclName());
  }
  if (llvm::all_of(variables, [&](const VarDecl* variable) {
        return !variable->hasLocalStorage() || isSpeculable(variable->getInit(), syntax_.ast);
      }))
    return {{.lines = writer_.lines(source)}};

  Pieces pieces{{.floats = true}, {.guard = guard}};
  for (const VarDecl* variable : variables) {
    const QualType type = variable->getType();
    require(!type->isReferenceType() && !type->isArrayType() && type.isTriviallyCopyableType(syntax_.ast) &&
            variable->getInitStyle() == VarDecl::CInit);
    pieces[0].lines.push_back(fmt::format("{} {}{{}};", syntax_.typeName(type), variable->getNameAsString()));
    if (variable->hasInit())
      pieces[1].lines.push_back(
          fmt::format("{} = {};", variable->getNameAsString(), writer_.text(*variable->getInit())));
  }
  return pieces;
}

Predicator::Pieces Predicator::split(const Stmt& source, const std::string& guard) {
  const Assignment assignment(writer_, source);
  const QualType type = assignment.source->getType();
  const bool sameType = syntax_.ast.hasSameUnqualifiedType(type, assignment.target->getType());
  require(sameType || !syntax_.functionOf(source).isTemplateInstantiation());
  const std::string name = writer_.freshName("operand", syntax_.functionOf(source));
  return {{.lines = {fmt::format("{} {}{{}};",
                                 syntax_.typeName(sameType ? assignment.target->getType() : type), name)}},
          {guard, {fmt::format("{} = {};", name, assignment.value)}},
          {.lines = {addedCall_}, .barrier = true},
          {guard, {fmt::format("{} {};", assignment.store, name)}}};
}

/// Flattens an `if`, merging the n-th barrier of one arm with the n-th of the other.
Predicator::Pieces Predicator::branch(const IfStmt& source, const std::string& guard) {
  require(source.getInit() == nullptr && !source.hasVarStorage() && !source.isConstexpr() &&
          source.getIfLoc().isFileID() && !syntax_.holdsBarrier(source.getCond()));
  const std::string flag = writer_.freshName("active", syntax_.functionOf(source));
  const std::string outer = guard.empty() ? "" : guard + " && ";
  Pieces pieces{
      {.lines = {fmt::format("const bool {} = {}{};", flag, outer,
                             writer_.operand(*source.getCond(), guard.empty() ? BO_Assign : BO_LAnd))}}};
  const Pieces taken = sequence(*source.getThen(), flag, flag);
  const Pieces other =
      source.getElse() != nullptr ? sequence(*source.getElse(), outer + "!" + flag, "") : Pieces{};
  auto next = other.begin();
  const auto catchUp = [&] {
    for (; next != other.end() && !next->barrier; ++next) pieces.push_back(*next);
  };
  for (const GuardedLines& piece : taken) {
    if (piece.barrier) {
      catchUp();
      if (next != other.end()) ++next;
    }
    pieces.push_back(piece);
  }
  pieces.insert(pieces.end(), next, other.end());
  return pieces;
}

/// Makes all threads run the loop, and puts only its body under `if (guard)`. Reanalysis of the fix checks
/// that they all iterate equally often.
Predicator::Pieces Predicator::loop(const ForStmt& source, const std::string& guard) {
  for (const Decl* declared : expect<DeclStmt>(source.getInit()).decls())
    require(isSpeculable(expect<VarDecl>(declared).getInit(), syntax_.ast));
  require(source.getCond() != nullptr && isSpeculable(source.getCond(), syntax_.ast) &&
          stepsOwnVariables(source, syntax_));
  Lines lines{writer_.text({source.getForLoc(), source.getRParenLoc()}) + " {"};
  llvm::append_range(lines,
                     writer_.indented(render(sequence(*source.getBody(), guard, guard), source), source));
  lines.emplace_back("}");
  return {{.lines = std::move(lines)}};
}

Lines Predicator::render(const Pieces& pieces, const Stmt& near) const {
  Lines lines;
  const GuardedLines* open = nullptr;
  for (const GuardedLines& piece : pieces) {
    const bool follows = open != nullptr && !open->changesGuard;
    if (follows && piece.guard == "!" + open->guard) {
      lines.emplace_back("} else {");
    } else if (!follows || piece.guard != open->guard) {
      if (open != nullptr) lines.emplace_back("}");
      if (!piece.guard.empty()) lines.push_back(fmt::format("if ({}) {{", piece.guard));
    }
    llvm::append_range(lines, piece.guard.empty() ? piece.lines : writer_.indented(piece.lines, near));
    open = piece.guard.empty() ? nullptr : &piece;
  }
  if (open != nullptr) lines.emplace_back("}");
  return lines;
}

}  // namespace smemlint::rewrite
