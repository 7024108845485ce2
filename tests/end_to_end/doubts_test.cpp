#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "harness/catch.h"
#include "harness/reports.h"
#include "smemlint/facts/doubts.h"

namespace smemlint::test {
namespace {

TEST_CASE("each doubt has a program whose finding it lowers") {
  for (const facts::Doubt each : facts::Doubts::all().list()) {
    const facts::DoubtTraits& doubt = traitsOf(each);
    INFO(doubt.name);
    const Json report = reportOnSource(readSource(fmt::format("testdata/doubts/{}.cu", doubt.name)),
                                       {"--enable=global-race"});
    Strings severities;
    for (const Json& finding : report["findings"].items()) {
      if (finding.has("doubt") && finding["doubt"]["name"].text() == doubt.name)
        severities.push_back(finding["severity"].text());
    }
    REQUIRE_FALSE(severities.empty());
    CHECK(severities.front() == (doubt.limit == facts::Certainty::Guessed ? "note" : "warning"));
  }
}

TEST_CASE("the manual lists each doubt") {
  const std::string page = readSource("docs/doubts.md");
  for (const facts::Doubt doubt : facts::Doubts::all().list())
    CHECK_THAT(page, contains(fmt::format("`{}`", traitsOf(doubt).name)));
}

TEST_CASE("each example in the manual gets the one finding that its comment names") {
  const std::string page = readSource("docs/doubts.md");
  llvm::SmallVector<llvm::StringRef> blocks;
  llvm::StringRef(page).split(blocks, "```cuda\n");
  REQUIRE(blocks.size() > 1);
  for (const llvm::StringRef block : llvm::drop_begin(blocks)) {
    const llvm::StringRef program = block.split("```").first;
    INFO(program.str());
    const auto [before, after] = program.split("  // ");
    const Json findings = reportOnSource(program.str())["findings"];
    REQUIRE(findings.items().size() == 1);
    const std::string doubt = findings[0].has("doubt") ? ": " + findings[0]["doubt"]["name"].text() : "";
    CHECK(findings[0]["severity"].text() + doubt == after.split('\n').first.str());
    CHECK(std::cmp_equal(findings[0]["line"].number(), before.count('\n') + 1));
  }
}

TEST_CASE("a finding names all that its witness assumes, the gravest first") {
  const Json report = reportOnSource(
      "template <typename T> __global__ void k(T* v, int* at) {\n"
      "  __shared__ T s[64];\n"
      "  s[at[threadIdx.x] & 63] = v[threadIdx.x];\n"
      "  v[threadIdx.x] = s[at[threadIdx.x + 64] & 63];\n"
      "}\n");
  Strings names;
  for (const Json& doubt : report["findings"][0]["doubts"].items()) names.push_back(doubt["name"].text());
  REQUIRE(names.size() > 1);
  CHECK(names.front() == "loaded-indices");
  CHECK(report["findings"][0]["doubt"]["name"].text() == names.front());
  CHECK(llvm::is_contained(names, "guessed-template-types"));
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
