#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/model/rule.h"
#include "smemlint/report/names.h"
#include "smemlint/rules/table.h"

namespace smemlint::test {
namespace {

/// The blocks of a page that open with ```cuda KIND.
Strings examples(llvm::StringRef page, const std::string& kind) {
  const std::string fence = "```cuda " + kind + "\n";
  Strings blocks;
  while (page.contains(fence)) {
    page = page.split(fence).second;
    blocks.push_back(page.split("```").first.str());
  }
  return blocks;
}

bool getsRule(const std::string& example, const std::string& rule) {
  const Workspace workspace;
  workspace.write("example.cu", example);
  const Outcome outcome = workspace.smemlint({"--format=json", "--enable", rule, "example.cu"});
  INFO(outcome.err);
  const Json report = Json::parse(outcome.out);
  // An example that is not analysed gets no rule either.
  CHECK_FALSE(report["kernels"].items().empty());
  CHECK(report["compile_errors"].items().empty());
  for (const Json& kernel : report["kernels"].items()) CHECK(kernel["verdict"].text() != "skipped");
  return llvm::any_of(report["findings"].items(),
                      [&](const Json& finding) { return finding["rule"].text() == rule; });
}

TEST_CASE("every rule has a page, which --explain prints") {
  const Workspace workspace;
  for (const Rule* rule : rules::allRules()) {
    const std::string page = readSource(fmt::format("docs/rules/{}.md", rule->id));
    CHECK(page.starts_with(fmt::format("# {}\n", rule->id)));
    const std::string plain = workspace.smemlint({"--explain", std::string(rule->id)}).out;
    CHECK(plain.starts_with(fmt::format("{}\n", rule->id)));
    CHECK(plain.size() > page.size() * 3 / 4);
    for (const char* mark : {"`", "\n#", "|-", ".md)"}) CHECK_THAT(plain, !contains(mark));
  }
}

TEST_CASE("the index lists every rule with its severity and its default") {
  const std::string index = readSource("docs/rules.md");
  for (const Rule* rule : rules::allRules()) {
    CHECK_THAT(index, contains(fmt::format("| [{0}](rules/{0}.md) | {1} | {2} |", rule->id,
                                           report::nameOf(rule->severity),
                                           rule->group == RuleGroup::Default ? "on" : "off")));
  }
}

TEST_CASE("the README shows the true output of its first command") {
  const Workspace workspace;
  workspace.write("src/reverse.cu", readSource("testdata/cli/race.cu"));
  const Outcome outcome = workspace.smemlint({"."});
  CHECK_THAT(readSource("README.md"), contains("```text\n" + outcome.out + outcome.err + "```"));
}

TEST_CASE("the bad examples on a rule's page get the rule, and the good ones do not") {
  for (const std::string& name : listSources("docs/rules", {".md"})) {
    const std::string rule = llvm::sys::path::stem(name).str();
    if (rule == "README") continue;
    INFO(name);
    REQUIRE(std::ranges::count(rules::allRules(), rule, &Rule::id) == 1);
    for (const std::string kind : {"bad", "good"}) {
      const Strings blocks = examples(readSource(name), kind);
      CHECK_FALSE(blocks.empty());
      for (const std::string& example : blocks) {
        INFO(kind << " example:\n" << example);
        CHECK(getsRule(example, rule) == (kind == "bad"));
      }
    }
  }
}

}  // namespace
}  // namespace smemlint::test
