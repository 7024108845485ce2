#include "writer.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::rewrite {
namespace {

/// Whether the statement's source range omits its semicolon, as most of Clang's do.
bool lacksSemicolon(const Stmt& statement) {
  if (isa<CompoundStmt, DeclStmt, NullStmt>(statement)) return false;
  if (!isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase, AttributedStmt, LabelStmt>(
          statement))
    return true;
  return lacksSemicolon(*llvm::to_vector(statement.children()).back());
}

/// Splits and unindents text. Refuses raw strings, line continuations and directives other than #pragma.
Lines movableLines(StringRef text, StringRef indent) {
  require(!text.contains("R\""));
  Lines lines;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.rtrim();
    require(!line.ends_with("\\") && (!line.ltrim().starts_with("#") || line.ltrim().starts_with("#pragma")));
    line.consume_front(indent);
    lines.push_back(line.str());
  }
  return lines;
}

std::string joined(const Lines& lines, StringRef indent) {
  std::string text;
  for (const auto [index, line] : llvm::enumerate(lines)) {
    if (index != 0) text += "\n" + (line.empty() || line.starts_with('#') ? "" : indent.str());
    text += line;
  }
  return text;
}

}  // namespace

EditBuilder::Span EditBuilder::Span::withSemicolon() const {
  const std::size_t next = buffer.find_first_not_of(" \t\r\n", end);
  require(next != StringRef::npos && buffer[next] == ';');
  return with(begin, next + 1);
}

EditBuilder::Span EditBuilder::startOf(SourceLocation token) const {
  require(token.isValid());
  if (token.isMacroID())
    require(Lexer::isAtStartOfMacroExpansion(token, sources_, syntax.ast.getLangOpts(), &token));
  const auto [file, offset] = sources_.getDecomposedLoc(token);
  require(!sources_.isInSystemHeader(token) && sources_.getFileEntryRefForID(file).has_value());
  return {file, sources_.getBufferData(file), offset, offset};
}

EditBuilder::Span EditBuilder::spanOf(SourceRange tokens) const {
  Span span = startOf(tokens.getBegin());
  SourceLocation last = tokens.getEnd();
  if (last.isMacroID())
    require(Lexer::isAtEndOfMacroExpansion(last, sources_, syntax.ast.getLangOpts(), &last));
  require(last.isValid() && sources_.getFileID(last) == span.file);
  span.end =
      sources_.getFileOffset(last) + Lexer::MeasureTokenLength(last, sources_, syntax.ast.getLangOpts());
  return span;
}

EditBuilder::Span EditBuilder::spanOf(const Stmt& statement) const {
  const Span span = spanOf(bare(statement).getSourceRange());
  return lacksSemicolon(statement) ? span.withSemicolon() : span;
}

std::string EditBuilder::text(SourceRange tokens) const {
  const StringRef written =
      Lexer::getSourceText(CharSourceRange::getTokenRange(tokens), sources_, syntax.ast.getLangOpts());
  require(!written.empty());
  return written.str();
}

std::string EditBuilder::operand(const Expr& expression, BinaryOperatorKind of) const {
  const Expr* written = expression.IgnoreImplicit();
  const auto* binary = dyn_cast<BinaryOperator>(written);
  // Clang lists the operators from the tightest binding to the loosest.
  const bool loose =
      isa<AbstractConditionalOperator>(written) || (binary != nullptr && binary->getOpcode() > of);
  return loose ? "(" + text(expression) + ")" : text(expression);
}

Lines EditBuilder::lines(const Stmt& statement,
                         const llvm::MapVector<const Stmt*, std::string>& substitutes) const {
  Span rest = spanOf(statement).withComment();
  const StringRef indent = rest.indent();
  std::string written;
  for (const auto& [inner, substitute] : substitutes) {
    if (!syntax.contains(statement, *inner)) continue;
    const Span replaced = spanOf(*inner);
    written += rest.with(rest.begin, replaced.begin).text().str() + substitute;
    rest.begin = replaced.end;
  }
  return movableLines(written + rest.text().str(), indent);
}

