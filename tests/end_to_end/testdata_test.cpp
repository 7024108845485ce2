#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "harness/catch.h"
#include "harness/markers.h"
#include "harness/snapshot.h"
#include "smemlint/support/files.h"

namespace smemlint::test {
namespace {

/// ctest names one program for each run. Run by hand, the test takes them all.
Strings chosenPrograms() {
  if (const auto program = llvm::sys::Process::GetEnv("SMEMLINT_TEST_PROGRAM")) return {*program};
  Strings programs = listSources("testdata", {".cu"});
  std::erase_if(programs, [](const std::string& program) { return program.starts_with("testdata/cli/"); });
  return programs;
}

TEST_CASE("a test program gets the findings that its markers ask for, in the words of its snapshot",
          "[.][testdata]") {
  for (const std::string& name : chosenPrograms()) {
    const MarkedProgram program(readSource(name));
    const Workspace workspace;
    const std::string file = llvm::sys::path::filename(name).str();
    workspace.write(file, program.source());

    const std::string folder = absolutePath(llvm::sys::path::parent_path(name), SMEMLINT_SOURCE_DIR);
    Strings arguments{"--format=json", "-o", "report.json", "-I", folder, file};
    llvm::append_range(arguments, program.arguments());
    const Outcome outcome = workspace.smemlint(arguments);
    INFO(name << '\n' << outcome.err);
    const Json report = Json::parse(workspace.read("report.json"));
    CHECK(program.mismatches(report, file) == Strings{});
    // Other versions of NVIDIA's libraries and of Z3 lead to other witnesses.
    if (!usesBundledHeaders()) continue;
    const std::string said = snapshotOf(outcome, report);
    INFO("if the change is meant, run tools/refresh-snapshots");
    CHECK(said == storedSnapshot(name, said));
  }
}

}  // namespace
}  // namespace smemlint::test
