#include <llvm/Support/Regex.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/explore/survey.h"
#include "smemlint/lower/translate.h"
#include "smemlint/prove/prove.h"

namespace smemlint::test {
namespace {

TEST_CASE("no labelled race or divergent barrier is proved, even with what the scenarios found ignored") {
  const llvm::Regex marker("// expect: [^ ]*(-race|divergent-barrier)");
  unsigned programs = 0;
  for (const std::string& program : listSources("testdata/cases", {".cu"})) {
    if (!marker.match(readSource(program))) continue;
    INFO(program);
    launch::HostSliceCache hosts;
    unsigned declined = 0;
    const auto prove = [&](const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                           const lower::KernelSyntax&) {
      const ir::Slicer slicer(kernel.program);
      const explore::KernelContext context{kernel, slicer, launchers, hosts};
      // The runs supply only the shapes that no launch states.
      const explore::LaunchInventory survey =
          surveyLaunches(context, explore::explore(context, planOf(context, ir::SliceContents::Addresses)));
      REQUIRE_FALSE(survey.cases.empty());
      declined +=
          prove::prove(kernel.program, slicer, survey.cases, {.steps = prove::stepsFor(1, true)}).holds ? 0
                                                                                                        : 1;
    };
    lower::translate({.file = SMEMLINT_SOURCE_DIR "/" + program, .cacheFolder = SMEMLINT_BUILD_DIR "/cache"},
                     prove);
    CHECK(declined != 0);
    ++programs;
  }
  WARN(programs << " programs");
  CHECK(programs > 40);
}

}  // namespace
}  // namespace smemlint::test
