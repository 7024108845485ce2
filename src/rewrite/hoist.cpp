#include <clang/AST/TypeLoc.h>

#include "fixes.h"

namespace smemlint::rewrite {
namespace {

struct ScratchArray {
  const VarDecl* array;
  const FunctionDecl* owner;
  std::string member;  ///< The array's name in the union that replaces all the arrays.
};

std::string writtenExtents(const VarDecl& array, const EditBuilder& writer) {
  std::string text;
  for (auto type = array.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>(); type;
       type = type.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>())
    text += writer.text(type.getBracketsRange());
  require(!text.empty());
  return text;
}

/// Declares a callee's shared array in the kernel, replacing the callee's local constants by their values.
std::string declarationInKernel(const ScratchArray& scratch, const std::string& name,
                                const EditBuilder& writer) {
  const ASTContext& ast = writer.syntax.ast;
  const QualType element = ast.getBaseElementType(scratch.array->getType());
  std::string extents;
  for (auto type =
           scratch.array->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<ConstantArrayTypeLoc>();
       type; type = type.getElementLoc().getUnqualifiedLoc().getAs<ConstantArrayTypeLoc>()) {
    const bool local = !nodesIn<SubstNonTypeTemplateParmExpr>(type.getSizeExpr()).empty() ||
                       llvm::any_of(nodesIn<DeclRefExpr>(type.getSizeExpr()), [](const DeclRefExpr* use) {
                         return use->getDecl()->getParentFunctionOrMethod() != nullptr;
                       });
    // Values from one instantiation would be wrong in a kernel that is a template.
    require(!local || !writer.syntax.kernel.isTemplateInstantiation());
    extents +=
        local ? fmt::format("[{}]", type.getTypePtr()->getZExtSize()) : writer.text(type.getBracketsRange());
  }
  const bool concrete =
      scratch.owner->isTemplateInstantiation() && !writer.syntax.kernel.isTemplateInstantiation();
  const std::string aligned = scratch.array->hasAttr<AlignedAttr>()
                                  ? fmt::format("__align__({}) ", scratch.array->getMaxAlignment() / 8)
                                  : "";
  return fmt::format("{}{} {}{};", aligned,
                     writer.syntax.typeName(concrete ? element.getCanonicalType() : element), name, extents);
}

std::vector<ScratchArray> findScratch(const KernelAstIndex& syntax,
                                      const repair::HoistScratchArrays& repair) {
  SourceMap sources(syntax.ast);
  std::vector<ScratchArray> found;
  llvm::StringMap<unsigned> nameCounts;
  for (const FunctionDecl* function : syntax.deviceFunctions) {
    for (const DeclStmt* statement : nodesIn<DeclStmt>(function->getBody())) {
      const auto* array = dyn_cast<VarDecl>(*statement->decl_begin());
      if (array == nullptr || !llvm::is_contained(repair.arrays, sources.locate(array->getLocation())))
        continue;
      require(statement->isSingleDecl() && array->getType()->isConstantArrayType());
      const unsigned number = ++nameCounts[array->getName()];
      found.push_back(
          {array, function, array->getNameAsString() + (number > 1 ? std::to_string(number) : "")});
    }
  }
  require(found.size() == repair.arrays.size());
  return found;
}

/// Turns the array into a reference parameter of the same type, so that the body needs no change.
void takeAsParameter(const ScratchArray& scratch, EditBuilder& writer) {
  const FunctionDecl* pattern = scratch.owner->getTemplateInstantiationPattern();
  const QualType element = writer.syntax.ast.getBaseElementType(scratch.array->getType());
  const std::string parameter = fmt::format("{}{} (&{}){}", element.isVolatileQualified() ? "volatile " : "",
                                            writer.syntax.typeName(element), scratch.array->getNameAsString(),
                                            writtenExtents(*scratch.array, writer));
  for (const FunctionDecl* declaration : (pattern != nullptr ? pattern : scratch.owner)->redecls()) {
    const FunctionTypeLoc type = declaration->getFunctionTypeLoc();
    require(type && type.getRParenLoc().isFileID() && !declaration->isVariadic() &&
            declaration->getMinRequiredArguments() == declaration->getNumParams());
    if (declaration->param_empty())
      writer.replaceTokens(type.getParensRange(), "(" + parameter + ")");
    else
      writer.insertAtToken(type.getRParenLoc(), ", " + parameter);
  }
  writer.replace(*writer.syntax.declarationOf(*scratch.array), {});
}

/// Adds `argument` to the kernel's calls of the function that declared the array. Returns their statements.
std::vector<const Stmt*> passToCalls(const ScratchArray& scratch, const std::string& argument,
                                     EditBuilder& writer) {
  const KernelAstIndex& syntax = writer.syntax;
  require(syntax.graph.callers(scratch.owner) == ArrayRef(&syntax.deviceFunctions[0], 1) &&
          !syntax.graph.isAddressTaken(scratch.owner));
  std::vector<const Stmt*> statements;
  for (const CallExpr* call : nodesIn<CallExpr>(syntax.kernel.getBody())) {
    if (calleeOf(*call) != scratch.owner) continue;
    require(!isa<CXXOperatorCallExpr>(call) && call->getRParenLoc().isFileID());
    writer.insertAtToken(call->getRParenLoc(), (call->getNumArgs() == 0 ? "" : ", ") + argument);
    statements.push_back(&syntax.statementOf(*call));
  }
  return statements;
}

/// Inserts a barrier before each call whose scratch memory another function used last.
void separateUsers(std::vector<std::pair<const Stmt*, const ScratchArray*>> calls, EditBuilder& writer) {
  const SourceManager& sources = writer.syntax.ast.getSourceManager();
  std::ranges::sort(calls, {},
                    [&](const auto& call) { return sources.getExpansionLoc(call.first->getBeginLoc()); });
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const auto& [statement, scratch] = calls[index];
    const bool changesHands =
        index != 0 ? calls[index - 1].second != scratch : writer.syntax.loopAround(*statement) != nullptr;
    if (changesHands) writer.insertBefore(*statement, {"__syncthreads();"});
  }
}

}  // namespace

