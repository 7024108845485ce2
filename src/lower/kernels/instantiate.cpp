#include "instantiate.h"

#include <clang/AST/DeclContextInternals.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateDeduction.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::lower {
namespace {

struct TemplateArgumentGuess {
  CanQualType ASTContext::* type;
  std::int64_t size;
};

constexpr std::array<TemplateArgumentGuess, 4> kAttempts{{{&ASTContext::FloatTy, 32},
                                                          {&ASTContext::IntTy, 32},
                                                          {&ASTContext::FloatTy, 128},
                                                          {&ASTContext::FloatTy, 4}}};

/// Restores the file scope, which Sema drops at the end of the file but needs to declare a built-in.
llvm::SaveAndRestore<Scope*> inFileScope(Sema& sema) { return {sema.TUScope, sema.getCurScope()}; }

std::int64_t plausibleValue(const NonTypeTemplateParmDecl& parameter, QualType type,
                            const TemplateArgumentGuess& attempt) {
  if (type->isBooleanType()) return 1;
  if (const EnumDecl* enumeration = type->getAsEnumDecl())
    return enumeration->enumerators().empty() ? 0
                                              : enumeration->enumerator_begin()->getInitVal().getExtValue();
  const std::string name = parameter.getName().lower();
  const auto says = [&](StringRef word) { return StringRef(name).contains(word); };
  if (says("per") && says("thread") && !says("block")) return 4;
  if (says("warp")) return says("size") ? 32 : 4;
  return says("thread") || (says("block") && (says("size") || says("dim"))) ? 256 : attempt.size;
}

/// Hides earlier declarations of the `extern` arrays in a body, since a guess may give them another type.
void forgetExternArrays(const FunctionDecl& function) {
  for (const Decl* declaration : function.decls()) {
    const auto* array = dyn_cast<VarDecl>(declaration);
    if (array == nullptr || !array->isLocalExternDecl()) continue;
    DeclContext* scope = const_cast<DeclContext*>(array->getDeclContext())->getEnclosingNamespaceContext();
    for (NamedDecl* earlier : llvm::to_vector(scope->lookup(array->getDeclName()))) {
      if (earlier->isLocalExternDecl()) (*scope->getLookupPtr())[array->getDeclName()].remove(earlier);
    }
  }
}

GuessedInstance tryAttempt(const ParsedFile& parsed, FunctionTemplateDecl& pattern,
                           const TemplateArgumentGuess& attempt) {
  Sema& sema = parsed.sema;
  const SourceLocation where = pattern.getLocation();
  GuessedInstance guess;
  TemplateArgumentListInfo arguments(where, where);
  const TemplateParameterList& parameters = *pattern.getTemplateParameters();
  for (const NamedDecl* parameter : parameters.asArray().take_front(parameters.getMinRequiredArguments())) {
    TemplateArgument argument(QualType(parsed.context.*attempt.type));
    if (const auto* number = dyn_cast<NonTypeTemplateParmDecl>(parameter)) {
      const QualType type = number->getType().getUnqualifiedType();
      if (!type->isIntegralOrEnumerationType()) return {};
      argument = {parsed.context, parsed.context.MakeIntValue(plausibleValue(*number, type, attempt), type),
                  type};
      guess.arguments = ir::Kernel::TemplateArguments::GuessedValues;
    }
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(argument, QualType(), where));
  }

  const std::size_t errorsBefore = parsed.errors.size();
  sema::TemplateDeductionInfo deduction(where);
  FunctionDecl* instance = nullptr;
  if (sema.DeduceTemplateArguments(&pattern, &arguments, instance, deduction) !=
      TemplateDeductionResult::Success)
    return {};
  if (const FunctionDecl* body = pattern.getTemplatedDecl()->getDefinition()) forgetExternArrays(*body);
  instantiate(parsed, *instance);
  if (parsed.errors.size() == errorsBefore && instance->hasBody()) guess.function = instance;
  if (parsed.errors.size() > errorsBefore) guess.firstError = parsed.errors[errorsBefore];
  // Drop the errors caused by our made-up template arguments; they are not in the user's code.
  parsed.errors.resize(errorsBefore);
  return guess;
}

}  // namespace

void instantiate(const ParsedFile& parsed, FunctionDecl& instance) {
  const auto fileScope = inFileScope(parsed.sema);
  parsed.sema.InstantiateFunctionDefinition(instance.getLocation(), &instance, /*Recursive=*/true,
                                            /*DefinitionRequired=*/true, /*AtEndOfTU=*/true);
}

GuessedInstance instantiatePlausibly(const ParsedFile& parsed, FunctionTemplateDecl& pattern) {
  if (pattern.isInvalidDecl() || pattern.getTemplatedDecl()->isInvalidDecl()) return {};
  const auto fileScope = inFileScope(parsed.sema);
  GuessedInstance failed;
  for (const TemplateArgumentGuess& attempt : kAttempts) {
    GuessedInstance guess = tryAttempt(parsed, pattern, attempt);
    if (guess.function != nullptr) return guess;
    if (!failed.firstError) failed.firstError = std::move(guess.firstError);
  }
  return failed;
}

}  // namespace smemlint::lower
