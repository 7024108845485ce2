#include "smemlint/parse/instances.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <fmt/format.h>

namespace smemlint::parse {

using namespace clang;

namespace {

constexpr StringRef kVariable = "__smemlint_instance_";

void forEachDeclaration(const ParsedFile& parsed, const DeclContext& scope,
                        llvm::function_ref<void(const NamedDecl&)> visit) {
  for (const Decl* declaration : parsed.declarationsIn(scope)) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      forEachDeclaration(parsed, *cast<DeclContext>(declaration), visit);
    else if (const auto* named = dyn_cast<NamedDecl>(declaration);
             named != nullptr && named->getIdentifier() != nullptr)
      visit(*named);
  }
}

std::string inScopeOf(const Decl& declaration, std::string text) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      text = fmt::format("namespace {} {{ {} }}", space->getNameAsString(), text);
  }
  return text;
}

std::string instantiatingText(const ParsedFile& parsed, ArrayRef<std::string> instances) {
  std::map<std::size_t, std::string> lines;
  forEachDeclaration(parsed, *parsed.context.getTranslationUnitDecl(), [&](const NamedDecl& declaration) {
    const auto* pattern = dyn_cast<FunctionTemplateDecl>(&declaration);
    if (pattern == nullptr || !pattern->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>()) return;
    for (const auto [index, instance] : llvm::enumerate(instances)) {
      if (StringRef(instance).split('<').first.trim() == pattern->getName())
        lines.try_emplace(
            index, inScopeOf(*pattern, fmt::format("auto* {}{} = &{};", kVariable.str(), index, instance)));
    }
  });
  std::string text;
  for (const auto& [index, line] : lines) text += '\n' + line;
  return text;
}

class InstantiatePragma final : public PragmaHandler {
 public:
  InstantiatePragma(const ParsedFile& parsed, ArrayRef<std::string> instances, FileID& text)
      : PragmaHandler("smemlint_instantiate"), parsed_(parsed), instances_(instances), text_(text) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer, Token&) override {
    preprocessor.DiscardUntilEndOfDirective();
    text_ = preprocessor.getSourceManager().createFileID(
        llvm::MemoryBuffer::getMemBufferCopy(instantiatingText(parsed_, instances_)), SrcMgr::C_User, 0, 0,
        introducer.Loc);
    preprocessor.EnterSourceFile(text_, nullptr, introducer.Loc);
  }

 private:
  ParsedFile parsed_;
  ArrayRef<std::string> instances_;
  FileID& text_;
};

}  // namespace

void instantiateAtPragma(const ParsedFile& parsed, ArrayRef<std::string> instances, FileID& text) {
  // The preprocessor owns its handlers.
  parsed.sema.getPreprocessor().AddPragmaHandler(new InstantiatePragma(parsed, instances, text));
}

std::vector<std::pair<const FunctionDecl*, std::size_t>> configuredInstances(const ParsedFile& parsed) {
  std::vector<std::pair<const FunctionDecl*, std::size_t>> found;
  forEachDeclaration(parsed, *parsed.context.getTranslationUnitDecl(), [&](const NamedDecl& declaration) {
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    StringRef number = declaration.getName();
    std::size_t index = 0;
    if (variable == nullptr || !number.consume_front(kVariable) || number.getAsInteger(10, index)) return;
    const auto* address = dyn_cast_or_null<UnaryOperator>(variable->getInit());
    if (const auto* name = address != nullptr ? dyn_cast<DeclRefExpr>(address->getSubExpr()) : nullptr)
      found.emplace_back(name->getDecl()->getAsFunction(), index);
  });
  return found;
}

}  // namespace smemlint::parse
