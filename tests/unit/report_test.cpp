#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "harness/catch.h"
#include "harness/fake_analysis.h"
#include "harness/random.h"
#include "smemlint/report/fingerprints.h"
#include "smemlint/report/fix_preview.h"
#include "smemlint/report/formats.h"

namespace smemlint::report {
namespace {

using test::Json;
using test::Strings;

class Example {
 public:
  static constexpr const char* kFile = "/p/a b.cu";

  Example() {
    sources.add(kFile, "s[t] = 1;\r\n\t/*é😀*/ x = s[t + 1];\r\n");
    const LocatedMessage store{{kFile, 1, 1, 1, 5}, "written here"};
    const Location load{kFile, 2, 17, 2, 25};
    report.findings = {{.rule = "barrier",
                        .severity = Severity::Error,
                        .where = load,
                        .message = "thread {0} reads 100%",
                        .help = "add a barrier",
                        .kernel = "k",
                        .related = {store},
                        .flow = {store, {load, "read here"}},
                        .fixes = {{"insert it", true, {{{kFile, 2, 2, 2, 2}, "__syncthreads();\r\n\t"}}}}}};
  }

  std::string written(decltype(writeText) writer, bool color = false) {
    std::string text;
    llvm::raw_string_ostream out(text);
    out.enable_colors(color);
    writer(report, context, out);
    return text;
  }

