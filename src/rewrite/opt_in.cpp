#include "fixes.h"

namespace smemlint::rewrite {

Fix optIn(EditBuilder& writer, const repair::RaiseSharedLimit& repair) {
  const KernelAstIndex& syntax = writer.syntax;
  const auto& launch = expect<CUDAKernelCallExpr>(
      expect<Expr>(&syntax.statementOf(syntax.nodeAt(repair.launch))).IgnoreImplicit());
  const CallExpr& configuration = *launch.getConfig();
  require(configuration.getNumArgs() > 2 &&
          !configuration.getArg(2)->HasSideEffects(syntax.ast, /*IncludePossibleEffects=*/false));

  // cudaFuncSetAttribute needs explicit template arguments where the launch deduced them.
  const auto& name = expect<DeclRefExpr>(launch.getCallee()->IgnoreParenImpCasts());
  const TemplateArgumentList* arguments = syntax.kernel.getTemplateSpecializationArgs();
  const bool deduced = arguments != nullptr && name.getNumTemplateArgs() < arguments->size();
  require(!deduced || !syntax.functionOf(launch).isTemplateInstantiation());
  writer.insertBefore(
      syntax.statementOf(launch),
      {fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});",
                   deduced ? parse::displayName(syntax.kernel) : writer.text(name),
                   writer.text(*configuration.getArg(2)))});
  return writer.finish("opt in before the launch");
}

}  // namespace smemlint::rewrite
