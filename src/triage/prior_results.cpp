#include "smemlint/triage/prior_results.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::triage {

bool PreChangeResults::hasFinding(const std::string& unit, const Finding& finding) const {
  const auto then = earlier.find(unit);
  const auto isChanged = [&](const Location& where) { return changed.contains(where.file); };
  if (then == earlier.end() || isChanged(finding.where) || isChanged(finding.origin) ||
      isChanged(finding.kernelWhere))
    return false;
  return llvm::any_of(then->second.findings, [&](const Finding& old) {
    return old.rule == finding.rule && old.where == finding.where && old.kernel == finding.kernel &&
           old.kernelWhere == finding.kernelWhere && old.severity >= finding.severity &&
           (!finding.races.empty() || old.message == finding.message) &&
           llvm::all_of(finding.races, [&](const auto& race) {
             return !isChanged(race.first) && !isChanged(race.second) && llvm::is_contained(old.races, race);
           });
  });
}

bool PreChangeResults::hasSkip(const std::string& unit, const KernelResult& kernel) const {
  const auto then = earlier.find(unit);
  return then != earlier.end() && !changed.contains(kernel.where.file) &&
         llvm::any_of(then->second.kernels, [&](const KernelResult& old) {
           return old.verdict() == Verdict::Skipped && old.where == kernel.where && old.name == kernel.name &&
                  old.guessed == kernel.guessed && (!kernel.guessed || then->second.errorsBearOnKernels);
         });
}

bool PreChangeResults::hasErrors(const std::string& unit, const FileResult& result) const {
  const auto then = earlier.find(unit);
  if (then == earlier.end()) return false;
  const FileResult& old = then->second;
  return old.errorsBearOnKernels == result.errorsBearOnKernels && old.hasDeviceCode == result.hasDeviceCode &&
         old.kernels.empty() == result.kernels.empty() &&
         llvm::all_of(result.compileErrors, [&](const LocatedMessage& error) {
           return !changed.contains(error.where.file) && llvm::is_contained(old.compileErrors, error);
         });
}

}  // namespace smemlint::triage