  SourceTexts sources;
  ReportContext context{sources, "/p", test::fakeRules()};
  triage::Report report;
};

TEST_CASE_METHOD(Example, "the caret stands under the access after tabs and wide characters") {
  CHECK(written(writeText) == R"(a b.cu:2:13: error: thread {0} reads 100% [barrier]
    2 |     /*é😀*/ x = s[t + 1];
      |                 ^~~~~~~~
a b.cu:1:1: note: written here
    1 | s[t] = 1;
      | ^~~~
      = help: add a barrier
      = fix: insert it
    1 | s[t] = 1;
      +     __syncthreads();
    2 |     /*é😀*/ x = s[t + 1];

)");
  CHECK_THAT(written(writeText, true), contains("31merror: "));
}

TEST_CASE_METHOD(Example, "a byte order mark takes no column") {
  sources.add(kFile, "\xEF\xBB\xBFx = y;");
  report.findings = {{.where = {kFile, 1, 8, 1, 9}}};
  CHECK_THAT(written(writeText), contains(":1:5: warning:  []\n    1 | x = y;\n      |     ^\n"));
}

TEST_CASE_METHOD(Example, "the summary says what was not examined, briefly") {
  const Location top{kFile, 1, 1};
  report.files = 2;
  report.compileErrors.assign(8, {top, "expected ';'"});
  report.missingHeaders.assign(2, {top, "torch/all.h"});
  report.kernels = {
      {.name = "k<1>", .where = top, .ledger = {{ir::LedgerKind::UnreadCode}}, .reason = "too deep"},
      {.name = "k<2>", .where = top, .ledger = {{ir::LedgerKind::UnreadCode}}, .reason = "too deep"},
      {"fine", top}};
  report.errors = {{"/elsewhere/b.cu", "crashed"}};
  const std::string summary = written(writeSummary);
  CHECK(llvm::StringRef(summary).count("torch/all.h") == 1);
  CHECK(llvm::StringRef(summary).count("expected ';'") == 5);
  CHECK_THAT(summary, contains("3 more compile errors"));
  CHECK_THAT(
      summary,
      contains("a b.cu:1:1: skipped: 'k<1>' and 1 more instantiation: too deep\n"
               "/elsewhere/b.cu: error: crashed\n"
               "2 kernels in 2 files: 1 checked, 1 skipped; 1 error, 1 fixable with --fix; 1 file failed\n"));
}

TEST_CASE_METHOD(Example, "JSON counts columns in bytes") {
  const Json finding = Json::parse(written(writeJson))["findings"][0];
  CHECK(finding["file"].text() == "a b.cu");
  CHECK(finding["column"].number() == 17);
  CHECK(finding["related"][0]["message"].text() == "written here");
  CHECK(finding["fixes"][0]["safe"].flag());
  CHECK(finding["fixes"][0]["edits"][0]["end_column"].number() == 2);
}

TEST_CASE_METHOD(Example, "SARIF has UTF-16 columns, encoded paths and linked locations") {
  const Json run = Json::parse(written(writeSarif))["runs"][0];
  const Json result = run["results"][0];
  const Json place = result["locations"][0]["physicalLocation"];
  CHECK(place["artifactLocation"]["uri"].text() == "a%20b.cu");
  CHECK(place["region"]["startColumn"].number() == 14);
  CHECK(place["region"]["endColumn"].number() == 22);
  CHECK(result["message"]["text"].text() ==
        "thread {{0}} reads 100%.\n[Note 1](1): written here.\nHelp: add a barrier.");
  CHECK(result["relatedLocations"][0]["id"].number() == 1);
  CHECK(result["codeFlows"][0]["threadFlows"][0]["locations"].items().size() == 2);
  CHECK(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"]["endColumn"].number() ==
        2);
  CHECK(run["tool"]["driver"]["rules"][result["ruleIndex"].number()]["id"].text() == "barrier");
  CHECK(run["invocations"][0]["executionSuccessful"].flag());
}

TEST_CASE_METHOD(Example, "SARIF marks a run in which a file failed") {
  report = {.errors = {{"/elsewhere/b.cu", "crashed"}}};
  const Json run = Json::parse(written(writeSarif))["runs"][0];
  CHECK(run["results"].items().empty());
  CHECK_FALSE(run["invocations"][0]["executionSuccessful"].flag());
  const Json place =
      run["invocations"][0]["toolExecutionNotifications"][0]["locations"][0]["physicalLocation"];
  CHECK(place["artifactLocation"]["uri"].text() == "file:///elsewhere/b.cu");
}

TEST_CASE_METHOD(Example, "SARIF takes skipped kernels for no failure of the run") {
  report = {.errors = {{"/p/b.cu", "none of its kernels could be analysed", /*onlySkipped=*/true}}};
  const Json invocation = Json::parse(written(writeSarif))["runs"][0]["invocations"][0];
  CHECK(invocation["executionSuccessful"].flag());
  CHECK(invocation["toolExecutionNotifications"][0]["level"].text() == "warning");
}

TEST_CASE_METHOD(Example, "GitLab is told of a file that failed") {
  report = {.errors = {{"/p/b.cu", "crashed"}}};
  const Json issue = Json::parse(written(writeGitlab))[0];
  CHECK(issue["description"].text() == "crashed");
  CHECK(issue["location"]["path"].text() == "b.cu");
  CHECK(issue["location"]["lines"]["begin"].number() == 1);
}

TEST_CASE_METHOD(Example, "GitHub commands escape their data") {
  report.errors = {{"/p/c:,%.cu", "crashed"}};
  CHECK(written(writeGithub) ==
        "::error file=a b.cu,line=2,col=13,endColumn=21,title=smemlint (barrier)::"
        "thread {0} reads 100%25%0Aa b.cu:1: written here%0Ahelp: add a barrier\n"
        "::error file=c%3A%2C%25.cu,title=smemlint::crashed\n");
}

TEST_CASE_METHOD(Example, "GitLab gets the fields that it requires") {
  const Json issue = Json::parse(written(writeGitlab))[0];
  CHECK(issue["description"].text() == "thread {0} reads 100%; help: add a barrier");
  CHECK(issue["check_name"].text() == "barrier");
  CHECK(issue["severity"].text() == "critical");
  CHECK(issue["fingerprint"].text() == fingerprints(report.findings, context).front());
  CHECK(issue["location"]["path"].text() == "a b.cu");
  CHECK(issue["location"]["lines"]["begin"].number() == 2);
}

TEST_CASE_METHOD(Example, "a fingerprint follows its line, and equal lines get different ones") {
  const std::string before = fingerprints(report.findings, context).front();
  sources.add(kFile, "\n\n/*é😀*/   x = s[t + 1];\n/*é😀*/ x = s[t + 1];");
  const Strings after = fingerprints(
      {{.rule = "barrier", .where = {kFile, 3, 1}}, {.rule = "barrier", .where = {kFile, 4, 1}}}, context);
  CHECK(after[0] == before);
  CHECK(after[1] != before);
}

TEST_CASE_METHOD(Example, "no text changes the markup of the page") {
  const auto markupWith = [&](const std::string& text) {
    const Location where{"/p/a" + text, 1, 1, 1, 2};
    sources.add(where.file, "a" + text);
    report = {.findings = {{.rule = "race",
                            .where = where,
                            .message = text,
                            .help = text,
                            .related = {{where, "a" + text}}}},
              .kernels = {{.name = text,
                           .where = where,
                           .ledger = {{ir::LedgerKind::Premise, where, text}},
                           .reason = text}},
              .errors = {{where.file, text}}};
    report.findings[0].picture = {.lanes = {{text, text}},
                                  .steps = {{.lanes = {0}, .text = text, .culprit = true}},
                                  .waits = {{text, text}}};
    std::string page = written(writeHtml);
    std::erase_if(page, [](char c) { return c != '<' && c != '>' && c != '"'; });
    return page;
  };
  const std::string plain = markupWith("");
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round)
    REQUIRE(markupWith(random.sequence({"<", ">", "\"", "'", "&", "<b>", "</script>", "{}", "\t", "\xE9"},
                                       8)) == plain);
}

TEST_CASE_METHOD(Example, "the user's text stays text in every format") {
  const auto isPlain = [](const std::string& text) {
    return llvm::json::isUTF8(text) &&
           llvm::none_of(text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; });
  };
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round) {
    const auto column = [&] { return static_cast<std::uint32_t>(random.below(20) + 1); };
    const Location where{"/p/" + random.awkwardText(), 1, column(), 1, column()};
    const std::string text = random.awkwardText();
    sources.add(where.file, random.awkwardText());
    const LocatedMessage remark{where, text};
    report = {.findings = {{"race",
                            Severity::Note,
                            where,
                            text,
                            text,
                            text,
                            where,
                            {Finding::Doubt{text, text}},
                            where,
                            {remark},
                            {remark},
                            {{text, false, {{where, text}}}}}},
              .kernels = {{.name = text,
                           .where = where,
                           .usesShared = true,
                           .ledger = {{ir::LedgerKind::UnreadCode, where, text}},
                           .reason = text}},
              .errors = {{where.file, text}},
              .compileErrors = {remark},
              .missingHeaders = {remark},
              .notices = {remark}};

    for (const auto writer : {writeText, writeSummary, writeGithub}) REQUIRE(isPlain(written(writer)));
    REQUIRE(std::ranges::count(written(writeGithub), '\n') == 4);
    REQUIRE(llvm::json::isUTF8(written(writeHtml)));
    REQUIRE(Json::parse(written(writeSarif))["runs"][0]["results"].items().size() == 1);
    REQUIRE(Json::parse(written(writeGitlab)).items().size() == 3);
    const std::string message = Json::parse(written(writeJson))["findings"][0]["message"].text();
    REQUIRE((message == text) == llvm::json::isUTF8(text));
  }
}

