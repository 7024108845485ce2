#include "safety.h"
#include "smemlint/frontend/variation.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::rewrite {
namespace {

using namespace clang;

bool hasConditional(const FunctionDecl& function, const SourceMap& sources) {
  return llvm::any_of(llvm::split(sources.text(sources.characters(function.getSourceRange())), '\n'),
                      [](StringRef line) {
                        line = line.ltrim();
                        return line.consume_front("#") && line.ltrim().starts_with("if");
                      });
}

/// Other files may call a function of a header, unless the kernel's own header is all that has it.
bool hasOtherCallers(const Syntax& syntax, const FunctionDecl& function) {
  const SourceManager& sources = syntax.ast.getSourceManager();
  const auto fileOf = [&](const Decl& declaration) {
    return sources.getFileID(sources.getFileLoc(declaration.getLocation()));
  };
  if (&function == &syntax.kernel) return !isKernel(function);
  const auto sameText = [&](const FunctionDecl* other) {
    return other->getLocation() == function.getLocation();
  };
  const auto isOurs = [&](const FunctionDecl* caller) {
    return llvm::any_of(syntax.deviceFunctions,
                        [&](const FunctionDecl* own) { return own->getLocation() == caller->getLocation(); });
  };
  return fileOf(function) != fileOf(syntax.kernel) ||
         llvm::any_of(llvm::make_filter_range(syntax.graph.functions(), sameText),
                      [&](const FunctionDecl* instance) {
                        return !llvm::all_of(syntax.graph.callers(instance), isOurs);
                      });
}

/// The function, and those through which the kernel calls it.
llvm::SetVector<const FunctionDecl*> callChain(const Syntax& syntax, const FunctionDecl& function) {
  llvm::SetVector<const FunctionDecl*> chain;
  chain.insert(&function);
  for (std::size_t next = 0; next < chain.size(); ++next) {
    for (const FunctionDecl* caller : syntax.graph.callers(chain[next])) {
      if (syntax.deviceFunctions.contains(caller)) chain.insert(caller);
    }
  }
  return chain;
}

bool isCalledOnce(const Syntax& syntax, const FunctionDecl& function) {
  std::size_t calls = 0;
  for (const FunctionDecl* caller : syntax.deviceFunctions) {
    calls += llvm::count_if(nodesIn<CallExpr>(caller->getBody()), [&](const CallExpr* call) {
      return call->getDirectCallee() != nullptr && &syntax.functionOf(*call) == caller &&
             CallGraph::definitionOf(call->getDirectCallee())->getLocation() == function.getLocation();
    });
  }
  return calls <= 1;
}

/// The variables and members that an lvalue is named through, from the outermost member to the variable.
SmallVector<const DeclaratorDecl*> namesIn(const Expr& lvalue) {
  SmallVector<const DeclaratorDecl*> names;
  for (const Expr* part = lvalue.IgnoreParenImpCasts(); part != nullptr;) {
    if (const auto* named = dyn_cast_or_null<DeclaratorDecl>(part->getReferencedDeclOfCallee()))
      names.push_back(named);
    const auto* element = dyn_cast<ArraySubscriptExpr>(part);
    const auto* member = dyn_cast<MemberExpr>(part);
    part = element != nullptr  ? element->getBase()->IgnoreParenImpCasts()
           : member != nullptr ? member->getBase()->IgnoreParenImpCasts()
                               : nullptr;
  }
  return names;
}

/// Whether other flags may change the kernel, or add launches or instantiations of it.
bool variesByBuild(const Syntax& syntax) {
  frontend::Variation variation(syntax.ast.getSourceManager(), syntax.graph.traces().configurable);
  llvm::SetVector<const FunctionDecl*> upwards;
  upwards.insert(&syntax.kernel);
  for (std::size_t next = 0; next < upwards.size(); ++next)
    upwards.insert_range(syntax.graph.callers(upwards[next]));
  const auto varies = [&](const FunctionDecl* function) { return variation.affects(*function); };
  return llvm::any_of(syntax.deviceFunctions, varies) ||
         llvm::any_of(upwards, [&](const FunctionDecl* function) {
           return varies(function) || syntax.graph.isNamedInSkippedText(function->getNameAsString());
         });
}

/// Whether every thread gets to a statement of the kernel, whatever its constants are.
bool isUnconditional(const Syntax& syntax, const Stmt& node) {
  const FunctionDecl& function = syntax.functionOf(node);
  const Stmt* outer = syntax.parent(node);
  while (isa_and_present<CompoundStmt>(outer)) outer = syntax.parent(*outer);
  return outer == nullptr && &function == &syntax.kernel && nodesIn<ReturnStmt>(function.getBody()).empty() &&
         nodesIn<GotoStmt>(function.getBody()).empty();
}

/// Such a macro may stand for accesses in another build.
bool callsConfigurableMacro(const Syntax& syntax, const FunctionDecl& function) {
  const SourceMap sources(syntax.ast);
  const SourceRange text = sources.characters(function.getSourceRange());
  return llvm::any_of(syntax.graph.traces().configurable, [&](SourceRange use) {
    if (!text.fullyContains(use)) return false;
    const auto next =
        Lexer::findNextToken(use.getBegin(), syntax.ast.getSourceManager(), syntax.ast.getLangOpts());
    return next && next->is(tok::l_paren);
  });
}

/// Whether the node's function has the same statements in every build, and runs only as a part of this
/// kernel.
bool staysInKernel(const Syntax& syntax, const Stmt& node) {
  const SourceMap sources(syntax.ast);
  return llvm::none_of(callChain(syntax, syntax.functionOf(node)), [&](const FunctionDecl* function) {
    return hasConditional(*function, sources) || callsConfigurableMacro(syntax, *function) ||
           hasOtherCallers(syntax, *function);
  });
}

/// Whether a macro spells the type, or another branch of the preprocessor may declare it otherwise.
bool mayHaveOtherType(const Syntax& syntax, const NamedDecl& declaration, const TypeSourceInfo* written) {
  const SourceManager& sources = syntax.ast.getSourceManager();
  if (written == nullptr || sources.isInSystemHeader(declaration.getLocation())) return false;
  TypeLoc element = written->getTypeLoc();
  while (!element.getNextTypeLoc().isNull()) element = element.getNextTypeLoc();
  if (element.getBeginLoc().isMacroID() || syntax.graph.isNamedInSkippedText(declaration.getName()))
    return true;
  // Other files instantiate a header with types of their own.
  if (isa<SubstTemplateTypeParmType>(element.getTypePtr()))
    return !sources.isInMainFile(declaration.getLocation()) || variesByBuild(syntax);
  const auto* alias = element.getType()->getAs<TypedefType>();
  return alias != nullptr &&
         (frontend::Variation(sources, syntax.graph.traces().configurable).affects(*alias->getDecl()) ||
          mayHaveOtherType(syntax, *alias->getDecl(), alias->getDecl()->getTypeSourceInfo()));
}

}  // namespace

bool suitsBarrier(const Syntax& syntax, const Stmt& node, bool warp) {
  return staysInKernel(syntax, node) && ((!warp && isUnconditional(syntax, node)) || !variesByBuild(syntax));
}

bool suitsAtomic(const Syntax& syntax, const Expr& target) {
  const auto names = namesIn(target);
  const auto* variable = names.empty() ? nullptr : dyn_cast<VarDecl>(names.back());
  const auto isTypeOpen = [&](const DeclaratorDecl* name) {
    return mayHaveOtherType(syntax, *name, name->getTypeSourceInfo());
  };
  if (names.empty() || llvm::any_of(names, isTypeOpen)) return false;
  if (variable != nullptr && isShared(*variable))
    return !hasConditional(syntax.functionOf(target), SourceMap(syntax.ast));
  return staysInKernel(syntax, target) &&
         llvm::all_of(callChain(syntax, syntax.functionOf(target)),
                      [&](const FunctionDecl* function) { return isCalledOnce(syntax, *function); });
}

}  // namespace smemlint::rewrite
