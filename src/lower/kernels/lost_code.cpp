#include "lost_code.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace smemlint::lower {
namespace {

void findReferences(const Stmt* code, const SourceManager& sources, llvm::DenseSet<SourceLocation>& found) {
  if (code == nullptr) return;
  if (isa<DeclRefExpr, MemberExpr>(code)) found.insert(sources.getFileLoc(cast<Expr>(code)->getExprLoc()));
  for (const Stmt* child : code->children()) findReferences(child, sources, found);
}

void findKernelMarks(const ParsedFile& parsed, const DeclContext& scope, const SourceMap& sources,
                     llvm::DenseSet<SourceLocation>& marks) {
  for (const Decl* declaration : parsed.declarationsIn(scope)) {
    if (sources.isSystem(declaration->getLocation())) continue;
    const FunctionDecl* function = declaration->getAsFunction();
    const auto* mark = function != nullptr ? function->getAttr<CUDAGlobalAttr>() : nullptr;
    if (mark != nullptr && function->doesThisDeclarationHaveABody())
      marks.insert(function->getASTContext().getSourceManager().getExpansionLoc(mark->getLocation()));
    if (function == nullptr && isa<DeclContext>(declaration))
      findKernelMarks(parsed, *cast<DeclContext>(declaration), sources, marks);
  }
}

}  // namespace

DroppedCode::DroppedCode(const ParsedFile& parsed, SourceMap& sources, const CallGraph& graph)
    : parsed_(parsed), sources_(sources), graph_(graph) {
  llvm::DenseSet<const Decl*> whollyLost;
  for (const auto [index, error] : llvm::enumerate(parsed.errors)) {
    if (sources.isSystem(error.where)) continue;
    addNames(statementAround(error.where), index);
    // An error in a template can keep any part of it from being instantiated.
    const Decl* outermost = outermostAround(*parsed.context.getTranslationUnitDecl(), error.where);
    if (outermost != nullptr && (outermost->isTemplated() || outermost->isInvalidDecl()) &&
        whollyLost.insert(outermost).second)
      addNames(tokensOf(*outermost), index);

    const auto around = llvm::find_if(graph.functions(), [&](auto function) {
      return function->getBody() != nullptr && !function->isInvalidDecl() && contains(*function, error.where);
    });
    if (around == graph.functions().end())
      addDamagedDeclaration(outermost, index);
    else if (whollyLost.insert(*around).second)
      addUnparsedNames(*(*around)->getBody(), index);
  }
}

/// Records names in the body's text that are missing from its AST. Clang silently drops a statement that uses
/// a broken variable.
void DroppedCode::addUnparsedNames(const Stmt& body, unsigned error) {
  llvm::DenseSet<SourceLocation> parsed;
  findReferences(&body, parsed_.context.getSourceManager(), parsed);
  const SourceRange text = sources_.characters(body.getSourceRange());
  forEachToken(parsed_.context, text.getBegin(), [&](StringRef token, SourceLocation where) {
    if (where >= text.getEnd()) return false;
    if (isName(token) && !parsed.contains(where) && !liesInAny(parsed_.traces.skipped, where))
      errorByName_.try_emplace(token, error);
    return true;
  });
}

/// Records the names of a broken declaration, which Clang guesses at or drops.
void DroppedCode::addDamagedDeclaration(const Decl* declaration, unsigned error) {
  const FunctionDecl* function = declaration != nullptr ? declaration->getAsFunction() : nullptr;
  if (function != nullptr && (isKernel(*function) || !function->hasAttr<CUDADeviceAttr>())) return;
  if (const auto* named = dyn_cast_or_null<NamedDecl>(declaration))
    errorByDeclaredName_.try_emplace(named->getNameAsString(), error);
  if (const auto* enumeration = dyn_cast_or_null<EnumDecl>(declaration)) {
    for (const EnumConstantDecl* enumerator : enumeration->enumerators())
      errorByDeclaredName_.try_emplace(enumerator->getName(), error);
  }
  if (declaration != nullptr) return;
  const Tokens tokens = statementAround(parsed_.errors[error].where);
  for (const auto [keyword, name] : llvm::zip(tokens, llvm::drop_begin(tokens, tokens.empty() ? 0 : 1))) {
    if (keyword == "struct" || keyword == "class") errorByDeclaredName_.try_emplace(name, error);
  }
}

