#include "arch_impact.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include "smemlint/ir/architecture.h"

namespace smemlint::lower {
namespace {

/// True for a token that is, or is part of, a use of shared memory, a barrier or a warp collective.
bool isSynchronizing(StringRef token) {
  if (token.contains('"'))
    return token.contains("shared") || token.contains("bar") || token.contains("sync") ||
           token.contains("fence");
  return token.starts_with("__sync") || token.ends_with("sync") || token.starts_with("__shfl") ||
         token.contains("barrier") || token.contains("pipeline") || token.contains("_shared") ||
         llvm::is_contained({"cub", "cg", "cooperative_groups", "wmma", "ptx"}, token);
}

/// True for floating-point numbers and for structs of them, such as `half2`, which no address comes from.
bool isFloatingData(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return type->isRealFloatingType();
  return record->getName().starts_with("__half") || record->getName().starts_with("__nv_bfloat") ||
         (!record->field_empty() && llvm::all_of(record->fields(), [](const FieldDecl* field) {
           return isFloatingData(field->getType());
         }));
}

/// True if all that a function can do, short of synchronising, is to compute such numbers.
bool computesOnlyData(const FunctionDecl* function) {
  const auto isNumber = [](const ParmVarDecl* parameter) {
    return parameter->getType()->isArithmeticType() || isFloatingData(parameter->getType());
  };
  return !isa<CXXMethodDecl>(function) && !function->param_empty() &&
         isFloatingData(function->getReturnType()) && llvm::all_of(function->parameters(), isNumber);
}

}  // namespace

ArchImpact::ArchImpact(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources,
                       CallGraph& graph)
    : parsed_(parsed), options_(options), sources_(sources), graph_(graph), libraries_(parsed.context) {}

void ArchImpact::indexFunctions() {
  if (!byStart_.empty()) return;
  const auto add = [&](CallGraph::Function function) {
    if (function->isImplicit() || isLambdaCallOperator(function)) return;
    auto& alike = byStart_[sources_.characters(function->getSourceRange()).getBegin()];
    if (alike.empty() && function->getIdentifier() != nullptr)
      byName_[function->getName()].push_back(function);
    if (alike.empty() || !function->isDependentContext()) alike.push_back(function);
  };
  llvm::for_each(graph_.functions(), add);
  for (const FunctionTemplateDecl* pattern : graph_.templates()) add(pattern->getTemplatedDecl());
}

ArrayRef<CallGraph::Function> ArchImpact::functionsAround(SourceLocation where) const {
  const auto after = byStart_.upper_bound(where);
  if (after == byStart_.begin()) return {};
  const ArrayRef<CallGraph::Function> functions = std::prev(after)->second;
  return liesIn(sources_.characters(functions.front()->getSourceRange()), where) ? functions
                                                                                 : functions.take_front(0);
}

Tokens ArchImpact::codeIn(SourceRange range, ArrayRef<SourceRange> parts) const {
  const auto near =
      llvm::to_vector(llvm::make_filter_range(parts, [&](SourceRange each) { return overlap(each, range); }));
  Tokens tokens;
  if (near.empty()) return tokens;
  forEachToken(parsed_.context, range.getBegin(), [&](StringRef token, SourceLocation where) {
    if (where < range.getEnd() && liesInAny(near, where)) tokens.push_back(token);
    return where < range.getEnd();
  });
  return tokens;
}

ArchImpact::Significant ArchImpact::significantPart(const BuildDependentText& variant) {
  Significant part;
  if (!variant.text.empty()) indexFunctions();
  for (const SourceRange stretch : variant.text) {
    if (!variant.arch.empty() && !isSignificant(stretch, variant)) continue;
    part.text.push_back(stretch);
    if (functionsAround(stretch.getBegin()).empty())
      llvm::append_range(part.names, namesDeclaredBy(codeIn(stretch, variant.otherCode)));
  }
  return part;
}

bool ArchImpact::isSignificant(SourceRange stretch, const BuildDependentText& variant) {
  const ArrayRef<CallGraph::Function> functions = functionsAround(stretch.getBegin());
  // A library answers for its own forms of one operation. Unless the user has asked for the architecture,
  // only what it leaves out of this build counts, such as the body of a kernel for a newer GPU.
  if (options_.archSource != ArchSource::User && isInLibrary(stretch.getBegin())) {
    if (functions.empty() ||
        Architecture::named(variant.arch).number < Architecture::named(options_.arch).number)
      return false;
    const Tokens added = codeIn(stretch, variant.otherCode);
    const Tokens omitted = codeIn(stretch, variant.omittedCode);
    return llvm::any_of(added, isSynchronizing)
               ? llvm::none_of(omitted, isSynchronizing) && added.size() > omitted.size()
               : isKernel(*functions.front()) && added.size() > omitted.size();
  }
  if (functions.empty() || stretch.getBegin() == stretch.getEnd()) return true;
  if (isIdle(codeIn(stretch, variant.omittedCode)) && isIdle(codeIn(stretch, variant.otherCode)))
    return false;
  llvm::StringSet<> seen;
  return !llvm::all_of(functions, computesOnlyData) ||
         leadToSynchronization(
             tokensOf(parsed_.context, sources_.characters(functions.front()->getSourceRange())), variant,
             seen);
}

bool ArchImpact::isInLibrary(SourceLocation where) {
  const ArrayRef<CallGraph::Function> functions = functionsAround(where);
  return functions.empty() ? libraries_.isInLibrary(where) : libraries_.isInLibrary(*functions.front());
}

std::vector<std::string> ArchImpact::namesDeclaredBy(const Tokens& code) const {
  Preprocessor& preprocessor = parsed_.sema.getPreprocessor();
  std::vector<std::string> names;
  int parentheses = 0;
  bool inExpression = false;
  for (std::size_t i = 1; i + 1 < code.size(); ++i) {
    const auto [previous, token, next] = std::tie(code[i - 1], code[i], code[i + 1]);
    parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (parentheses == 0 && llvm::is_contained({"=", "return", "else", ";", "{", "}"}, token))
      inExpression = token == "=" || token == "return" || token == "else";
    const bool followsType = isName(previous) || llvm::is_contained({">", "*", "&"}, previous);
    if (parentheses == 0 && !inExpression && followsType && (next == "(" || next == "<") && isName(token) &&
        !preprocessor.isMacroDefined(token) &&
        !preprocessor.getIdentifierInfo(token)->isKeyword(preprocessor.getLangOpts()))
      names.push_back(token.str());
  }
  return names;
}

/// True for nothing but calls with no arguments to CUDA's runtime, such as `cudaGridDependencySynchronize()`.
bool ArchImpact::isIdle(const Tokens& statements) const {
  for (ArrayRef<StringRef> rest = statements; !rest.empty(); rest = rest.drop_front(4)) {
    if (rest.size() < 4 || !rest[0].starts_with("cuda") || byName_.contains(rest[0]) || rest[1] != "(" ||
        rest[2] != ")" || rest[3] != ";")
      return false;
  }
  return true;
}

bool ArchImpact::maySynchronize(ArrayRef<CallGraph::Function> functions, const BuildDependentText& variant,
                                const Significant& part) {
  if (graph_.traits(functions.front()) != 0 || variant.skippedInclude.isValid()) return true;
  llvm::StringSet<> seen;
  // What only the other build declares may be called from anywhere.
  for (const SourceRange stretch : part.text) {
    if (functionsAround(stretch.getBegin()).empty() &&
        leadToSynchronization(codeIn(stretch, variant.otherCode), variant, seen))
      return true;
  }
  return llvm::any_of(functions, [&](CallGraph::Function function) {
    const SourceRange text = sources_.characters(function->getSourceRange());
    if (function->isImplicit() || text.isInvalid()) return false;
    // The callee of `op(...)` or `Op()(...)` has no name to follow.
    const Tokens other = codeIn(text, variant.otherCode);
    return (function->isTemplateInstantiation() && llvm::is_contained(other, "(")) ||
           leadToSynchronization(tokensOf(parsed_.context, text), variant, seen);
  });
}

bool ArchImpact::leadToSynchronization(const Tokens& tokens, const BuildDependentText& variant,
                                       llvm::StringSet<>& seen) {
  Preprocessor& preprocessor = parsed_.sema.getPreprocessor();
  const auto leads = [&](SourceRange text) {
    return leadToSynchronization(tokensOf(parsed_.context, text), variant, seen);
  };
  return llvm::any_of(tokens, [&](StringRef token) {
    if (isSynchronizing(token)) return true;
    if (!isName(token) || !seen.insert(token).second) return false;
    const auto otherMacro =
        llvm::find_if(variant.macros, [&](const auto& macro) { return macro.first == token; });
    const MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(token));
    return (otherMacro != variant.macros.end() &&
            (otherMacro->second == kUnknownMacro ||
             leadToSynchronization(tokensOf(otherMacro->second), variant, seen))) ||
           (macro != nullptr && !macro->tokens_empty() && !sources_.isSystem(macro->getDefinitionLoc()) &&
            leads({macro->getDefinitionLoc(), macro->getDefinitionEndLoc().getLocWithOffset(1)})) ||
           llvm::any_of(byName_.lookup(token), [&](CallGraph::Function callee) {
             return leads(sources_.characters(callee->getSourceRange()));
           });
  });
}

}  // namespace smemlint::lower
