#include "smemlint/frontend/variation.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

#include "smemlint/frontend/call_graph.h"
#include "smemlint/frontend/source_map.h"
#include "tokens.h"

namespace smemlint::frontend {

using namespace clang;

/// Stops at the first use of something that varies.
class Variation::UseFinder : public ConstDynamicRecursiveASTVisitor {
 public:
  explicit UseFinder(Variation& variation) : variation_(variation) {}

  bool VisitIntegerLiteral(const IntegerLiteral* number) override {
    return !variation_.isVarying(number->getLocation());
  }
  bool VisitDeclRefExpr(const DeclRefExpr* reference) override { return isSteady(*reference->getDecl()); }
  bool VisitMemberExpr(const MemberExpr* member) override { return isSteady(*member->getMemberDecl()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc alias) override { return !variation_.affects(*alias.getDecl()); }
  bool VisitTagTypeLoc(TagTypeLoc tag) override {
    return !variation_.isVarying(tag.getDecl()->getLocation());
  }

  bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr* size) override {
    const TagDecl* tag = size->getTypeOfArgument()->getAsTagDecl();
    return tag == nullptr || !variation_.affects(*tag);
  }

 private:
  bool isSteady(const ValueDecl& used) {
    const FunctionDecl* function = used.getAsFunction();
    if (function == nullptr) return !variation_.affects(used);
    return function->getReturnType()->isVoidType() || !variation_.affects(*CallGraph::definitionOf(function));
  }

  Variation& variation_;
};

bool Variation::isVarying(SourceLocation where) const {
  return liesInAny(varying_, sources_.getSpellingLoc(where));
}

bool Variation::affects(const Decl& declaration) {
  if (varying_.empty() || sources_.isInSystemHeader(declaration.getLocation())) return false;
  if (const auto [known, added] = affected_.try_emplace(&declaration, false); !added) return known->second;
  const SourceRange text = sources_.getExpansionRange(declaration.getSourceRange()).getAsRange();
  const auto liesWithin = [&](SourceRange stretch) { return text.fullyContains(stretch); };
  const bool result = isVarying(declaration.getLocation()) || llvm::any_of(varying_, liesWithin) ||
                      !UseFinder(*this).TraverseDecl(&declaration);
  return affected_[&declaration] = result;
}

}  // namespace smemlint::frontend
