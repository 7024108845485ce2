#include <llvm/Support/Regex.h>

#include <map>
#include <set>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

std::vector<Json> findingsIn(const std::string& source, const std::string& rules) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  const Outcome outcome = workspace.smemlint({"--format=json", "--enable", rules, "a.cu"});
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  return Json::parse(outcome.out)["findings"].items();
}

// Other tests allow notes that no marker asks for, and these rules give nothing but notes.
TEST_CASE("a performance rule reports the marked lines and no others") {
  for (const std::string program : {"bank-conflict/transpose.cu", "thread-private-shared/accumulators.cu",
                                    "redundant-barrier/placements.cu"}) {
    INFO(program);
    const std::string source = readSource("testdata/" + program);
    const std::string rule = program.substr(0, program.find('/'));
    const Strings lines = splitLines(source);
    std::set<std::int64_t> marked;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].ends_with("expect-note: " + rule)) marked.insert(i + 1);
    }
    std::set<std::int64_t> reported;
    for (const Json& finding : findingsIn(source, rule)) reported.insert(finding["line"].number());
    CHECK(reported == marked);
  }
}

TEST_CASE("the performance rules are off by default") {
  CHECK(findingsIn(readSource("testdata/bank-conflict/transpose.cu"), "shared-race").empty());
}

TEST_CASE("the degrees of bank conflicts are those that a GPU's counters gave") {
  const std::string source = readSource("testdata/bank-conflict/degrees.cu");
  const llvm::Regex record(
      "measured: ([0-9]+) wavefronts, ([0-9]+) conflicts\n__global__ void ([A-Za-z0-9]+)");
  std::map<std::string, int> measured;
  llvm::SmallVector<llvm::StringRef> parts;
  for (llvm::StringRef rest = source; record.match(rest, &parts);
       rest = rest.drop_front(parts[0].end() - rest.begin())) {
    const int wavefronts = std::stoi(parts[1].str());
    const int conflicts = std::stoi(parts[2].str());
    if (conflicts != 0) measured[parts[3].str()] = wavefronts / (wavefronts - conflicts);
  }
  REQUIRE(measured.size() >= 10);

  std::map<std::string, int> reported;
  for (const Json& finding : findingsIn(source, "bank-conflict"))
    reported[finding["kernel"].text()] = std::stoi(finding["message"].text());
  CHECK(reported == measured);
}

TEST_CASE("a bank conflict comes with the padding that removes it") {
  std::map<std::string, std::string> help;
  for (const Json& finding : findingsIn(readSource("testdata/bank-conflict/transpose.cu"), "performance"))
    help[finding["kernel"].text()] = finding["help"].text();
  CHECK_THAT(help["transpose"], contains("from 32 to 33 elements, which removes"));
  CHECK_THAT(help["transposeBytes"], contains("from 32 to 36 elements, which removes"));
  CHECK_THAT(help["transposeCarved"], contains("'flat' and keep element i at i + i / 32, which removes"));
}

}  // namespace
}  // namespace smemlint::test
