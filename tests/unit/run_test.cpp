#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/catch.h"
#include "harness/fake_analysis.h"

namespace smemlint::test {
namespace {

class Project : public Workspace {
 public:
  [[nodiscard]] Outcome run(const Strings& arguments) const { return runWithFakeAnalysis(*this, arguments); }

  [[nodiscard]] Json report(Strings arguments) const {
    arguments.insert(arguments.begin(), "--format=json");
    return Json::parse(run(arguments).out);
  }

  /// As "file:line rule severity".
  [[nodiscard]] Strings findings(const Strings& arguments) const {
    Strings result;
    for (const Json& finding : report(arguments)["findings"].items()) {
      result.push_back(fmt::format("{}:{} {} {}", finding["file"].text(), finding["line"].number(),
                                   finding["rule"].text(), finding["severity"].text()));
    }
    return result;
  }

  /// What the analysis of the first kernel was asked for.
  [[nodiscard]] std::string request(const Strings& arguments) const {
    return report(arguments)["kernels"][0]["reason"].text();
  }
};

TEST_CASE_METHOD(Project, "the exit status tells findings from failures") {
  const auto status = [&](const char* source, const Strings& options = {}) {
    write("a.cu", source);
    Strings arguments = options;
    arguments.emplace_back("a.cu");
    return run(arguments).status;
  };
  CHECK(status("") == 0);
  CHECK(status("KERNEL a") == 0);
  CHECK(status("KERNEL a\nSLOW", {"--enable=performance"}) == 0);
  CHECK(status("KERNEL a\nBARRIER") == 1);
  CHECK(status("KERNEL a\nRACE", {"--disable", "race"}) == 0);
  CHECK(status("KERNEL a\nSKIPPED b") == 2);
  CHECK(status("KERNEL a\nRACE\nSKIPPED b") == 2);
  CHECK(status("KERNEL a\nSKIPPED b", {"--no-strict"}) == 0);
  CHECK(status("SKIPPED a", {"--no-strict"}) == 2);
  CHECK(status("KERNEL a\nSKIPPED b", {"--strict"}) == 1);
  CHECK(status("SKIPPED a\nRACE") == 1);
  CHECK(status("SKIPPED a") == 2);
  CHECK(status("BROKEN") == 2);
  CHECK(status("KERNEL a\nBROKEN") == 0);
}

TEST_CASE_METHOD(Project, "a skipped kernel shows in every format") {
  write("a.cu", "KERNEL a\nSKIPPED hidden");
  const auto [format, text] = GENERATE(table<std::string, std::string>({
      {"text", "a.cu:2:1: skipped: 'hidden'"},
      {"json", R"("fails_run": true)"},
      {"sarif", "skipped 'hidden'"},
      {"github", "::error file=a.cu,line=2,col=1,endColumn=2,title=smemlint::skipped 'hidden'"},
      {"gitlab", R"("severity": "blocker")"},
      {"html", "</code> skipped: "},
  }));
  const Outcome outcome = run({"--quiet", "--format=" + format, "-o", "report", "a.cu"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("skipped: 'hidden'"));
  CHECK_THAT(read("report"), contains(text));
  CHECK(report({"a.cu"})["errors"].items().empty());
}

TEST_CASE_METHOD(Project, "a skipped kernel is accepted by the configuration or the baseline") {
  write("a.cu", "KERNEL a\nSKIPPED b");
  SECTION("all of them") { write(".smemlint.yaml", "version: 1\nstrict: false"); }
  SECTION("one by its name") { write(".smemlint.yaml", "version: 1\nkernels: {b: {disable: all}}"); }
  SECTION("those of today, even if a file has no other") {
    write("b.cu", "SKIPPED c<1>");
    write(".smemlint.yaml", "version: 1\nbaseline: known.json");
    CHECK(run({"--write-baseline=known.json", "."}).status == 0);
    CHECK(run({"--strict", "."}).status == 0);
    for (const char* added : {"SKIPPED d", "SKIPPED c"}) {
      write("b.cu", std::string("SKIPPED c<1>\n") + added);
      CHECK(run({"."}).status == 2);
    }
    write("b.cu", "\nSKIPPED c<2>");
  }
  const Outcome outcome = run({"--format=github", "."});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("::notice file=a.cu,line=2") && !contains("::error"));
}

TEST_CASE_METHOD(Project, "bad usage is named") {
  write("a.cu", "KERNEL a");
  const auto [arguments, message] = GENERATE(table<Strings, std::string>({
      {Strings{}, "nothing to check"},
      {Strings{"--stirct", "a.cu"}, "did you mean '--strict'?"},
      {Strings{"-gencode", "a.cu"}, "compiler flags go after '--'"},
      {Strings{"--format=xml", "a.cu"}, "xml"},
      {Strings{"--enable=rase", "a.cu"}, "did you mean 'race'?"},
      {Strings{"--explain", "nothing-like-it"}, "--list-rules"},
      {Strings{"--block-dim=0", "a.cu"}, "not a block shape"},
      {Strings{"--block-dim=1,2,3,4", "a.cu"}, "not a block shape"},
      {Strings{"--block-dim=64,64", "a.cu"}, "too large"},
      {Strings{"--shard=3/2", "a.cu"}, "not a shard"},
      {Strings{"--arch=gfx90a", "a.cu"}, "not an architecture"},
      {Strings{"--std=17", "a.cu"}, "not a C++ standard"},
      {Strings{"--cuda-path=nowhere", "a.cu"}, "not a directory"},
      {Strings{"-j0", "a.cu"}, "--jobs"},
      {Strings{"-o", "a.cu", "a.cu"}, "would overwrite"},
      {Strings{"-o", "no/such/folder", "a.cu"}, "cannot write"},
      {Strings{"-p", "nowhere"}, "cannot read"},
      {Strings{"--baseline", "nowhere.json", "a.cu"}, "cannot read"},
      {Strings{"--write-baseline", "a.cu", "a.cu"}, "not a baseline"},
  }));
  const Outcome outcome = run(arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(message));
  CHECK(read("a.cu") == "KERNEL a");
}

TEST_CASE_METHOD(Project, "a bad file costs only itself") {
  write("a.cu", "CRASH");
  write("b.cu", "KERNEL b\nRACE");
  write("c.cu", std::string_view("\xFF\xFEK\0", 4));
  write("d.cu", std::string_view("\177ELF\0", 5));
  std::filesystem::create_directory(path("empty"));
  const Strings arguments{".", "empty", "missing.cu"};

  CHECK(run(arguments).status == 2);
  CHECK(findings(arguments) == Strings{"b.cu:2 race error"});
  const Json errors = report(arguments)["errors"];
  REQUIRE(errors.items().size() == 5);
  CHECK_THAT(errors[0]["message"].text(), contains("crashed"));
  CHECK_THAT(errors[1]["message"].text(), contains("encoded as UTF-16"));
  CHECK_THAT(errors[2]["message"].text(), contains("binary"));
  CHECK_THAT(errors[3]["message"].text(), contains("no .cu or .cuh"));
  CHECK(errors[4]["file"].text() == "missing.cu");
}

TEST_CASE_METHOD(Project, "a folder is searched for each CUDA file once") {
  for (const char* name :
       {"src/a b.cu", "src/deep/é.cuh", "src/c.cpp", "src/.git/d.cu", "src/CMakeFiles/e.cu"}) {
    write(name, "KERNEL k\nRACE");
  }
  std::filesystem::create_symlink("a b.cu", path("src/link.cu"));
  std::filesystem::create_directory_symlink("..", path("src/deep/loop"));
  CHECK(findings({"src", "src/deep/../a b.cu"}) ==
        Strings{"src/a b.cu:2 race error", "src/deep/é.cuh:2 race error"});
  CHECK(findings({"src/c.cpp"}) == Strings{"src/c.cpp:2 race error"});
}

TEST_CASE_METHOD(Project, "parallel runs give the same bytes, and shards add up") {
  for (int i = 0; i < 7; ++i) write(fmt::format("{}.cu", i), "KERNEL k\nRACE\n#include \"h.cuh\"");
  write("h.cuh", "KERNEL shared");
  CHECK(run({"-j1", "--format=sarif", "."}).out == run({"-j4", "--format=sarif", "."}).out);

  Strings merged;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const Strings part = findings({"--shard", shard, "."});
    CHECK((part.size() == 2 || part.size() == 3));
    merged.insert(merged.end(), part.begin(), part.end());
  }
  std::ranges::sort(merged);
  CHECK(merged == findings({"."}));
}

TEST_CASE_METHOD(Project, "with -o the text form still goes to standard output") {
  write("a.cu", "KERNEL a\nRACE");
  const Outcome outcome = run({"--format=json", "-o", "report.json", "a.cu"});
  CHECK_THAT(outcome.out, contains("a.cu:2:1: error: two threads clash [race]"));
  CHECK(outcome.err == "1 kernel in 1 file: 1 flagged; 1 error\n");
  CHECK(read("report.json") == run({"--format=json", "a.cu"}).out);
}

TEST_CASE_METHOD(Project, "the more specific choice of rules wins") {
  write("a.cu", "RACE\nBARRIER\nSLOW");
  CHECK(findings({"a.cu"}).size() == 2);
  CHECK(findings({"--enable=all", "--disable=race,barrier", "a.cu"}) == Strings{"a.cu:3 slow note"});
  CHECK(findings({"--enable", "race", "--disable", "all", "a.cu"}) == Strings{"a.cu:1 race error"});
  CHECK(findings({"--enable=performance", "--disable=all", "a.cu"}) == Strings{"a.cu:3 slow note"});
}

TEST_CASE_METHOD(Project,
                 "flags come from the build, the configuration and the command line, in this order") {
  write("src/a.cu", "KERNEL a");
  CHECK(request({"src"}) == "sm_90 [] 1x1");
  write(
      "build/compile_commands.json",
      R"([{"directory": "$ROOT/build", "file": "../src/a.cu", "command": "nvcc -DBUILD -arch=sm_70 -c a.cu"}])");
  CHECK(request({"src"}) == "sm_70 [-DBUILD] 1x1");
  CHECK(request({"-p", "build"}) == "sm_70 [-DBUILD] 1x1");
  write(".smemlint.yaml", "version: 1\nflags: -DCONFIG -arch=sm_75\nblock-dim: 64");
  CHECK(request({"src"}) == "sm_75 [-DBUILD -DCONFIG] 64x1");
  CHECK(request({"-D", "OPTION", "--arch=sm_86", "--block-dim=8,4", "src", "--", "-DLAST", "-arch=sm_80"}) ==
        "sm_86 [-DBUILD -DCONFIG -DLAST -DOPTION] 8x4");
}

TEST_CASE_METHOD(Project, "a header is analysed through a file that includes it") {
  write("a.cu", "KERNEL a\nBARRIER\n#include \"between.h\"");
  write("between.h", "#include \"k.cuh\"");
  write("k.cuh", "KERNEL k\nRACE");

  SECTION("another input") {
    CHECK(run({"a.cu", "k.cuh"}).err == "2 kernels in 1 file: 2 flagged; 1 error, 1 warning\n");
  }
  SECTION("another header") {
    write("a.cu", "");
    write("z.cuh", "#include \"k.cuh\"");
    CHECK(run({"k.cuh", "z.cuh"}).err == "1 kernel in 1 file: 1 flagged; 1 error\n");
  }
  SECTION("an entry of the database, which is checked whole") {
    write("compile_commands.json", R"([{"directory": ".", "file": "a.cu", "arguments": ["nvcc", "-DA"]}])");
    CHECK(findings({"k.cuh"}) == Strings{"a.cu:2 barrier warning", "k.cuh:2 race error"});
    CHECK(run({"k.cuh"}).err == "2 kernels in 1 file: 2 flagged; 1 error, 1 warning\n");
    write("a.cu", "BROKEN\n#include \"k.cuh\"");
    CHECK(report({"k.cuh"})["compile_errors"].items().size() == 1);
  }
  SECTION("or alone, if the preprocessor leaves it out") {
    write("between.h", "#include \"k.cuh\" UNUSED");
    CHECK(run({"a.cu", "k.cuh"}).err == "2 kernels in 2 files: 2 flagged; 1 error, 1 warning\n");
  }
}

TEST_CASE_METHOD(Project, "the nearest configuration applies to each file") {
  write(".smemlint.yaml", "version: 1\nseverity: {barrier: error}\nexclude: [vendor]\nenable: [slow]");
  write("sub/.smemlint.yaml", "version: 1\ndisable: race\nkernels:\n  b: {block-dim: [16, 2]}");
  write("a.cu", "BARRIER\nSLOW\n#include \"vendor/v.cuh\"");
  write("vendor/v.cuh", "KERNEL v\nRACE");
  write("sub/b.cu", "KERNEL b\nRACE\nBARRIER");

  CHECK(findings({"."}) == Strings{"a.cu:1 barrier error", "a.cu:2 slow note", "sub/b.cu:3 barrier warning"});
  CHECK(request({"."}) == "sm_90 [] 16x2");
  CHECK(run({"vendor/v.cuh"}).status == 0);
  CHECK(findings({"--enable=race", "sub"}).size() == 2);
  CHECK(findings({"--no-config", "vendor"}) ==
        Strings{"a.cu:1 barrier warning", "vendor/v.cuh:2 race error"});
  CHECK(findings({"--config=.smemlint.yaml", "sub"}) ==
        Strings{"sub/b.cu:2 race error", "sub/b.cu:3 barrier error"});
}

TEST_CASE_METHOD(Project, "a comment suppresses a finding, and an open block is an error") {
  write("a.cu", "KERNEL a\nRACE // NOLINT(race)");
  CHECK(run({"a.cu"}).err == "1 kernel in 1 file: 1 checked; no findings, 1 suppressed\n");
  write("a.cu", "KERNEL a\n// NOLINTBEGIN(race)\nRACE");  // NOLINTEND(race)
  CHECK(run({"a.cu"}).status == 2);
  CHECK_THAT(run({"a.cu"}).err, contains("at line 2 has no"));
  CHECK(findings({"a.cu"}).size() == 1);
}

TEST_CASE_METHOD(Project, "writing a baseline keeps the entries that the run could not have found") {
  write("lib/a.cu", "KERNEL a\nRACE x;\n#include \"h.cuh\"");
  write("lib/h.cuh", "KERNEL h");
  write("tests/t.cu", "#include \"../lib/h.cuh\"");
  write("lib/b.cu", "SKIPPED b\nKERNEL c\nSLOW y;");
  CHECK(run({"--enable=slow", "--write-baseline=known.json", "."}).status == 0);
  const std::string all = read("known.json");
  Strings arguments{"--write-baseline=known.json", "."};
  SECTION("of a rule that is off") { arguments.emplace_back("--disable=race"); }
  SECTION("of a skipped kernel that passes anyway") { arguments.emplace_back("--no-strict"); }
  SECTION("of an excluded file") { arguments.emplace_back("--exclude=a.cu"); }
  SECTION("of a file that fails") { write("lib/a.cu", "CRASH"); }
  SECTION("of a kernel that other flags would bring") { write("lib/a.cu", "#if X a"); }
  std::ignore = run(arguments);
  CHECK(read("known.json") == all);
}

TEST_CASE_METHOD(Project, "a report overwrites no input, whether or not the run reads it") {
  write("a.cu", "KERNEL a\n#include \"table.def\"");
  write("table.def", "");
  write("h.cuh", "");
  write("sub/known.json", R"({"version": 1, "accepted": []})");
  write("flip.py", "pass");
  write("flags.txt", "-DX");
  write("build/real.json", R"([{"directory": "$ROOT", "file": "a.cu", "command": "nvcc @flags.txt"}])");
  std::filesystem::create_symlink("real.json", path("build/compile_commands.json"));
  std::filesystem::create_symlink("flip.py", path("link"));
  const std::string input =
      GENERATE("sub/known.json", "flip.py", "link", "flags.txt", "build/real.json", "table.def");
  const std::string before = read(input);
  CHECK_THAT(run({"--shard=2/2", "-o", input, "."}).err, contains("would overwrite"));
  CHECK(read(input) == before);
  for (int again = 0; again < 2; ++again) CHECK(run({"--format=json", "-o", "report.json", "."}).status == 0);
}

TEST_CASE_METHOD(Project, "a baseline hides old findings wherever their lines move") {
  write("a.cu", "KERNEL a;\nRACE x;");
  write("b.cu", "KERNEL b\nRACE y");
  write("ci/README", "");
  CHECK(run({"--write-baseline=ci/known.json", "."}).status == 0);
  CHECK_THAT(read("ci/known.json"), contains(R"("file": "../a.cu")"));

  write("a.cu", "\r\nKERNEL a;\r\nRACE new;\r\n\tRACE   x;\r\nRACE x;");
  CHECK(findings({"--baseline=ci/known.json", "."}) == Strings{"a.cu:3 race error", "a.cu:5 race error"});

  SECTION("and writing it for some files keeps the entries of the others") {
    CHECK(run({"--write-baseline=ci/known.json", "a.cu"}).status == 0);
    CHECK(run({"--baseline=ci/known.json", "."}).err ==
          "2 kernels in 2 files: 2 checked; no findings, 4 in the baseline\n");
  }
  SECTION("but not if it is of another version") {
    write("ci/known.json", R"({"version": 2})");
    CHECK_THAT(run({"--baseline=ci/known.json", "."}).err, contains("format version 2"));
  }
}

}  // namespace
}  // namespace smemlint::test