Fix hoist(EditBuilder& writer, const repair::HoistScratchArrays& repair, bool withBarriers) {
  const KernelAstIndex& syntax = writer.syntax;
  const std::vector<ScratchArray> arrays = findScratch(syntax, repair);
  const std::string buffer = writer.freshName("scratch", syntax.kernel);
  const std::string plain = declarationInKernel(arrays.front(), buffer, writer);
  const bool alike = llvm::all_of(arrays, [&](const ScratchArray& scratch) {
    return declarationInKernel(scratch, buffer, writer) == plain;
  });

  Lines declaration{"__shared__ " + plain};
  if (!alike) {
    declaration = {"__shared__ union {"};
    for (const ScratchArray& scratch : arrays)
      llvm::append_range(declaration, writer.indented({declarationInKernel(scratch, scratch.member, writer)},
                                                      *syntax.kernel.getBody()));
    declaration.push_back(fmt::format("}} {};", buffer));
  }
  writer.insertBefore(*expect<CompoundStmt>(syntax.kernel.getBody()).body_front(), declaration);

  std::vector<std::pair<const Stmt*, const ScratchArray*>> calls;
  for (const ScratchArray& scratch : arrays) {
    takeAsParameter(scratch, writer);
    for (const Stmt* statement : passToCalls(scratch, alike ? buffer : buffer + "." + scratch.member, writer))
      calls.emplace_back(statement, &scratch);
  }
  if (withBarriers) separateUsers(std::move(calls), writer);
  return writer.finish("declare the scratch once, in the kernel");
}

}  // namespace smemlint::rewrite
