#include "smemlint/lower/variation.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

#include "smemlint/lower/call_graph.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

using namespace clang;

/// Stops at the first use of something that varies.
class ChangeImpactAnalysis::UseFinder : public ConstDynamicRecursiveASTVisitor {
 public:
  explicit UseFinder(ChangeImpactAnalysis& variation) : variation_(variation) {}

  bool VisitIntegerLiteral(const IntegerLiteral* number) override {
    return !variation_.isVarying(number->getLocation());
  }
  bool VisitDeclRefExpr(const DeclRefExpr* reference) override { return isInvariant(*reference->getDecl()); }
  bool VisitMemberExpr(const MemberExpr* member) override { return isInvariant(*member->getMemberDecl()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc alias) override { return !variation_.affects(*alias.getDecl()); }
  bool VisitTagTypeLoc(TagTypeLoc tag) override {
    return !variation_.isVarying(tag.getDecl()->getLocation()) && hasInvariantBases(*tag.getDecl());
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc use) override {
    const TemplateDecl* pattern = use.getTypePtr()->getTemplateName().getAsTemplateDecl();
    const auto* alias = dyn_cast_or_null<TypeAliasTemplateDecl>(pattern);
    return hasInvariantDefaults(pattern) && (alias == nullptr || !variation_.affects(*alias));
  }

  bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr* size) override {
    const TagDecl* tag = size->getTypeOfArgument()->getAsTagDecl();
    return tag == nullptr || !variation_.affects(*tag);
  }

 private:
  bool isInvariant(const ValueDecl& used) {
    // An enumerator with no initialiser depends on the ones before it.
    if (const auto* enumerator = dyn_cast<EnumConstantDecl>(&used);
        enumerator != nullptr && enumerator->getInitExpr() == nullptr)
      return !variation_.affects(*cast<Decl>(used.getDeclContext()));
    const FunctionDecl* function = used.getAsFunction();
    if (function == nullptr) return !variation_.affects(used);
    if (!hasInvariantDefaults(function->getPrimaryTemplate())) return false;
    return function->getReturnType()->isVoidType() || !variation_.affects(*CallGraph::definitionOf(function));
  }

  bool hasInvariantDefaults(const TemplateDecl* pattern) {
    return pattern == nullptr || llvm::none_of(*pattern->getTemplateParameters(), [&](const Decl* parameter) {
             return variation_.affects(*parameter);
           });
  }

  bool hasInvariantBases(const TagDecl& tag) {
    const auto* record = dyn_cast_or_null<CXXRecordDecl>(tag.getDefinition());
    // Visit each class once, since a base may name the class itself.
    if (record == nullptr || variation_.sources_.isInSystemHeader(record->getLocation()) ||
        !seen_.insert(record).second)
      return true;
    return llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) {
      return !variation_.spans(record->getASTContext(), base.getSourceRange()) &&
             TraverseTypeLoc(base.getTypeSourceInfo()->getTypeLoc());
    });
  }

  ChangeImpactAnalysis& variation_;
  llvm::SmallPtrSet<const Decl*, 4> seen_;
};

bool ChangeImpactAnalysis::isVarying(SourceLocation where) const {
  return liesInAny(varying_, sources_.getSpellingLoc(where));
}

bool ChangeImpactAnalysis::spans(const ASTContext& ast, SourceRange tokens) const {
  const SourceRange text = sources_.getExpansionRange(tokens).getAsRange();
  if (llvm::any_of(varying_, [&](SourceRange stretch) { return text.fullyContains(stretch); })) return true;
  return !names_.empty() && text.isValid() &&
         llvm::any_of(tokensOf(ast, {text.getBegin(), text.getEnd().getLocWithOffset(1)}),
                      [&](StringRef token) { return names_.contains(token); });
}

bool ChangeImpactAnalysis::affects(const Decl& declaration) {
  if (varying_.empty() || sources_.isInSystemHeader(declaration.getLocation())) return false;
  if (const auto [known, added] = affected_.try_emplace(&declaration, false); !added) return known->second;
  const bool result = isVarying(declaration.getLocation()) ||
                      spans(declaration.getASTContext(), declaration.getSourceRange()) ||
                      !UseFinder(*this).TraverseDecl(&declaration);
  return affected_[&declaration] = result;
}

}  // namespace smemlint::lower
