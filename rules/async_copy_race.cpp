#include "races.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  for (const RaceCause& cause : raceCauses(kernel, RaceCause::Kind::Copy)) {
    const bool pending = cause.races.front()->pending;
    Finding& finding = findings.emplace_back(
        raceFinding(kAsyncCopyRace, kernel, cause,
                    pending ? "before that copy has been waited for" : "with no barrier between"));
    if (pending)
      finding.help =
          "commit the copy and wait for its group, then __syncthreads(); a barrier alone does not complete a "
          "copy";
    else if (cause.gap)
      finding.help = "add __syncthreads() " + gapName(finding, kernel, cause);
    else
      finding.help = "add __syncthreads() between the two; a wait shows a thread only its own copies";
  }
}

}  // namespace

const Rule kAsyncCopyRace{
    .id = "async-copy-race",
    .summary = "the target of an asynchronous copy is used too early or refilled too soon",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
