#pragma once

#include <clang/Frontend/FrontendAction.h>
#include <clang/Serialization/PCHContainerOperations.h>

#include "../file_system.h"
#include "smemlint/parse/compiler.h"

namespace smemlint::parse {

class PchAction : public clang::ASTFrontendAction {
 public:
  explicit PchAction(BodiesToParse bodies = BodiesToParse::All) : bodies_(bodies) {}

  /// The precompiled bytes. Empty on any error, even a deferred one, which a later parse would not report.
  std::string run(llvm::ArrayRef<std::string> arguments, const ParseOptions& options,
                  const PchFiles& generated);

  /// The serialised ids of the user's declarations, in creation order.
  struct DeclarationIds {
    std::vector<std::uint64_t> atFileScope;
    std::vector<std::uint64_t> instances;
  };

  DeclarationIds contents;

 protected:
  bool BeginInvocation(clang::CompilerInstance& compiler) override;
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override;

 private:
  class Generator;

  BodiesToParse bodies_;
  bool isDamaged_ = false;
  std::shared_ptr<clang::PCHBuffer> output_ = std::make_shared<clang::PCHBuffer>();
};

}  // namespace smemlint::parse
