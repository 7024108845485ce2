#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/model/rule.h"
#include "smemlint/rules/table.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

class Project : public Workspace {
 public:
  Project() {
    write("race.cu", race);
    write("clean.cu", readSource("testdata/cli/clean.cu"));
  }

  [[nodiscard]] Json report(Strings arguments) const {
    arguments.insert(arguments.begin(), "--format=json");
    return Json::parse(smemlint(arguments).out);
  }

  const std::string race = readSource("testdata/cli/race.cu");
};

TEST_CASE_METHOD(Project, "a race is reported on standard output, and its twin is clean") {
  const Outcome bad = smemlint({"race.cu"});
  CHECK(bad.status == 1);
  CHECK(bad.out.starts_with("race.cu:4:"));
  CHECK_THAT(bad.out, contains("[shared-race]\n    4 |   data[threadIdx.x] = tile[255 - threadIdx.x];\n"));
  CHECK_THAT(bad.out, contains("= help: "));
  CHECK(bad.err == "1 kernel in 1 file: 1 flagged; 1 error, 1 fixable with --fix\n");

  const Outcome good = smemlint({"clean.cu"});
  CHECK(good.status == 0);
  CHECK(good.out.empty());
  CHECK_THAT(good.err, contains("no findings"));
}

TEST_CASE_METHOD(Project, "a file gives the same finding however it was saved") {
  const std::string expected = report({"race.cu"})["findings"][0]["message"].text();
  for (const std::string& text :
       {replaced(race, "\n", "\r\n"), "\xEF\xBB\xBF" + race, "/* caf\xE9 */ " + race,
        replaced(race, "  ", "\t"), llvm::StringRef(race).rtrim().str()}) {
    INFO(text);
    write("répertoire/a b.cu", text);
    const Json findings = report({"répertoire"})["findings"];
    REQUIRE(findings.items().size() == 1);
    CHECK(findings[0]["file"].text() == "répertoire/a b.cu");
    CHECK(findings[0]["line"].number() == 4);
    CHECK(findings[0]["message"].text() == expected);
  }
}

TEST_CASE_METHOD(Project, "the flags of an nvcc build reach the parse") {
  write("include/kernel.cuh",
        "#if defined(RACY) && __CUDA_ARCH__ == 800 && defined(__CUDACC_RDC__)\n" + race + "#endif\n");
  write("src/main.cu", "#include <kernel.cuh>\n");
  write("out/includes.rsp", "-I../include");
  write("out/compile_commands.json",
        R"([{"directory": "$ROOT/out", "file": "$ROOT/src/main.cu", "command":
      "ccache nvcc -forward-unknown-to-host-compiler -DOTHER,RACY --options-file includes.rsp -rdc=true )"
        R"(\"--generate-code=arch=compute_80,code=[sm_80]\" -x cu -c ../src/main.cu"}])");

  CHECK(report({"-p", "out"})["findings"][0]["file"].text() == "include/kernel.cuh");
  CHECK(smemlint({"-p", "out", "include/kernel.cuh"}).status == 1);
  CHECK(smemlint({"-p", "out", "--arch=sm_90"}).status == 0);
  CHECK(smemlint({"src", "--", "-Iinclude", "-DRACY", "-dc", "-arch", "sm_80"}).status == 1);
}

TEST_CASE_METHOD(Project, "a bug in a header is reported once, however many files include it") {
  write("lib/kernel.cuh", race);
  write("lib/a.cu", "#include \"kernel.cuh\"\n");
  write("lib/b.cu", "#include \"../lib/kernel.cuh\"\n");
  CHECK(smemlint({"lib"}).err == "1 kernel in 2 files: 1 flagged; 1 error, 1 fixable with --fix\n");
  CHECK(smemlint({"lib/kernel.cuh"}).status == 1);
  CHECK(smemlint({"-j1", "--format=sarif", "."}).out == smemlint({"-j3", "--format=sarif", "."}).out);
}

