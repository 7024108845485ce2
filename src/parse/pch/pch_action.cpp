#include "pch_action.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTWriter.h>

namespace smemlint::parse {

using namespace clang;

namespace {

struct ErrorWatcher : DiagnosticConsumer {
  explicit ErrorWatcher(bool& isDamaged) : isDamaged(isDamaged) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    isDamaged |= isDamaging(level, diagnostic);
  }

  bool& isDamaged;
};

class InstantiationFinder : public ConstDynamicRecursiveASTVisitor {
 public:
  InstantiationFinder() { ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true; }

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
  bool HandleTopLevelDecl(DeclGroupRef) override { return !action_.isDamaged_; }

  void HandleTranslationUnit(ASTContext& context) override {
    Sema& sema = action_.getCompilerInstance().getSema();
    if (action_.isDamaged_ || defersDamage(sema)) return;
    // Drop library functions, or each parse would load them all to check for deferred errors.
    sema.DeclsToCheckForDeferredDiags.remove_if(
        [](const Decl* declaration) { return !isParsedFromUser(*declaration); });
    PCHGenerator::HandleTranslationUnit(context);
    if (!isComplete()) return;
    const auto numberOf = [&](const Decl* declaration) {
      return getWriter().getDeclID(declaration).getRawValue();
    };
    InstantiationFinder finder;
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
  ErrorWatcher watcher(isDamaged_);
  runClang(arguments, llvm::makeIntrusiveRefCnt<SourceFiles>(options, generated), watcher, *this);
  return output_->IsComplete && !isDamaged_ ? std::string(output_->Data.data(), output_->Data.size()) : "";
}

bool PchAction::BeginInvocation(CompilerInstance& compiler) {
  // Free Clang's memory, since this process goes on to parse the file.
  compiler.getFrontendOpts().DisableFree = false;
  compiler.getLangOpts().CompilingPCH = true;
  return true;
}

std::unique_ptr<ASTConsumer> PchAction::CreateASTConsumer(CompilerInstance& compiler, StringRef) {
  return std::make_unique<Generator>(*this, compiler);
}

}  // namespace smemlint::parse
