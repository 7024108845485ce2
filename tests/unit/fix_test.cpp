#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/fix/fixer.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

/// One file, in which each line that says "bug" is a finding. Its fixes write the words after "bug".
struct Toy {
  explicit Toy(const std::string& text)
      : file(workspace.path("a.cu")), project({{file, analyze(text)}}, reanalyzer(), true) {
    workspace.write("a.cu", text);
  }

  [[nodiscard]] FileResult analyze(const std::string& text) const {
    FileResult result;
    for (const auto [index, line] : llvm::enumerate(splitLines(text))) {
      const auto number = static_cast<std::uint32_t>(index + 1);
      const Location where{file, number, 1, number, static_cast<std::uint32_t>(line.size() + 1)};
      if (line == "garbage") result.compileErrors.push_back({where, "what?"});
      if (line == "worse") result.findings.push_back({.rule = "other", .where = where, .kernel = "k"});
      if (!line.starts_with("bug")) continue;
      Finding& finding = result.findings.emplace_back(Finding{.rule = "bug", .where = where, .kernel = "k"});
      for (const llvm::StringRef word : llvm::drop_begin(llvm::split(line, ' ')))
        finding.fixes.push_back({word.str(), true, {{where, word.str()}}});
    }
    return result;
  }

  fix::EditedProject::Reanalyze reanalyzer() {
    return [this](const fix::Units&, const Texts& texts) {
      ++parses;
      return fix::Results{{file, analyze(texts.at(file))}};
    };
  }

  [[nodiscard]] std::vector<Finding> findings() const { return project.results().at(file).findings; }

  Strings offered() {
    std::vector<Finding> all = findings();
    fix::keepVerifiedFixes(project, all, [](const Fix&) { return true; });
    Strings names;
    for (const Finding& finding : all)
      names.push_back(finding.fixes.empty() ? "" : finding.fixes[0].description);
    return names;
  }

  Workspace workspace;
  std::string file;
  unsigned parses = 0;
  fix::EditedProject project;
};

TEST_CASE("good fixes cost one parse together, and no findings cost none") {
  Toy clean("fine\n");
  CHECK(clean.offered().empty());
  CHECK(clean.parses == 0);
  Toy faulty("bug a\nbug b\nbug c\n");
  CHECK(faulty.offered() == Strings{"a", "b", "c"});
  CHECK(faulty.parses == 1);
}

TEST_CASE("a fix that leaves the finding, adds one or does not compile gives way to the next") {
  const std::string bad = GENERATE("bug", "worse", "garbage");
  CHECK(Toy("bug " + bad + " good\nbug fine\n").offered() == Strings{"good", "fine"});
  CHECK(Toy("bug " + bad + "\n").offered() == Strings{""});
}

TEST_CASE("the number of rechecks is bounded") {
  std::string line = "bug";
  for (int attempt = 0; attempt < 30; ++attempt) line += " bug" + std::to_string(attempt);
  Toy toy(line + "\n");
  CHECK(toy.offered() == Strings{""});
  CHECK(toy.parses == 6);
}

TEST_CASE("fixes are applied until none is left") {
  Toy toy("bug a\nbug worse\nbug garbage c\n");
  CHECK(fix::applyFixes(toy.project, [&] { return toy.findings(); }, [](const Fix&) { return true; }) == 2);
  CHECK(toy.project.text(toy.file) == "a\nbug worse\nc\n");
}

TEST_CASE("a diff has a hunk for each group of changes, and marks a missing line end") {
  CHECK(fix::unifiedDiff("f", "a\n", "a\n").empty());
  CHECK(fix::unifiedDiff("f", "1\n2\n3\n4\n5\n6\n7\n8\n9", "0\n1\n2\n3\n4\n5\n6\n7\n8\nx\n") ==
        "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n"
        "@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n\\ No newline at end of file\n+x\n");
}

}  // namespace
}  // namespace smemlint::test