void DroppedCode::enterDoubts(ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger) const {
  using ir::LedgerKind;
  for (const SourceLocation header : parsed_.traces.missingHeaders)
    ledger.add(LedgerKind::Premise, sources_.locate(header),
               "a missing header is taken not to change the kernel");
  for (const CallGraph::Function function : functions) {
    if (errorByDeclaredName_.empty() || function->isImplicit()) continue;
    for (const StringRef name : tokensOf(*function)) {
      if (const auto found = errorByDeclaredName_.find(name); found != errorByDeclaredName_.end())
        ledger.add(LedgerKind::RoughModel, sources_.locate(parsed_.errors[found->second].where),
                   "a declaration of '" + name.str() + "' does not compile");
    }
  }
}

const Tokens& DroppedCode::tokensOf(const Decl& declaration) const {
  const SourceRange text = sources_.characters(declaration.getSourceRange());
  const auto [entry, added] = tokens_.try_emplace(text.getBegin());
  if (added) entry->second = parse::tokensOf(parsed_.context, text);
  return entry->second;
}

Tokens DroppedCode::statementAround(SourceLocation where) const {
  const auto [file, offset] = parsed_.context.getSourceManager().getDecomposedLoc(where);
  const StringRef before = parsed_.context.getSourceManager().getBufferData(file).take_front(offset);
  const auto back = static_cast<int>(before.size() - (before.find_last_of(";{}") + 1));
  Tokens tokens;
  int depth = 0;
  forEachToken(parsed_.context, where.getLocWithOffset(-back), [&](StringRef token, SourceLocation at) {
    tokens.push_back(token);
    depth += nesting(token);
    return at <= where || (depth >= 0 && (depth != 0 || (token != ";" && token != "}")));
  });
  return tokens;
}

bool DroppedCode::contains(const Decl& declaration, SourceLocation where) const {
  return declaration.getBeginLoc().isValid() &&
         liesIn(sources_.characters(declaration.getSourceRange()), where);
}

const Decl* DroppedCode::outermostAround(const DeclContext& scope, SourceLocation where) const {
  for (const Decl* declaration : parsed_.declarationsIn(scope)) {
    if (!contains(*declaration, where)) continue;
    return isa<NamespaceDecl, LinkageSpecDecl>(declaration)
               ? outermostAround(*cast<DeclContext>(declaration), where)
               : declaration;
  }
  return nullptr;
}

/// Blames `error` for each identifier in `tokens`, and in the macros and templates that they use.
void DroppedCode::addNames(const Tokens& tokens, unsigned error) {
  Preprocessor& preprocessor = parsed_.sema.getPreprocessor();
  for (const StringRef name : tokens) {
    if (!isName(name) || !errorByName_.try_emplace(name, error).second) continue;
    if (const MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name))) {
      Tokens body;
      for (const Token& token : macro->tokens()) {
        if (token.is(tok::identifier)) body.push_back(token.getIdentifierInfo()->getName());
      }
      addNames(body, error);
    }
    for (const FunctionTemplateDecl* pattern : graph_.templates()) {
      if (pattern->getIdentifier() != nullptr && pattern->getName() == name &&
          !pattern->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>())
        addNames(tokensOf(*pattern), error);
    }
  }
}

const CompileError* DroppedCode::errorNaming(const FunctionDecl& function) const {
  const auto found =
      function.getIdentifier() != nullptr ? errorByName_.find(function.getName()) : errorByName_.end();
  return found != errorByName_.end() ? &parsed_.errors[found->second] : nullptr;
}

const CompileError* DroppedCode::errorInOrNaming(const FunctionDecl& function) const {
  const Decl* whole = function.getDescribedTemplate();
  const auto errors =
      graph_.errorsIn(sources_.characters((whole != nullptr ? *whole : function).getSourceRange()));
  return errors.empty() ? errorNaming(function) : &parsed_.errors[errors.front()];
}

