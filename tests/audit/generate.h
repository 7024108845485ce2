#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace smemlint::audit {

/// The function behind each scope of the line table.
using SourceTexts = llvm::DenseMap<const llvm::DISubprogram*, const clang::FunctionDecl*>;

/// Unoptimised code with line tables.
struct Generated {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* root = nullptr;
  SourceTexts sources;
  /// Functions that the file defines and the module only declares, each with the reason.
  llvm::DenseMap<const llvm::Function*, std::string> missing;
};

/// Runs Clang's code generator on a function and all that it needs. This changes the AST.
llvm::Expected<Generated> generate(const clang::FunctionDecl& root, llvm::LLVMContext& context);

}  // namespace smemlint::audit