Lines EditBuilder::comments(const CompoundStmt& block, const Stmt* previous, const Stmt* next) const {
  const Span from = previous != nullptr ? spanOf(*previous).withComment() : spanOf(block.getLBracLoc());
  const Span to = startOf(next != nullptr ? bare(*next).getBeginLoc() : block.getRBracLoc());
  const StringRef between = from.with(from.end, to.begin).text().trim();
  return between.empty() ? Lines{} : movableLines(between, to.indent());
}

Lines EditBuilder::indented(Lines lines, const Stmt& near) const {
  const auto& body = expect<CompoundStmt>(syntax.functionOf(near).getBody());
  require(!body.body_empty());
  StringRef step = startOf(sources_.getExpansionLoc(bare(*body.body_front()).getBeginLoc())).indent();
  const Span closing = startOf(body.getRBracLoc());
  if (!step.consume_front(closing.indent()) || step.empty()) step = "  ";
  for (std::string& line : lines) {
    if (!line.empty() && !line.starts_with('#')) line.insert(0, step);
  }
  return lines;
}

Lines EditBuilder::braced(const Lines& body, const Stmt& near) const {
  Lines block{"{"};
  llvm::append_range(block, indented(body, near));
  block.emplace_back("}");
  return block;
}

std::string EditBuilder::freshName(const std::string& stem, const FunctionDecl& function) {
  const auto isTaken = [&](const std::string& name) {
    const auto isNamed = [&](const Decl* declaration) {
      return isa<NamedDecl>(declaration) && cast<NamedDecl>(declaration)->getNameAsString() == name;
    };
    return syntax.ast.Idents.get(name).hadMacroDefinition() || llvm::any_of(function.parameters(), isNamed) ||
           llvm::any_of(function.decls(), isNamed) ||
           llvm::any_of(nodesIn<DeclRefExpr>(function.getBody()),
                        [&](const DeclRefExpr* use) { return isNamed(use->getDecl()); }) ||
           llvm::any_of(nodesIn<MemberExpr>(function.getBody()),
                        [&](const MemberExpr* use) { return isNamed(use->getMemberDecl()); });
  };
  std::string name = stem;
  for (unsigned number = 2; isTaken(name) || !names_.insert(name).second; ++number)
    name = stem + std::to_string(number);
  return name;
}

EditBuilder::StatementEdit& EditBuilder::changeOf(const Stmt& statement) {
  const Stmt& above = expect<Stmt>(syntax.parent(statement));
  require(&syntax.statementOf(statement) == &statement);
  return isa<AttributedStmt>(above) ? changeOf(above) : changes_[&statement];
}

void EditBuilder::insertBefore(const Stmt& statement, const Lines& lines) {
  llvm::append_range(changeOf(statement).before, lines);
}

void EditBuilder::insertAfter(const Stmt& statement, const Lines& lines) {
  llvm::append_range(changeOf(statement).after, lines);
}

void EditBuilder::replace(const Stmt& statement, const Lines& lines) { changeOf(statement).instead = lines; }

void EditBuilder::replaceBody(const Stmt& body, const Lines& lines) {
  if (!isa<CompoundStmt>(body)) return replace(body, lines);
  require(body.getBeginLoc().isFileID() && body.getEndLoc().isFileID());
  edit(spanOf(body), joined(braced(lines, body), startOf(body.getEndLoc()).indent()));
}

void EditBuilder::replaceTokens(SourceRange tokens, const std::string& text) { edit(spanOf(tokens), text); }

void EditBuilder::insertAtToken(SourceLocation token, const std::string& text) { edit(startOf(token), text); }

void EditBuilder::removeDeclaration(const VarDecl& variable) {
  erase(spanOf(variable.getSourceRange()).withSemicolon());
}

void EditBuilder::edit(const Span& span, std::string text) {
  const auto line = [&](std::size_t offset) { return sources_.getLineNumber(span.file, offset); };
  const auto column = [&](std::size_t offset) {
    return static_cast<std::uint32_t>(span.with(offset, offset).head().size() + 1);
  };
  Edit edit{{parse::absolutePath(sources_, *sources_.getFileEntryRefForID(span.file)), line(span.begin),
             column(span.begin), line(span.end), column(span.end)},
            std::move(text)};
  // Skip duplicates: each instantiation of a template yields the same edit.
  if (!llvm::is_contained(edits_, edit)) edits_.push_back(std::move(edit));
}

