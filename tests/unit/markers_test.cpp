#include "harness/markers.h"

#include "harness/catch.h"
#include "harness/fake_analysis.h"

namespace smemlint::test {
namespace {

Strings judge(std::string_view text) {
  const MarkedProgram program(text);
  const Workspace workspace;
  workspace.write("a.cu", program.source());
  Strings arguments = program.arguments();
  arguments.insert(arguments.end(), {"--format=json", "a.cu"});
  return program.mismatches(Json::parse(runWithFakeAnalysis(workspace, arguments).out), "a.cu");
}

TEST_CASE("markers are hidden from the analysis") {
  CHECK(MarkedProgram("// args: -DA\nx;  // expect: race\n// expected\n").source() == "\nx;\n// expected\n");
  CHECK_THROWS_WITH(MarkedProgram("// expect-nots: race"), contains("unknown marker"));
}

TEST_CASE("a report that meets the markers passes") {
  CHECK(judge("KERNEL k\nRACE // expect: barrier|race\n// expect: barrier|race").empty());
  CHECK(judge("// args: --enable slow\nKERNEL k\nSLOW // expect-note: slow\nSLOW").empty());
  CHECK(judge("SKIPPED k // expect-skipped: sm_90").empty());
}

TEST_CASE("a report that departs from the markers fails") {
  CHECK(judge("KERNEL k\nRACE // expect: race\nRACE") ==
        Strings{"unexpected race at line 3: two threads clash"});
  CHECK(judge("KERNEL k\nRACE BARRIER // expect: race") ==
        Strings{"unexpected barrier at line 2: threads part"});
  CHECK(judge("KERNEL k\nRACE // expect: race\n// expect: barrier") == Strings{"no alarm for barrier"});
  CHECK(judge("KERNEL k // expect-note: slow") == Strings{"no note for slow"});
  CHECK(judge("SKIPPED k") == Strings{"skipped k: sm_90 [] 1x1"});
  CHECK(judge("SKIPPED k // expect-skipped: goto") == Strings{"no kernel skipped for: goto"});
  CHECK(judge("CRASH") == Strings{"no kernel was found"});
}

}  // namespace
}  // namespace smemlint::test
