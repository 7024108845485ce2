#include <set>

#include "common.h"

namespace smemlint::rules {
namespace {

/// A read that comes before its write for want of a barrier, or looks under the wrong name, has another
/// cause.
bool hasOtherCause(const KernelFacts& kernel, const Hazard& read) {
  return llvm::any_of(kernel.hazards, [&](const Hazard& other) {
    if (other.certainty() == facts::Certainty::Guessed) return false;
    if (other.kind == Hazard::Kind::Divergence) return true;
    const bool explains = other.kind != Hazard::Kind::Uninitialized && other.kind != Hazard::Kind::EarlyExit;
    return explains && other.first.object == read.first.object;
  });
}

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  std::set<std::uint32_t> reported;
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::Uninitialized)) {
    const ir::SharedObject& object = kernel.program().shared[hazard->first.object];
    // The callers of a device function may have filled what it did not declare.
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
