#include "coverage.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/DenseSet.h>

#include "lower/models/models.h"
#include "smemlint/parse/parse.h"

namespace smemlint::audit {
namespace {

class ModelFinder : public clang::DynamicRecursiveASTVisitor {
 public:
  bool TraverseStmt(clang::Stmt* /*statement*/) override { return true; }

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    found.insert(lower::findModel(*function, /*inSystemHeader=*/true));
    return true;
  }

  llvm::DenseSet<const lower::CallHandler*> found;
};

}  // namespace

std::vector<std::string> idleModels(const ParseOptions& options) {
  std::vector<std::string> idle;
  parse::parseFile(options, [&](const parse::ParsedFile& parsed, parse::ParseReport& /*report*/) {
    ModelFinder finder;
    finder.TraverseAST(parsed.context);
    const auto isBuiltin = [&](const std::string& name) {
      return parsed.context.Idents.get(name).getBuiltinID() != 0;
    };
    idle.clear();
    for (const auto& [key, model] : lower::allModels()) {
      const std::string name = key.str();
      if (!finder.found.contains(&model) && !isBuiltin(name) && !isBuiltin("__builtin_" + name))
        idle.push_back(name);
    }
  });
  std::ranges::sort(idle);
  return idle;
}

}  // namespace smemlint::audit