const CompileError* DroppedCode::errorNamingHolder(const FunctionDecl& kernel,
                                                   const FunctionDecl& user) const {
  if (errorByName_.empty() || kernel.getIdentifier() == nullptr || user.getBody() == nullptr) return nullptr;
  const SourceRange body = sources_.characters(user.getBody()->getSourceRange());
  const CompileError* inStatement = nullptr;
  for (const StringRef token : parse::tokensOf(parsed_.context, body)) {
    if (token == kernel.getName() && inStatement != nullptr) return inStatement;
    if (token == ";") inStatement = nullptr;
    if (const auto found = errorByName_.find(token);
        found != errorByName_.end() && liesIn(body, parsed_.errors[found->second].where))
      inStatement = &parsed_.errors[found->second];
  }
  return nullptr;
}

bool DroppedCode::hasBrokenSignature(const FunctionDecl& function) const {
  const FunctionTemplateDecl* pattern = function.getPrimaryTemplate();
  return function.isInvalidDecl() ||
         (pattern != nullptr &&
          !graph_.errorsIn(sources_.characters(pattern->getTemplateParameters()->getSourceRange())).empty());
}

bool DroppedCode::mayAffect(const llvm::DenseSet<CallGraph::Function>& functions) const {
  if (parsed_.errors.empty()) return false;
  if (llvm::any_of(functions, [&](auto function) { return errorNaming(*function) != nullptr; })) return true;
  return llvm::any_of(parsed_.errors, [&](const CompileError& error) {
    if (sources_.isSystem(error.where)) return false;
    const auto around = llvm::to_vector(llvm::make_filter_range(
        graph_.functions(), [&](auto function) { return contains(*function, error.where); }));
    return around.empty() || llvm::is_contained(statementAround(error.where), "<<<") ||
           llvm::any_of(around, [&](auto function) { return functions.contains(function); });
  });
}

bool DroppedCode::mayHideKernel() const {
  return llvm::any_of(parsed_.errors, [&](const CompileError& error) {
    if (sources_.isSystem(error.where)) return false;
    const Decl* outermost = outermostAround(*parsed_.context.getTranslationUnitDecl(), error.where);
    // An unknown macro in front of a function may stand for `__global__`.
    Tokens tokens = statementAround(error.where);
    if (outermost != nullptr) llvm::append_range(tokens, tokensOf(*outermost));
    return llvm::any_of(tokens, [](StringRef token) {
      return llvm::is_contained({"__global__", "__shared__", "__syncthreads", "threadIdx", "blockIdx", "<<<"},
                                token);
    });
  });
}

std::vector<DroppedKernel> findLostKernels(const ParsedFile& parsed, const SourceMap& sources) {
  if (parsed.errors.empty()) return {};
  llvm::DenseSet<SourceLocation> accounted;
  findKernelMarks(parsed, *parsed.context.getTranslationUnitDecl(), sources, accounted);
  std::vector<DroppedKernel> lost;
  for (const SourceLocation mark : parsed.traces.kernelMarks) {
    if (!accounted.insert(mark).second) continue;
    // The kernel's name precedes the last top-level `(` before the body.
    DroppedKernel latest{.where = mark};
    DroppedKernel named = latest;
    int depth = 0;
    forEachToken(parsed.context, mark, [&](StringRef token, SourceLocation where) {
      if (depth == 0 && token == "{") lost.push_back(named);
      if (depth == 0 && token == "(") named = latest;
      if (depth == 0 && isName(token)) latest = {token.str(), where};
      depth += nesting(token);
      return token != "{" && token != ";";
    });
  }
  return lost;
}

bool mentionsDeviceCode(const ParsedFile& parsed) {
  constexpr std::array<StringRef, 7> kWords{"__global__", "__device__", "__shared__", "__syncthreads",
                                            "threadIdx",  "blockIdx",   "<<<"};
  bool found = !parsed.traces.kernelMarks.empty();
  for (const FileID file : parsed.traces.files) {
    forEachToken(parsed.context, parsed.context.getSourceManager().getLocForStartOfFile(file),
                 [&](StringRef token, SourceLocation) {
                   return !(found = found || llvm::is_contained(kWords, token));
                 });
  }
  return found;
}

}  // namespace smemlint::lower
