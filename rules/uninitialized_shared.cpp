#include "common.h"

namespace smemlint::rules {
namespace {

/// Whether another hazard, such as a race or an alias, explains the uninitialised read.
bool hasOtherCause(const KernelFacts& kernel, const Hazard& read) {
  return llvm::any_of(kernel.hazards, [&](const Hazard& other) {
    if (other.isGuessed()) return false;
    if (other.kind == Kind::Divergence) return true;
    const bool explains = other.kind != Kind::Uninitialized && other.kind != Kind::EarlyExit;
    return explains && other.first.object == read.first.object;
  });
}

void check(const KernelFacts& kernel, Findings& findings) {
  std::set<std::uint32_t> reported;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Uninitialized)) {
    const ir::SharedObject& object = kernel.program().shared[hazard->first.object];
    // A device function's callers may have initialised dynamic and file-scope arrays.
    if (kernel.kernel.deviceFunction && (object.dynamic || object.function.empty())) continue;
    if (hasOtherCause(kernel, *hazard) || !reported.insert(hazard->first.object).second) continue;
    findings.push_back(
        findingAtAccess(kUninitializedShared, kernel, *hazard,
                        describe(kernel, *hazard, hazard->first) + ", which no thread has initialised",
                        fmt::format("shared memory starts with whatever the last block left; write {} before "
                                    "a barrier, or guard the read",
                                    elementName(kernel, hazard->first))));
  }
}

}  // namespace

const Rule kUninitializedShared{
    .id = "uninitialized-shared",
    .summary = "a value is read from shared memory that no thread has written",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
