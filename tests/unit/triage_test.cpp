#include "smemlint/triage/triage.h"

#include <algorithm>
#include <set>

#include "harness/catch.h"
#include "harness/random.h"
#include "smemlint/triage/merge.h"
#include "smemlint/triage/suppressions.h"

namespace smemlint::triage {
namespace {

Location at(std::size_t line) { return {"/h.cuh", static_cast<std::uint32_t>(line), 1}; }

Finding race(std::size_t line, std::size_t otherLine, Severity severity = Severity::Error,
             const char* kernel = "") {
  return {.rule = "race",
          .severity = severity,
          .where = at(line),
          .kernel = kernel,
          .kernelWhere = at(1),
          .partner = at(otherLine),
          .related = {{at(otherLine)}}};
}

TEST_CASE("findings at one place, or at a swapped pair of places, are one") {
  Finding otherRule = race(5, 2);
  otherRule.rule = "alias";
  CHECK(groupByCause({race(5, 2, Severity::Note), race(5, 3, Severity::Warning)}) ==
        std::vector<FindingGroup>{{1, 0}});
  CHECK(groupByCause({race(5, 2), race(2, 5)}) == std::vector<FindingGroup>{{1, 0}});
  CHECK(groupByCause({race(5, 2), race(2, 5, Severity::Warning)}) == std::vector<FindingGroup>{{0, 1}});
  CHECK(groupByCause({race(5, 2), race(2, 3)}) == std::vector<FindingGroup>{{1}, {0}});
  CHECK(groupByCause({race(2, 5), otherRule}) == std::vector<FindingGroup>{{0}, {1}});
}

TEST_CASE("grouping loses no finding, and does not depend on their order") {
  const auto reported = [](const std::vector<Finding>& findings) {
    std::vector<std::pair<std::uint32_t, Severity>> result;
    std::multiset<std::size_t> members;
    for (const FindingGroup& cause : groupByCause(findings)) {
      result.emplace_back(findings[cause.front()].where.line, findings[cause.front()].severity);
      members.insert(cause.begin(), cause.end());
      for (const std::size_t index : cause) REQUIRE(findings[index].severity <= result.back().second);
    }
    for (std::size_t index = 0; index < findings.size(); ++index) REQUIRE(members.count(index) == 1);
    return result;
  };
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round) {
    std::vector<Finding> findings(random.below(10));
    for (Finding& finding : findings) {
      finding = race(random.below(4) + 1, random.below(4) + 1, static_cast<Severity>(random.below(3)));
    }
    REQUIRE(reported(findings) == reported({findings.rbegin(), findings.rend()}));
  }
}

TEST_CASE("one bug flags every kernel that shows it, and a kernel is listed once") {
  SourceTexts sources;
  const Report report =
      triage({{"/a.cu",
               {.findings = {race(5, 2, Severity::Error, "k<1>"), race(5, 2, Severity::Note, "k<3>")},
                .kernels = {{"k<1>", at(1)}, {"k<2>", at(1)}, {"k<3>", at(1)}}}},
              {"/b.cu",
               {.findings = {race(2, 5, Severity::Warning, "k<2>")},
                .kernels = {{"k<1>", at(1)}, {"k<2>", at(1)}}}}},
             {}, sources);
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kernel == "k<1>");
  REQUIRE(report.kernels.size() == 3);
  CHECK(report.kernels[0].verdict() == Verdict::Flagged);
  CHECK(report.kernels[1].verdict() == Verdict::Flagged);
  CHECK(report.kernels[2].verdict() == Verdict::Checked);
}

TEST_CASE("suppressing a race does not uncover its mirror image") {
  SourceTexts sources;
  sources.add("/h.cuh", "\nstore; // NOLINT\n\n\nload;");
  const Report report = triage({{"/a.cu", {.findings = {race(5, 2), race(2, 5)}}}}, {}, sources);
  CHECK(report.findings.empty());
  CHECK(report.suppressed == 1);
}

/// The lines on which "shared-race" is suppressed. '$' stands for the keyword, which clang-tidy would obey
/// here.
std::string coveredLines(std::string_view text) {
  std::string source;
  for (const char c : text) source += c == '$' ? std::string("NO") + "LINT" : std::string(1, c);
  const std::vector<std::string> lines = splitLines(source);
  const Suppressions suppressions(lines);
  std::string covered;
  for (std::uint32_t line = 1; line <= lines.size(); ++line) {
    if (suppressions.covers(line, "shared-race")) covered += std::to_string(line);
  }
  return covered;
}

TEST_CASE("suppression comments are read as clang-tidy reads them") {
  CHECK(coveredLines("a // $\nb // $: why\nc /* $(x, shared-race) */\nd // $(shared-*)") == "1234");
  CHECK(coveredLines("a // $(warp-race)\nb // $()\nc // $(shared-race\nd // $ER\ne // $([)").empty());
  CHECK(coveredLines("// $NEXTLINE(shared-race)\na\nb") == "2");
  CHECK(coveredLines("a\n// $BEGIN(b, shared-race)\n// $BEGIN(x)\n// $END(x)\n// $END(shared-race,b)\nc") ==
        "2345");
  CHECK(coveredLines("// $BEGIN(shared-race)\na\n// $END(other)").empty());
}

TEST_CASE("the keyword hides nothing in prose, or for another linter") {
  const std::string comment = GENERATE(
      "$ (readability-magic-numbers)", "$: readability-magic-numbers", "$ - see cppcoreguidelines-pro-bounds",
      "$ whitespace/line_length", "$[bugprone-branch-clone]", "$ (warp-race)", "$(*, -shared-race)",
      "do not add $", "$ is not needed here", "the $(shared-race) above can go", "write `$` to hide it",
      "NO_$", "MY$(shared-race)", "never add $(shared-race)", "$-free since 2024");
  CAPTURE(comment);
  CHECK(coveredLines("a // " + comment).empty());
}

TEST_CASE("a reason may stand on either side of the keyword") {
  const std::string comment = GENERATE(
      "$ - warp-synchronous on purpose", "$ (any winner will do)", "$ (shared-race)", "Benign. $",
      "benign $(shared-race)", "$(shared-race) any winner will do", "$(misc-x) $(shared-race)", "why // $",
      "$: false-positive", "$: performance-critical path", "$ benign race", "benign $(shared-race).");
  CAPTURE(comment);
  CHECK(coveredLines("a // " + comment) == "1");
}

TEST_CASE("only comments suppress") {
  CHECK(coveredLines("f(\"// $\\\" // $\");\nint $;\n/* */ $").empty());
  CHECK(coveredLines("/*\n $NEXTLINE */\nc = '\"';\nc = '\"'; // $") == "34");
}

TEST_CASE("comments for other rules never suppress ours") {
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round) {
    const std::string text = random.sequence(
        {"//", "/*", "*/", "\"", "'", "\\", "\n", " ", "$(x)", "$(", "$BEGIN(x)", "$END(x)", "$NEXTLINE(y)"},
        20);
    INFO(text);
    REQUIRE(coveredLines(text).empty());
  }
}

}  // namespace
}  // namespace smemlint::triage
