#include "smemlint/analysis/analyze.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

#include "smemlint/explore/explore.h"
#include "smemlint/frontend/frontend.h"
#include "smemlint/ir/slice.h"
#include "smemlint/rules/rule.h"
#include "usage_map.h"
#include "verdict.h"

namespace smemlint::analysis {
namespace {

constexpr std::uint64_t kMinDynamicAlignment = 16;

std::string dump(const ir::Kernel& kernel) {
  return fmt::format("kernel {}\n{}\n", kernel.name,
                     print(kernel.program, ir::Slicer(kernel.program).kernel(ir::Detail::Addresses)));
}

std::vector<Remark> remarks(const std::vector<frontend::Message>& messages) {
  std::vector<Remark> result;
  for (const frontend::Message& message : messages) result.push_back({message.where, message.text});
  return result;
}

bool needsProfiles(const Request& request) {
  return request.usage || std::ranges::any_of(rules::allRules(), [&](const rules::Rule* rule) {
           return rule->group == rules::Group::Performance && request.rules.contains(std::string(rule->id));
         });
}

}  // namespace

FileResult analyzeFile(const Request& request) {
  FileResult result;
  const Architecture target = Architecture::named(request.parse.arch);
  explore::Explorer explorer(target, needsProfiles(request));
  std::uint64_t dynamicAlignment = 1;
  const auto check = [&](const ir::Kernel& kernel, const ir::Launchers& launchers) {
    if (request.dumpIr) result.ir += dump(kernel);
    const auto named = request.blockDimByKernel.find(kernel.plainName);
    const facts::KernelFacts facts = explorer.explore(
        kernel, launchers, named != request.blockDimByKernel.end() ? named->second : request.blockDim);
    for (const rules::Rule* rule : rules::allRules()) {
      if (request.rules.contains(std::string(rule->id))) rule->check(facts, result.findings);
    }
    result.kernels.push_back(summarize(facts));
    if (request.usage) result.kernels.back().usage = mapUsage(facts);
    if (const auto dynamic = kernel.program.dynamicObject();
        dynamic && facts.accessedObjects.contains(*dynamic))
      dynamicAlignment =
          std::max({dynamicAlignment, kMinDynamicAlignment, kernel.program.shared[*dynamic].align});
  };
  frontend::ParseReport report = frontend::translate(request.parse, check);

  // One kernel that uses the dynamic buffer makes ptxas pad the static part of every kernel in the file.
  for (KernelResult& kernel : result.kernels) {
    kernel.staticSharedBytes = llvm::alignTo(kernel.staticSharedBytes, dynamicAlignment);
    if (kernel.usage) settleUsage(*kernel.usage, kernel.staticSharedBytes, target);
  }
  result.compileErrors = remarks(report.errors);
  result.missingHeaders = remarks(report.missingHeaders);
  result.includedFiles = std::move(report.includedFiles);
  result.failure = std::move(report.failure);
  return result;
}

}  // namespace smemlint::analysis