TEST_CASE_METHOD(Project, "a missing header is named, and whole kernels are still checked") {
  write("partial.cu", "#include <not/here.h>\n" + race);
  const Outcome outcome = smemlint({"partial.cu"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("'not/here.h'"));
}

TEST_CASE_METHOD(Project, "a kernel that does not compile is not called clean") {
  write("broken.cu", "__global__ void k() {\n  __shared__ int s[4];\n  s[undeclared] = 1;\n}\n");
  const Outcome outcome = smemlint({"broken.cu", "race.cu"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("broken.cu:3:5: compile error: "));
  CHECK_THAT(outcome.out, contains("[shared-race]"));
}

TEST_CASE_METHOD(Project, "the help in SARIF links to no page of the manual") {
  const std::string sarif = smemlint({"--format=sarif", "clean.cu"}).out;
  CHECK_THAT(sarif, contains("which are warp-race, and"));
  CHECK_FALSE(llvm::Regex(R"(\]\([^)]*\.md)").match(sarif));
}

TEST_CASE_METHOD(Project, "a folder's CUDA files may be named as Bazel has them") {
  write("ops/mirror.cu.cc", race);
  write("ops/host.cc", race);
  CHECK(smemlint({"ops"}).err ==
        "ops/host.cc: notice: it may hold kernels, and was not checked; name it, or exclude it\n"
        "1 kernel in 1 file: 1 flagged; 1 error, 1 fixable with --fix\n");
}

TEST_CASE_METHOD(Project, "a file with no kernels is fine") {
  write("host.cu", "int main() { return 0; }\n");
  write("empty.cu", "");
  CHECK(smemlint({"host.cu", "empty.cu"}).status == 0);
}

TEST_CASE_METHOD(Project, "a header's unused helper does not fail a file that has no kernels") {
  write("helpers.cuh",
        "template <class Op> __device__ float reduce(float x) { __syncthreads(); return Op::apply(x); }");
  write("host.cu", "#include \"helpers.cuh\"\nint main() { return 0; }\n");
  CHECK(smemlint({"host.cu"}).status == 0);
  CHECK_THAT(smemlint({"helpers.cuh"}).err, contains("nothing instantiates"));
}

TEST_CASE_METHOD(Project, "a team can accept a finding by baseline, comment or configuration") {
  CHECK(smemlint({"--write-baseline", "known.json", "."}).status == 0);
  write("race.cu", "// A new first line.\n" + race);
  CHECK(smemlint({"--baseline", "known.json", "."}).status == 0);
  CHECK(smemlint({"."}).status == 1);

  write("accepted.cu", replaced(race, "- threadIdx.x];", "- threadIdx.x];  // NOLINT(shared-race)"));
  CHECK(smemlint({"accepted.cu"}).status == 0);

  write(".smemlint.yaml", "version: 1\nseverity: {shared-race: note}\n");
  CHECK(smemlint({"race.cu"}).status == 0);
}

TEST_CASE_METHOD(Project, "the editor's problem matcher takes each finding and no related note") {
  const Json tasks = Json::parse(readSource("editors/vscode/tasks.json"));
  const llvm::Regex pattern(tasks["tasks"][0]["problemMatcher"]["pattern"]["regexp"].text());
  const Strings lines = splitLines(smemlint({"race.cu"}).out);
  CHECK(std::ranges::count_if(lines, [&](const std::string& line) { return pattern.match(line); }) == 1);
}

TEST_CASE_METHOD(Project, "every rule is listed, and every option is documented") {
  const std::string list = smemlint({"--list-rules"}).out;
  for (const Rule* rule : rules::allRules()) CHECK_THAT(list, contains(std::string(rule->id)));

  const std::string manual = replaced(readSource("docs/smemlint.1"), "\\-", "-");
  const std::string usage = readSource("docs/usage.md");
  const std::string help = smemlint({"--help"}).out;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(help, words, " \n,=");
  llvm::erase_if(words, [](llvm::StringRef word) { return !word.starts_with("--"); });
  REQUIRE(words.size() > 10);
  for (const llvm::StringRef option : words) {
    CHECK_THAT(manual, contains(option.str()));
    CHECK_THAT(usage, contains(option.str()));
  }
}

}  // namespace
}  // namespace smemlint::test
