#include "host_view.h"

#include "smemlint/frontend/call_graph.h"
#include "tokens.h"

namespace smemlint::frontend {

using namespace clang;

HostView::HostView(const Parsed& parsed, const SourceMap& sources) : parsed_(parsed), sources_(sources) {
  for (const SourceRange text : parsed_.traces.skipped) {
    const auto overlaps = [&](SourceRange group) {
      return group.getBegin() <= text.getEnd() && text.getBegin() <= group.getEnd();
    };
    if (llvm::none_of(parsed_.traces.deviceOnly, overlaps)) continue;
    StringRef before;
    forEachToken(parsed_.context, text.getBegin(), [&](StringRef token, SourceLocation where) {
      if (where >= text.getEnd()) return false;
      if (std::exchange(before, token) != "void") hostOnlyUses_.try_emplace(token, where);
      return true;
    });
  }
}

SourceLocation HostView::difference(const FunctionDecl& function) {
  if (parsed_.traces.deviceOnly.empty()) return {};
  if (function.getIdentifier() != nullptr && hostOnlyUses_.contains(function.getName()))
    return hostOnlyUses_.lookup(function.getName());
  return runsOnHost(function) && differs(function) ? function.getLocation() : SourceLocation();
}

bool HostView::isDeviceOnly(SourceLocation where) const {
  return liesInAny(parsed_.traces.deviceOnly, parsed_.context.getSourceManager().getSpellingLoc(where));
}

/// Whether a declaration, or a constant that it uses, is another for the host than for the device.
bool HostView::differs(const Decl& declaration) {
  if (sources_.isSystem(declaration.getLocation())) return false;
  if (const auto [known, added] = differs_.try_emplace(&declaration, false); !added) return known->second;
  const SourceRange text = sources_.characters(declaration.getSourceRange());
  const auto liesWithin = [&](SourceRange group) { return text.fullyContains(group); };
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  const bool result = isDeviceOnly(declaration.getLocation()) ||
                      llvm::any_of(parsed_.traces.deviceOnly, liesWithin) ||
                      differs(variable != nullptr ? variable->getInit() : declaration.getBody());
  return differs_[&declaration] = result;
}

bool HostView::differs(const Stmt* code) {
  if (code == nullptr) return false;
  if (isa<IntegerLiteral>(code)) return isDeviceOnly(code->getBeginLoc());
  if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(code)) {
    const QualType type = size->getTypeOfArgument();
    const auto* alias = type->getAs<TypedefType>();
    const TagDecl* tag = type->getAsTagDecl();
    return (alias != nullptr && differs(*alias->getDecl())) || (tag != nullptr && differs(*tag));
  }
  const auto* reference = dyn_cast<DeclRefExpr>(code);
  if (reference == nullptr)
    return llvm::any_of(code->children(), [&](const Stmt* child) { return differs(child); });
  const FunctionDecl* function = reference->getDecl()->getAsFunction();
  if (function == nullptr) return differs(*reference->getDecl());
  return !isKernel(*function) && !function->getReturnType()->isVoidType() &&
         differs(*CallGraph::definitionOf(function));
}

}  // namespace smemlint::frontend
