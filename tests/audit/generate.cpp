#include "generate.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/CodeGenOptions.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "declarations.h"
#include "pointees.h"

namespace smemlint::audit {
namespace {

using namespace clang;

CodeGenOptions withLineTables() {
  CodeGenOptions options;
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  options.DisableO0ImplyOptNone = true;
  options.DiscardValueNames = true;
  // Marks each virtual call, and each table that it may go through, with its class.
  options.LTOUnit = options.WholeProgramVTables = true;
  return options;
}

GlobalDecl entryPoint(const FunctionDecl& function) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) return {constructor, Ctor_Complete};
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&function)) return {destructor, Dtor_Complete};
  return {&function};
}

/// One run of the code generator. It has diagnostics of its own, since it does nothing once they hold an
/// error.
class Pass {
 public:
  Pass(const FunctionDecl& root, const Definitions& definitions, ArrayRef<CXXRecordDecl*> classes,
       llvm::LLVMContext& context)
      : diagnostics_(DiagnosticIDs::create(), diagnosticOptions_, &messages_, /*ShouldOwnClient=*/false) {
    ASTContext& ast = root.getASTContext();
    diagnostics_.setSourceManager(&ast.getSourceManager());
    generator_ = CreateLLVMCodeGen(diagnostics_, "audit",
                                   ast.getSourceManager().getFileManager().getVirtualFileSystemPtr(),
                                   headerOptions_, preprocessorOptions_, withLineTables(), context);
    generator_->Initialize(ast);
    // An inline function or an instantiation is emitted only if something refers to it.
    generator_->GetAddrOfGlobal(entryPoint(root), /*isForDefinition=*/false);
    rootName_ = generator_->GetMangledName(entryPoint(root));
    for (ValueDecl* definition : definitions.all()) generator_->HandleTopLevelDecl(DeclGroupRef(definition));
    for (CXXRecordDecl* record : classes) generator_->HandleVTable(record);
    generator_->HandleTranslationUnit(ast);
  }

  [[nodiscard]] std::string error() const {
    return messages_.err_begin() != messages_.err_end() ? messages_.err_begin()->second : "";
  }

  [[nodiscard]] bool hasVirtualCall() const { return llvm::any_of(*generator_->GetModule(), isClassTest); }

  /// Adds what the code refers to and no expression names, such as a virtual function. Returns whether there
  /// was any.
  bool complete(Definitions& definitions) const {
    bool added = false;
    for (const llvm::GlobalObject& global : generator_->GetModule()->global_objects()) {
      if (const ValueDecl* declaration = declarationOf(global)) added |= definitions.add(*declaration);
    }
    return added;
  }

  Generated release(const Definitions& definitions) {
    Generated code;
    code.root = generator_->GetModule()->getFunction(rootName_);
    for (const llvm::Function& function : *generator_->GetModule()) {
      const auto* source = cast_or_null<FunctionDecl>(declarationOf(function));
      if (source == nullptr) continue;
      if (!function.isDeclaration())
        code.sources[function.getSubprogram()] = source->hasBody() ? source->getDefinition() : source;
      else if (definitions.isDamaged(*source))
        code.missing[&function] = "'" + source->getNameAsString() + "' does not compile";
      else if (source->isDefined())
        code.missing[&function] = "Clang emits no device code for '" + source->getNameAsString() + "'";
    }
    code.module = generator_->ReleaseModule();
    return code;
  }

 private:
  [[nodiscard]] const ValueDecl* declarationOf(const llvm::GlobalObject& global) const {
    return dyn_cast_or_null<ValueDecl>(generator_->GetDeclForMangledName(global.getName()));
  }

  DiagnosticOptions diagnosticOptions_;
  TextDiagnosticBuffer messages_;
  DiagnosticsEngine diagnostics_;
  HeaderSearchOptions headerOptions_;
  PreprocessorOptions preprocessorOptions_;
  std::unique_ptr<CodeGenerator> generator_;
  std::string rootName_;
};

}  // namespace

llvm::Expected<Generated> generate(const FunctionDecl& root, llvm::LLVMContext& context) {
  if (root.isDependentContext()) return llvm::createStringError("nothing instantiates it");
  Definitions definitions;
  definitions.add(root);
  if (definitions.isDamaged(root)) return llvm::createStringError("it does not compile");
  SmallVector<CXXRecordDecl*> classes;
  while (true) {
    Pass pass(root, definitions, classes, context);
    if (!pass.error().empty()) return llvm::createStringError("the code generator says: " + pass.error());
    if (pass.complete(definitions)) continue;
    // The object of a virtual call may be one that another kernel has made.
    if (classes.empty() && pass.hasVirtualCall()) {
      classes = takeInventory(root.getASTContext()).dynamicClasses.takeVector();
      if (!classes.empty()) continue;
    }
    Generated code = pass.release(definitions);
    if (code.root->isDeclaration()) return llvm::createStringError("Clang emits no device code for it");
    return code;
  }
}

}  // namespace smemlint::audit
