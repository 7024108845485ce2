#include "smemlint/lower/signature.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "smemlint/lower/call_graph.h"
#include "types.h"

namespace smemlint::lower {
namespace {

using PointeeKind = ir::KernelSignature::PointeeKind;

PrintingPolicy sourcePolicy(const ASTContext& ast) {
  PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AlwaysIncludeTypeForTemplateArgument = true;
  policy.AnonymousTagLocations = false;
  policy.PrintAsCanonical = true;
  return policy;
}

bool isNameable(const TemplateArgument& argument);

bool isNameable(QualType type) {
  if (const QualType pointee = type->getPointeeType(); !pointee.isNull()) return isNameable(pointee);
  const TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  if (tag == nullptr) return true;
  if (!tag->hasNameForLinkage() || tag->getParentFunctionOrMethod() != nullptr ||
      tag->getAccess() == AS_private || tag->getAccess() == AS_protected)
    return false;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag);
  return instance == nullptr || isNameable(TemplateArgument(instance->getTemplateArgs().asArray()));
}

bool isNameable(const TemplateArgument& argument) {
  if (argument.getKind() == TemplateArgument::Pack)
    return llvm::all_of(argument.pack_elements(), [](const auto& element) { return isNameable(element); });
  return argument.getKind() != TemplateArgument::Type || isNameable(argument.getAsType());
}

std::string expressionFor(const FunctionDecl& kernel) {
  const PrintingPolicy policy = sourcePolicy(kernel.getASTContext());
  std::string name = "::";
  llvm::raw_string_ostream out(name);
  kernel.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  if (kernel.getDeclContext()->getRedeclContext()->lookup(kernel.getDeclName()).isSingleResult()) return name;
  std::vector<std::string> types;
  for (const ParmVarDecl* parameter : kernel.parameters())
    types.push_back(parameter->getType().getCanonicalType().getAsString(policy));
  return fmt::format("static_cast<void (*)({})>({})", llvm::join(types, ", "), name);
}

PointeeKind contentsOf(QualType pointee, TypeLowering& types) {
  if (pointee.isNull() || !TypeLowering::hasLayout(pointee)) return PointeeKind::Other;
  const std::vector<ScalarField>* leaves = types.leaves(pointee);
  if (leaves == nullptr || leaves->empty() ||
      !llvm::all_equal(llvm::map_range(*leaves, std::mem_fn(&ScalarField::type))))
    return PointeeKind::Other;
  const ir::Type type = leaves->front().type;
  if (type == ir::Type::Ptr) return PointeeKind::Pointers;
  if (isFloat(type)) return type == ir::Type::F32 ? PointeeKind::Float : PointeeKind::Double;
  switch (sizeOf(type)) {
    case 1: return type == ir::Type::Bool ? PointeeKind::Other : PointeeKind::Int8;
    case 2: return pointee->isIntegerType() ? PointeeKind::Int16 : PointeeKind::Half;
    case 4: return PointeeKind::Int32;
    default: return PointeeKind::Int64;
  }
}

/// Describes `type` if only the program's own host code can create its values; else empty.
std::string_view whyNotMadeUp(QualType type) {
  for (const auto* alias = type->getAs<TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<TypedefType>()) {
    if (llvm::is_contained({"cudaTextureObject_t", "cudaSurfaceObject_t"}, alias->getDecl()->getName()))
      return "a texture or a surface";
  }
  if (type->isFunctionPointerType()) return "a pointer to a function";
  const QualType target = type->getPointeeType().isNull() ? type : type->getPointeeType();
  const CXXRecordDecl* record = target->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return {};
  if (record->getName() == "CUtensorMap_st") return "a tensor map";
  if (record->isDynamicClass()) return "an object with virtual functions";
  if (target != type) return {};
  if (llvm::any_of(record->fields(), std::mem_fn(&FieldDecl::isBitField)))
    return "a structure with bit-fields";
  std::vector<QualType> parts;
  for (const CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
  for (const FieldDecl* field : record->fields()) parts.push_back(field->getType());
  for (const QualType part : parts) {
    if (const std::string_view what = whyNotMadeUp(part); !what.empty()) return what;
  }
  return {};
}

/// Appends the scalars of a parameter. Returns the reason on failure, else "".
std::string addScalars(const ParmVarDecl& parameter, TypeLowering& types,
                       std::vector<ir::KernelSignature::Scalar>& scalars) {
  const QualType type = parameter.getType();
  const std::string name = parameter.getNameAsString();
  if (const std::string_view what = whyNotMadeUp(type); !what.empty())
    return fmt::format("the argument '{}' needs {}, which cannot be made up", name, what);
  const std::vector<ScalarField>* leaves = types.leaves(type);
  if (!TypeLowering::hasLayout(type) || leaves == nullptr || type->isReferenceType())
    return fmt::format("the argument '{}' is a reference, too large or of an unknown type", name);
  for (const ScalarField& leaf : *leaves) {
    const QualType own = leaf.field != nullptr ? leaf.field->getType() : type;
    scalars.push_back({parameter.getFunctionScopeIndex(), leaf.offset, leaf.type,
                       contentsOf(QualType(own->getBaseElementTypeUnsafe(), 0)->getPointeeType(), types)});
  }
  return {};
}

bool isUndefined(const Decl& declaration) {
  if (!declaration.isUsed() || declaration.isInvalidDecl() || declaration.isTemplated() ||
      declaration.hasAttr<CUDADeviceAttr>())
    return false;
  if (const auto* variable = dyn_cast<VarDecl>(&declaration))
    return variable->hasDefinition() == VarDecl::DeclarationOnly;
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  return function != nullptr && !function->isDefined() && !function->isImplicit() &&
         function->getBuiltinID() == 0;
}

void collectUndefined(const Decl& declaration, ASTNameGenerator& mangler, ir::UndefinedSymbols& symbols) {
  static const llvm::Regex separateLibrary("^(cu(blas|dnn|fft|rand|solver|sparse|[A-Z])|nccl|nvml|nvrtc)");
  const bool isSystem =
      declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
  const auto descend = [&](auto declarations) {
    for (const Decl* inner : declarations) collectUndefined(*inner, mangler, symbols);
  };
  if (isa<TranslationUnitDecl, LinkageSpecDecl>(declaration) ||
      (!isSystem && isa<NamespaceDecl, RecordDecl>(declaration)))
    descend(cast<DeclContext>(declaration).decls());
  if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(&declaration); pattern != nullptr && !isSystem)
    descend(pattern->specializations());
  if (!isUndefined(declaration)) return;
  for (const std::string& symbol : isa<CXXMethodDecl>(declaration)
                                       ? mangler.getAllManglings(&declaration)
                                       : std::vector{mangler.getName(&declaration)}) {
    if (!isSystem || separateLibrary.match(symbol))
      (isa<VarDecl>(declaration) ? symbols.variables : symbols.functions).insert(symbol);
  }
}

}  // namespace

ir::KernelSignature signatureOf(const KernelSyntax& kernel) {
  const FunctionDecl& function = kernel.function;
  if (!function.hasAttr<CUDAGlobalAttr>())
    return {.refusal = "it is in a device function that no kernel of the file calls"};
  const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  if (arguments != nullptr && !isNameable(TemplateArgument(arguments->asArray())))
    return {.refusal = "a template argument of the kernel is a lambda, or a local or private class"};
  ir::KernelSignature signature{.expression = expressionFor(function)};
  LibraryDetector ownership(function.getASTContext());
  TypeLowering types(function.getASTContext(), ownership);
  for (const ParmVarDecl* parameter : function.parameters()) {
    if (signature.refusal.empty()) signature.refusal = addScalars(*parameter, types, signature.scalars);
  }
  return signature;
}

ir::UndefinedSymbols undefinedSymbols(const KernelSyntax& kernel) {
  ASTContext& ast = kernel.function.getASTContext();
  ASTNameGenerator mangler(ast);
  ir::UndefinedSymbols symbols;
  collectUndefined(*ast.getTranslationUnitDecl(), mangler, symbols);
  return symbols;
}

}  // namespace smemlint::lower