/// Deletes a span, and its line if nothing else is on that line.
void EditBuilder::erase(const Span& span) {
  const std::size_t next = span.buffer.find('\n', span.end);
  if (span.startsLine() && span.tail().trim().empty() && next != StringRef::npos)
    edit(span.with(span.lineStart(), next + 1), "");
  else
    edit(span.with(span.begin, span.buffer.find_first_not_of(" \t", span.end)), "");
}

/// Inserts lines above a statement and above its leading comments and pragmas.
void EditBuilder::writeBefore(const Stmt& statement, const Lines& lines) {
  const Span start = startOf(bare(statement).getBeginLoc());
  const std::string text = joined(lines, start.indent());
  if (!start.startsLine()) {
    require(!isa<AttributedStmt>(statement));
    return edit(start, text + " ");
  }
  Span top = start;
  while (top.lineStart() != 0) {
    const std::size_t end = top.buffer.take_front(top.lineStart()).rtrim("\r\n").size();
    const StringRef above = top.with(end, end).head().ltrim();
    if (!above.starts_with("//") && !(above.starts_with("#pragma") && isa<AttributedStmt>(statement))) break;
    top = top.with(end - above.size(), end - above.size());
  }
  if (top.head() == start.indent())
    edit(top, text + "\n" + start.indent().str());
  else
    edit(top.with(top.lineStart(), top.lineStart()), start.indent().str() + text + "\n");
}

void EditBuilder::writeInBlock(const Stmt& statement, const StatementEdit& change) {
  if (!change.before.empty()) writeBefore(statement, change.before);
  if (!change.instead && change.after.empty()) return;
  const Span span = spanOf(statement);
  if (change.instead && change.instead->empty()) {
    erase(span);
  } else if (change.instead) {
    // Replace the trailing comment too if the new lines already contain it.
    const bool copied =
        span.endsLine() && !span.tail().trim().empty() &&
        llvm::any_of(*change.instead, [&](StringRef line) { return line.ends_with(span.tail().trim()); });
    edit(copied ? span.withComment() : span, joined(*change.instead, span.indent()));
  }
  if (change.after.empty()) return;
  const std::size_t end = span.withComment().end;
  edit(span.with(end, end),
       (span.endsLine() ? "\n" + span.indent().str() : " ") + joined(change.after, span.indent()));
}

void EditBuilder::writeWithBraces(const Stmt& statement, const StatementEdit& change) {
  require(!isa<AttributedStmt>(statement));
  const Span span = spanOf(statement).withComment();
  Lines body = change.before;
  llvm::append_range(body, change.instead ? *change.instead : lines(statement));
  llvm::append_range(body, change.after);
  const Lines block = braced(body, statement);

  const StringRef indent = startOf(syntax.parent(statement)->getBeginLoc()).indent();
  const std::size_t previous = span.buffer.take_front(span.begin).rtrim().size();
  const StringRef head = span.with(previous, previous).head();
  if (head.contains("//") || head.ltrim().starts_with("#"))
    edit(span, joined(block, span.indent()));
  else
    edit(span.with(previous, span.end), " " + joined(block, indent));
}

Fix EditBuilder::finish(std::string description, bool safe) {
  for (const auto& [statement, change] : changes_) {
    const Stmt* above = syntax.parent(*statement);
    while (isa<SwitchCase, LabelStmt>(above)) above = syntax.parent(*above);
    if (isa<CompoundStmt>(above))
      writeInBlock(*statement, change);
    else
      writeWithBraces(*statement, change);
  }
  std::ranges::stable_sort(edits_, {}, &Edit::range);
  const auto overlap = [](const Edit& a, const Edit& b) {
    return a.range.file == b.range.file &&
           std::pair(b.range.line, b.range.column) < std::pair(a.range.endLine, a.range.endColumn);
  };
  require(!edits_.empty() && std::ranges::adjacent_find(edits_, overlap) == edits_.end());
  return {std::move(description), safe, std::move(edits_)};
}

}  // namespace smemlint::rewrite
