#include "places.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "smemlint/parse/source_map.h"

namespace smemlint::audit {
namespace {

using namespace clang;
using llvm::DILocation;
using PlaceByPoint = std::map<std::pair<unsigned, unsigned>, Place>;

/// Files each construct of a function under the point that the code generator gives to its instructions.
class Indexer : public DynamicRecursiveASTVisitor {
 public:
  Indexer(const ASTContext& ast, PlaceByPoint& places)
      : manager_(ast.getSourceManager()), sources_(ast), places_(places) {
    ShouldVisitImplicitCode = true;
  }

  bool TraverseCXXRecordDecl(CXXRecordDecl* /*record*/) override { return true; }

  bool TraverseConstructorInitializer(CXXCtorInitializer* initializer) override {
    add(initializer->getSourceLocation(), initializer->getSourceRange());
    return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(initializer);
  }

  bool VisitVarDecl(VarDecl* variable) override {
    add(variable->getLocation(), variable->getSourceRange());
    return true;
  }

  bool VisitStmt(Stmt* statement) override {
    // A conversion of `a + b` would file all of that under `a`.
    if (isa<ImplicitCastExpr, ExprWithCleanups>(statement)) return true;
    const auto* expression = dyn_cast<Expr>(statement);
    const SourceLocation point = expression != nullptr ? expression->getExprLoc() : statement->getBeginLoc();
    add(point, statement->getSourceRange());
    for (const Stmt* child : statement->children()) {
      // The code of a default argument gets the point of the call.
      if (const auto* argument = dyn_cast_or_null<CXXDefaultArgExpr>(child))
        add(point, argument->getExpr()->getSourceRange());
    }
    return true;
  }

 private:
  void add(SourceLocation point, SourceRange text) {
    if (point.isInvalid() || text.isInvalid()) return;
    point = manager_.getExpansionLoc(point);
    const PresumedLoc presumed = manager_.getPresumedLoc(point);
    Place& place = places_[{presumed.getLine(), presumed.getColumn()}];
    place.point = sources_.locate(point);
    for (const SourceRange range : {text, manager_.getExpansionRange(text).getAsRange()}) {
      if (Location found = sources_.locate(range); !llvm::is_contained(place.texts, found))
        place.texts.push_back(std::move(found));
    }
  }

  const SourceManager& manager_;
  parse::SourceMap sources_;
  PlaceByPoint& places_;
};

bool isLibrary(const FunctionDecl* function) {
  return function == nullptr || function->isImplicit() ||
         function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
}

Location textOf(const FunctionDecl& function) {
  return parse::SourceMap(function.getASTContext()).locate(function.getSourceRange());
}

}  // namespace

const FunctionDecl* Places::functionAt(const DILocation& point) const {
  return sources_.lookup(point.getScope()->getSubprogram());
}

const DILocation* Places::userPoint(const DILocation* point) const {
  while (point->getInlinedAt() != nullptr && isLibrary(functionAt(*point))) point = point->getInlinedAt();
  return point;
}

std::vector<Place> Places::pathTo(const DILocation* point) {
  std::vector<Place> path;
  for (const FunctionDecl* callee = nullptr; point != nullptr; point = point->getInlinedAt()) {
    const FunctionDecl* function = functionAt(*point);
    // The ABI splits one constructor or destructor into several that call each other.
    const bool isVariant =
        function == callee && isa_and_nonnull<CXXConstructorDecl, CXXDestructorDecl>(callee);
    if (!isVariant && userPoint(point) == point)
      path.push_back(placeOf(*point, isa_and_nonnull<CXXDestructorDecl>(callee)));
    callee = function;
  }
  std::ranges::reverse(path);
  return path;
}

std::vector<Location> Places::functions() const {
  std::vector<Location> texts;
  for (const FunctionDecl* function : sources_.values()) {
    if (!isLibrary(function)) texts.push_back(textOf(*function));
  }
  return texts;
}

Place Places::placeOf(const DILocation& point, bool callsDestructor) {
  const FunctionDecl& function = *functionAt(point);
  const auto [index, isNew] = places_.try_emplace(&function);
  if (isNew)
    Indexer(function.getASTContext(), index->second).TraverseDecl(const_cast<FunctionDecl*>(&function));
  const auto found = index->second.find({point.getLine(), point.getColumn()});
  if (found != index->second.end() && !callsDestructor) return found->second;

  // No text calls a destructor: the object's declaration is as good a place as the end of its scope.
  const Location whole = textOf(function);
  const Location here{whole.file, point.getLine(), point.getColumn(), point.getLine(), point.getColumn() + 1};
  return {here, {here, whole}};
}

}  // namespace smemlint::audit
