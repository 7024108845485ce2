#include <llvm/Support/Regex.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/explore/explore.h"
#include "smemlint/frontend/frontend.h"
#include "smemlint/prove/prove.h"

namespace smemlint::test {
namespace {

TEST_CASE("no labelled race or divergent barrier is proved, even with the explorer's findings ignored") {
  const llvm::Regex marker("// expect: [^ ]*(-race|divergent-barrier)");
  unsigned programs = 0;
  for (const std::string& program : listSources("testdata/cases", {".cu"})) {
    if (!marker.match(readSource(program))) continue;
    INFO(program);
    explore::Explorer explorer(Architecture::named("sm_90"), false);
    unsigned declined = 0;
    const auto prove = [&](const ir::Kernel& kernel, const ir::Launchers& launchers, frontend::Repairer) {
      // The explorer supplies only the launches.
      if (explorer.explore(kernel, launchers, std::nullopt).usesShared)
        declined += prove::Prover().prove(kernel.program, explorer.launchCases()).holds ? 0 : 1;
    };
    frontend::translate(
        {.file = SMEMLINT_SOURCE_DIR "/" + program, .cacheFolder = SMEMLINT_BUILD_DIR "/cache"}, prove);
    CHECK(declined != 0);
    ++programs;
  }
  WARN(programs << " programs");
  CHECK(programs > 40);
}

}  // namespace
}  // namespace smemlint::test
