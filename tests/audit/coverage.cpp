#include "coverage.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/DenseSet.h>

#include "frontend/models/models.h"
#include "frontend/parse/parse.h"

namespace smemlint::audit {
namespace {

class ModelFinder : public clang::DynamicRecursiveASTVisitor {
 public:
  bool TraverseStmt(clang::Stmt* /*statement*/) override { return true; }

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    found.insert(frontend::findModel(*function, /*inSystemHeader=*/true));
    return true;
  }

  llvm::DenseSet<const frontend::Model*> found;
};

}  // namespace

std::vector<std::string> idleModels(const frontend::Options& options) {
  std::vector<std::string> idle;
  frontend::parse(options, [&](const frontend::Parsed& parsed, frontend::ParseReport& /*report*/) {
    ModelFinder finder;
    finder.TraverseAST(parsed.context);
    const auto isBuiltin = [&](const std::string& name) {
      return parsed.context.Idents.get(name).getBuiltinID() != 0;
    };
    idle.clear();
    for (const auto& [key, model] : frontend::allModels()) {
      const std::string name = key.str();
      if (!finder.found.contains(&model) && !isBuiltin(name) && !isBuiltin("__builtin_" + name))
        idle.push_back(name);
    }
  });
  std::ranges::sort(idle);
  return idle;
}

}  // namespace smemlint::audit
