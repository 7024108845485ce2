#include "precompile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTWriter.h>

#include "compiler.h"
#include "stand_ins.h"

namespace smemlint::frontend {
namespace {

using namespace clang;

struct DamageWatcher : DiagnosticConsumer {
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    damaged |= isDamaging(level, diagnostic);
  }

  bool damaged = false;
};

struct UserHeaderWatcher : PPCallbacks {
  explicit UserHeaderWatcher(bool& seen) : seen(seen) {}

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*token*/, StringRef name, bool /*angled*/,
                          CharSourceRange /*range*/, OptionalFileEntryRef /*file*/, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind kind) override {
    seen |= kind == SrcMgr::C_User && name != kPrelude;
  }

  bool& seen;
};

class Generator : public PCHGenerator {
 public:
  using PCHGenerator::PCHGenerator;

  bool shouldSkipFunctionBody(Decl* declaration) override { return isBodyNeedless(*declaration); }
};

class Precompile : public ASTFrontendAction {
 public:
  std::shared_ptr<PCHBuffer> output = std::make_shared<PCHBuffer>();
  bool reachedUserHeader = false;

  bool BeginInvocation(CompilerInstance& compiler) override {
    // The file itself is parsed next, in the same process.
    compiler.getFrontendOpts().DisableFree = false;
    compiler.getLangOpts().CompilingPCH = true;
    return true;
  }

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<UserHeaderWatcher>(reachedUserHeader));
    return std::make_unique<Generator>(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", output,
                                       compiler.getCodeGenOpts(),
                                       ArrayRef<std::shared_ptr<ModuleFileExtension>>());
  }
};

}  // namespace

std::string precompile(const Options& options, std::vector<std::string> settings,
                       const std::string& opening) {
  // A main file cannot be a system header, so the prelude comes in as it does when it is not precompiled.
  settings.insert(settings.end(), {"-include", kPrelude.str(), kOpening.str()});
  DamageWatcher watcher;
  Precompile action;
  runClang(settings, makeFileSystem(options, {opening}), watcher, action);
  if (watcher.damaged || action.reachedUserHeader || !action.output->IsComplete) return {};
  return {action.output->Data.data(), action.output->Data.size()};
}

}  // namespace smemlint::frontend
