#include "pch_action.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTWriter.h>

namespace smemlint::parse {

using namespace clang;

namespace {

struct DamageWatcher : DiagnosticConsumer {
  explicit DamageWatcher(bool& isDamaged) : isDamaged(isDamaged) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    isDamaged |= isDamaging(level, diagnostic);
  }

  bool& isDamaged;
};

class InstanceFinder : public ConstDynamicRecursiveASTVisitor {
 public:
  InstanceFinder() { ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true; }

  bool VisitFunctionTemplateDecl(const FunctionTemplateDecl* pattern) override { return add(*pattern); }
  bool VisitClassTemplateDecl(const ClassTemplateDecl* pattern) override { return add(*pattern); }

  llvm::SetVector<const Decl*> found;

 private:
  bool add(const auto& pattern) {
    for (const Decl* instance : pattern.specializations()) {
      if (!instance->getCanonicalDecl()->isFromASTFile()) found.insert(instance->getCanonicalDecl());
    }
    return true;
  }
};

bool defersDamage(const Sema& sema) {
  return llvm::any_of(llvm::make_second_range(sema.DeviceDeferredDiags), [&](const auto& deferred) {
    return llvm::any_of(deferred, [&](const PartialDiagnosticAt& each) {
      const unsigned id = each.second.getDiagID();
      return !sema.getSourceManager().isInSystemHeader(each.first) &&
             isDamaging(sema.getDiagnostics().getDiagnosticLevel(id, each.first), id);
    });
  });
}

}  // namespace

class PchAction::Generator : public PCHGenerator {
 public:
  Generator(PchAction& action, CompilerInstance& compiler)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", action.output_,
                     compiler.getCodeGenOpts(), {}, /*AllowASTWithErrors=*/false,
                     /*IncludeTimestamps=*/false),
        action_(action) {}

  bool shouldSkipFunctionBody(Decl* declaration) override {
    return isBodyNeedless(*declaration, action_.bodies_);
  }
  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override { return !action_.isDamaged_; }

  void HandleTranslationUnit(ASTContext& context) override {
    Sema& sema = action_.getCompilerInstance().getSema();
    if (action_.isDamaged_ || defersDamage(sema)) return;
    // Each parse would load all of these functions, to look for errors that only the user's code can lead to.
    sema.DeclsToCheckForDeferredDiags.remove_if(
        [](const Decl* declaration) { return !isParsedFromUser(*declaration); });
    // readAsNvcc sets this only after a compiler has loaded its precompiled headers, whose options must
    // match.
    LangOptions& language = action_.getCompilerInstance().getLangOpts();
    const bool hadExtensions = language.MicrosoftExt;
    language.MicrosoftExt = false;
    PCHGenerator::HandleTranslationUnit(context);
    // The parser removes its pragma handlers by the same option.
    language.MicrosoftExt = hadExtensions;
    if (!isComplete()) return;
    const auto numberOf = [&](const Decl* declaration) {
      return getWriter().getDeclID(declaration).getRawValue();
    };
    InstanceFinder finder;
    for (const Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
      if (!isParsedFromUser(*declaration)) continue;
      action_.contents.atFileScope.push_back(numberOf(declaration));
      finder.TraverseDecl(declaration);
    }
    llvm::append_range(action_.contents.instances, llvm::map_range(finder.found, numberOf));
  }

 private:
  PchAction& action_;
};

std::string PchAction::run(ArrayRef<std::string> arguments, const ParseOptions& options,
                           const PchFiles& generated) {
  DamageWatcher watcher(isDamaged_);
  runClang(arguments, llvm::makeIntrusiveRefCnt<SourceFiles>(options, generated), watcher, *this);
  return output_->IsComplete && !isDamaged_ ? std::string(output_->Data.data(), output_->Data.size()) : "";
}

bool PchAction::BeginInvocation(CompilerInstance& compiler) {
  // The file itself is parsed next, in the same process.
  compiler.getFrontendOpts().DisableFree = false;
  compiler.getLangOpts().CompilingPCH = true;
  return true;
}

std::unique_ptr<ASTConsumer> PchAction::CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) {
  return std::make_unique<Generator>(*this, compiler);
}

}  // namespace smemlint::parse
