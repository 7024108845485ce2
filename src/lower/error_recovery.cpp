#include <clang/Lex/Lexer.h>

#include "lowering.h"

namespace smemlint::lower {

namespace {

/// What a piece of source text could do, judging by its tokens alone.
struct TextEffects {
  bool jumps = false;
  bool calls = false;
  SmallVector<StringRef> changes;
};

bool assigns(const Token& token) {
  return token.isOneOf(tok::equal, tok::plusequal, tok::minusequal, tok::starequal, tok::slashequal,
                       tok::percentequal, tok::ampequal, tok::pipeequal, tok::caretequal, tok::lesslessequal,
                       tok::greatergreaterequal, tok::plusplus, tok::minusminus);
}

bool isWholeScalar(const Expr& expression) {
  return !expression.containsErrors() && TypeLowering::hasLayout(expression.getType()) &&
         TypeLowering::isScalar(expression.getType());
}

TextEffects examine(const std::string& text, bool statements, const LangOptions& language) {
  Lexer lexer(SourceLocation(), language, text.data(), text.data(), text.data() + text.size());
  std::vector<Token> tokens(1);
  tokens.front().startToken();
  tokens.front().setKind(statements ? tok::semi : tok::unknown);
  do {
    lexer.LexFromRawLexer(tokens.emplace_back());
  } while (tokens.back().isNot(tok::eof));

  TextEffects effects;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i].isNot(tok::raw_identifier)) continue;
    const StringRef name = tokens[i].getRawIdentifier();
    const Token& before = tokens[i - 1];
    const Token& after = tokens[i + 1];
    effects.jumps |= llvm::is_contained({"return", "break", "continue", "goto"}, name);
    // A name that stands alone or starts a declaration may be a macro for anything.
    const bool alone = before.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::r_paren) &&
                       after.isOneOf(tok::semi, tok::eof, tok::raw_identifier);
    effects.calls |= alone || after.isOneOf(tok::l_paren, tok::less, tok::l_brace);
    const bool argument = before.isOneOf(tok::l_paren, tok::comma) && after.isOneOf(tok::r_paren, tok::comma);
    if (argument || assigns(after) || after.is(tok::period) ||
        before.isOneOf(tok::amp, tok::plusplus, tok::minusminus))
      effects.changes.push_back(name);
  }
  return effects;
}

}  // namespace

/// Lowers the reads in the valid operands of a broken expression.
void ErrorRecovery::salvageReads(const Expr& wrapped) {
  const Expr& expression = unwrap(wrapped);
  const auto* operation = dyn_cast<BinaryOperator>(&expression);
  if (isWholeScalar(expression)) {
    rvalues.value(expression);
  } else if (operation != nullptr && !operation->isLogicalOp() && !operation->isCommaOp()) {
    if (!operation->isAssignmentOp()) salvageReads(*operation->getLHS());
    salvageReads(*operation->getRHS());
  } else if (const auto* cast = dyn_cast<ImplicitCastExpr>(&expression);
             cast != nullptr && cast->containsErrors()) {
    salvageReads(*cast->getSubExpr());
  }
}

Value ErrorRecovery::lose(const Stmt& source) {
  const auto* expression = dyn_cast<Expr>(&source);
  const SourceRange text = file.sources.characters(source.getSourceRange());
  if (expression != nullptr && expression->containsErrors()) {
    salvageReads(*expression);
    const auto errors = file.graph.errorsIn(text);
    llvm::append_range(state.claimedErrors, errors);
    loseText(text,
             errors.empty() ? "it uses a declaration that does not compile"
                            : file.graph.error(errors.front()).text,
             &source == state.statement);
  } else {
    loseText(text, fmt::format("{} is not modelled", source.getStmtClassName()), false);
  }
  const auto* assigned = dyn_cast<BinaryOperator>(&source);
  if (assigned != nullptr && assigned->getOpcode() == BO_Assign && isWholeScalar(*assigned->getLHS())) {
    const Expr& target = *assigned->getLHS();
    const Type type = file.types.scalar(target.getType());
    lvalues.write(lvalues.place(target), build.unknown(type, UnknownKind::Lost, "an assignment"),
                  target.getType(), target.getSourceRange());
  }
  const bool typed = expression != nullptr && TypeLowering::hasLayout(expression->getType()) &&
                     TypeLowering::isScalar(expression->getType());
  // Code that cannot be lowered yields an unknown value, which on the host counts as a program input.
  return build.unknown(typed ? file.types.scalar(expression->getType()) : Type::I32,
                       side.unknownsAreInputs ? UnknownKind::Input : UnknownKind::Lost,
                       file.sources.text(text).take_front(60));
}

void ErrorRecovery::loseErrors(SourceRange characters, std::size_t claimedBefore, bool vanished) {
  for (const unsigned error : file.graph.errorsIn(characters)) {
    if (llvm::is_contained(ArrayRef(state.claimedErrors).drop_front(claimedBefore), error)) continue;
    state.claimedErrors.push_back(error);
    SourceRange text = characters;
    if (vanished) text.setEnd(text.getEnd().getLocWithOffset(1));
    loseText(text, file.graph.error(error).text, vanished, file.graph.error(error).where);
    return;
  }
}

void ErrorRecovery::loseText(SourceRange characters, StringRef reason, bool statements,
                             SourceLocation where) {
  const std::string text = file.sources.text(characters).str();
  const TextEffects effects = examine(text, statements, file.ast.getLangOpts());
  const auto kind = where.isValid() && effects.jumps ? ir::OpaqueKind::Control
                    : effects.calls                  ? ir::OpaqueKind::Anything
                                                     : ir::OpaqueKind::Memory;
  memory.opaque(kind, reason, where.isValid() ? where : characters.getBegin());
  for (const StringRef variable : effects.changes) invalidate(variable);
}

void ErrorRecovery::invalidate(StringRef variable) {
  for (const auto& [declaration, binding] : state.active->variables) {
    const QualType type = declaration->getType().getNonReferenceType();
    const auto* local = cast<VarDecl>(declaration);
    // Do not overwrite through a device reference: it may point to shared memory, where the statement's
    // Opaque (unknown effects) instruction already applies.
    const bool isOwn =
        !declaration->getType()->isReferenceType() || (!side.marksGaps && !type.isConstQualified());
    if (local->getName() != variable || isShared(*local) || !binding.isAddress || !isOwn) continue;
    const Value address = binding.value;
    memory.fill(address, type, {}, [&](const ScalarField& leaf, Value offset) {
      const Value old = build.compute(
          {.op = Op::Load, .type = leaf.type, .args = {build.binary(Op::Add, address, offset)}});
      return build.guess(old);
    });
  }
}

}  // namespace smemlint::lower
