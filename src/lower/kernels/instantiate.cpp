#include "instantiate.h"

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
  instantiate(parsed, *instance);
  if (parsed.errors.size() == errorsBefore && instance->hasBody()) guess.function = instance;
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
  for (const TemplateArgumentGuess& attempt : kAttempts) {
    if (const GuessedInstance guess = tryAttempt(parsed, pattern, attempt); guess.function != nullptr)
      return guess;
  }
  return {};
}

}  // namespace smemlint::lower
