#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"
#include "smemlint/explore/judge.h"

namespace smemlint::test {
namespace {

TEST_CASE("each doubt has a program whose finding it lowers") {
  for (const facts::Doubt* doubt : explore::allDoubts()) {
    INFO(doubt->name);
    const Json report = reportOnSource(readSource(fmt::format("testdata/doubts/{}.cu", doubt->name)),
                                       {"--enable=global-race"});
    Strings severities;
    for (const Json& finding : report["findings"].items()) {
      if (finding.has("doubt") && finding["doubt"]["name"].text() == doubt->name)
        severities.push_back(finding["severity"].text());
    }
    REQUIRE_FALSE(severities.empty());
    CHECK(severities.front() == (doubt->limit == facts::Certainty::Guessed ? "note" : "warning"));
  }
}

TEST_CASE("the manual lists each doubt") {
  const std::string page = readSource("docs/doubts.md");
  for (const facts::Doubt* doubt : explore::allDoubts())
    CHECK_THAT(page, contains(fmt::format("`{}`", doubt->name)));
}

TEST_CASE("a finding that rests on nothing open has no doubt") {
  const Json report = reportOnSource(
      "__global__ void k(int* v) { __shared__ int s; s = threadIdx.x; *v = s; }\n"
      "void run(int* v) { k<<<1, 64>>>(v); }\n");
  CHECK(report["findings"][0]["severity"].text() == "error");
  CHECK_FALSE(report["findings"][0].has("doubt"));
}

}  // namespace
}  // namespace smemlint::test