TEST_CASE("the preview of a fix shows what applying it gives") {
  const std::string original = "aaaa\nbbbb\ncccc\ndddd\n";
  const auto range = [](std::size_t begin, std::size_t end) {
    const auto line = [](std::size_t offset) { return static_cast<std::uint32_t>((offset / 5) + 1); };
    const auto column = [](std::size_t offset) { return static_cast<std::uint32_t>((offset % 5) + 1); };
    return Location{"f", line(begin), column(begin), line(end), column(end)};
  };
  SourceTexts sources;
  sources.add("f", original);
  test::Random random;
  for (int round = 0; round < test::Random::kRounds; ++round) {
    Fix fix;
    std::string edited = original;
    for (std::size_t limit = original.size(); limit > 0;) {
      const std::size_t end = random.below(limit);
      limit = end - random.below(std::min<std::size_t>(end, 6) + 1);
      fix.edits.push_back({range(limit, end), random.sequence({"x", "\n", "bbbb"}, 3)});
      edited.replace(limit, end - limit, fix.edits.back().text);
    }

    Strings lines = splitLines(original);
    const std::vector<Hunk> hunks = previewFix(fix, sources);
    for (const Hunk& hunk : llvm::reverse(hunks)) {
      const auto first = lines.begin() + hunk.line - 1;
      lines.insert(lines.erase(first, first + std::ssize(hunk.removed)), hunk.added.begin(),
                   hunk.added.end());
    }
    REQUIRE(lines == splitLines(edited));
  }
}

}  // namespace
}  // namespace smemlint::report
