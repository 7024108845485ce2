#include <filesystem>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/repository.h"
#include "smemlint/triage/code_text.h"

namespace smemlint::test {
namespace {

/// `first` and `last` go before and after the racing pair.
std::string kernel(const std::string& name, const std::string& first = "", const std::string& last = "") {
  return fmt::format(R"(__global__ void {0}(float* v) {{
  __shared__ float s[64], t[64];
  {1}
  s[threadIdx.x] = v[0];
  if (v) v[threadIdx.x] = s[63 - threadIdx.x];{2}
}}
void run_{0}(float* v) {{ {0}<<<1, 64>>>(v); }}
)",
                     name, first, last);
}

class Suppressing : public Repository {
 public:
  [[nodiscard]] Strings notices(Strings arguments) const {
    arguments.insert(arguments.begin(), "--format=json");
    Strings messages;
    for (const Json& notice : Json::parse(smemlint(arguments).out)["notices"].items())
      messages.push_back(notice["file"].text() + ": " + notice["message"].text());
    return messages;
  }

  /// The comment is pieced together, since clang-tidy would obey it here.
  static std::string comment(const std::string& rules) { return "  // NO" + ("LINT" + rules); }
};

TEST_CASE_METHOD(Suppressing, "a baseline entry hides its own bug in any layout, and no other") {
  write(".smemlint.yaml", "version: 1\nbaseline: known.json");
  write("a.cu", kernel("k"));
  CHECK(smemlint({"a.cu"}).status == 2);
  CHECK(smemlint({"--write-baseline=known.json", "a.cu"}).status == 0);
  CHECK(findings({"--no-baseline", "a.cu"}).size() == 1);

  write("a.cu",
        "__global__ void k(float *v)\n{\n__shared__ float s[64];\ns[ threadIdx.x ]=v[0];\nif (v)\n{\n"
        "v[threadIdx.x] = // mirror\n s[63-\nthreadIdx.x];\n}\n}\nvoid run(float* v) { k<<<1, 64>>>(v); }");
  CHECK(findings({"a.cu"}).empty());
  CHECK(notices({"a.cu"}).empty());

  write("a.cu", kernel("copy") + kernel("k"));
  CHECK(findings({"a.cu"}) == Strings{"a.cu:5 shared-race"});
  write("a.cu", kernel("k", "", "\n__syncthreads(); t[threadIdx.x] = 1;\nv[64] = t[0];"));
  CHECK(findings({"a.cu"}) == Strings{"a.cu:7 shared-race"});
  // The same barrier would cure these, so they add only to the related places.
  write("a.cu", kernel("k", "t[threadIdx.x] = 1;", " v[64] = t[0];"));
  CHECK(findings({"a.cu"}).size() == 1);
  write("a.cu", kernel("k", "", "\nv[64] = s[63 - threadIdx.x];"));
  CHECK(findings({"a.cu"}).size() == 1);
  std::string otherWriter = kernel("k");
  write("a.cu", otherWriter.replace(otherWriter.find("s[threadIdx.x]"), 14, "s[threadIdx.x ^ 1]"));
  CHECK(findings({"a.cu"}) == Strings{"a.cu:5 shared-race"});
}

TEST_CASE("a statement is the same however it is laid out") {
  const Strings tokens{"for", "(", "int", "i", "=", "0", ";", "i", "<", "n", ";", "++", "i", ")", "if", "(",
                       "f",   "(", "i",   ")", ")", "a", "=", "g", "(", "@", ")", ";",  "b", "=", "1",  ";"};
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    std::string text = "#pragma unroll\n";
    for (const std::string& token : tokens)
      text += token + ' ' + random.sequence({" ", "\t", "\n", "\r\n", "/* ; */", "// {\n"}, 3);
    const std::vector<std::string> before = splitLines(text.substr(0, text.find('@') + 1));
    SourceTexts sources({{"/a.cu", text}});
    CAPTURE(text);
    REQUIRE(triage::StatementText(sources).statementAt({"/a.cu", static_cast<std::uint32_t>(before.size()),
                                                        static_cast<std::uint32_t>(before.back().size())}) ==
            "a=g(@)");
  }
}

TEST_CASE_METHOD(Suppressing, "an entry is stale only if the run could have found its bug") {
  write("a.cu", kernel("a"));
  write("b.cu", kernel("b"));
  CHECK(smemlint({"--write-baseline=known.json", "."}).status == 0);
  write("b.cu", "__global__ void b() {}");
  CHECK(notices({"--baseline=known.json", "a.cu"}).empty());
  CHECK(notices({"--baseline=known.json", "--disable=shared-race", "."}).empty());
  const Outcome stale = smemlint({"--baseline=known.json", "--strict", "."});
  CHECK(stale.status == 0);
  CHECK_THAT(stale.err,
             contains("known.json: notice: the shared-race of") && contains("in b.cu is no longer found"));
  write("b.cu", kernel("b", "undeclared(s);"));
  CHECK(notices({"--baseline=known.json", "."}).empty());
  std::filesystem::remove(path("b.cu"));
  CHECK(notices({"--baseline=known.json", "a.cu"}).size() == 1);
}

TEST_CASE_METHOD(Suppressing, "writing a baseline for a header keeps the entries of its includers") {
  write("h.h", "");
  write("a.cu", "#include \"h.h\"\n" + kernel("a"));
  CHECK(smemlint({"--write-baseline=known.json", "."}).status == 0);
  CHECK(smemlint({"--write-baseline=known.json", "h.h"}).status == 0);
  CHECK(notices({"--baseline=known.json", "h.h"}).empty());
  CHECK(findings({"--baseline=known.json", "a.cu"}).empty());
}

TEST_CASE_METHOD(Suppressing,
                 "writing a baseline for one includer keeps the entries that another brings out") {
  write("k.cuh",
        "template <int N> __global__ void k(int* v) { __shared__ int s[N]; v[threadIdx.x] = s[threadIdx.x] = "
        "1; }");
  write("a.cu", "#include \"k.cuh\"\nvoid run(int* v) { k<32><<<1, 64>>>(v); }");
  write("b.cu", "#include \"k.cuh\"\nvoid run(int* v) { k<64><<<1, 64>>>(v); }");
  CHECK(smemlint({"--write-baseline=known.json", "."}).status == 0);
  CHECK(smemlint({"--write-baseline=known.json", "b.cu"}).status == 0);
  CHECK(smemlint({"--baseline=known.json", "."}).err.ends_with("1 in the baseline\n"));
}

TEST_CASE_METHOD(Suppressing,
                 "a comment that is unused or misspelt gets a notice, unless it is for another linter") {
  write("a.cu", kernel("a", comment("(shared-race)"), comment("(shared_race)")));
  CHECK(notices({"a.cu"}) ==
        Strings{"a.cu: this comment hides no finding; remove it, unless another build needs it",
                "a.cu: there is no rule 'shared_race'; did you mean 'shared-race'?"});
  for (const char* rules : {"", "(*)", "(bugprone-branch-clone)", "(bank-conflict)"}) {
    write("a.cu", kernel("a", comment(rules), comment("(warp-race, shared-race)")));
    CHECK(notices({"a.cu"}).empty());
  }
}

TEST_CASE_METHOD(Suppressing,
                 "a kernel is suppressed by its name, and a name that the project lacks gets a notice") {
  write("a.cu", kernel("legacy") + kernel("fresh"));
  write("b.cu", kernel("legacy2"));
  write(".smemlint.yaml",
        "version: 1\nkernels:\n  legacy: {disable: all}\n  legacy2: {}\n  frehs: {disable: [shared-race]}");
  CHECK(findings({"a.cu"}) == Strings{"a.cu:12 shared-race"});
  CHECK(notices({"a.cu"}) == Strings{".smemlint.yaml: there is no kernel 'frehs'; did you mean 'fresh'?"});
}

TEST_CASE_METHOD(Suppressing, "a hidden divergent barrier hides no race behind it, and says what it may") {
  const std::string barrier = GENERATE("if (threadIdx.x < 32) __syncthreads();",
                                       "for (int i = 0; i < threadIdx.x / 32; ++i) __syncthreads();");
  write("a.cu", kernel("k", barrier + comment("(divergent-barrier)") + "\n__syncthreads();"));
  CHECK(findings({"--disable=all", "--enable=shared-race", "a.cu"}) == Strings{"a.cu:6 shared-race"});

  std::string cured = kernel("k", barrier + "\n__syncthreads();");
  write("a.cu", cured.insert(cured.find("if (v)"), "__syncthreads();"));
  const Outcome outcome = smemlint({"--disable=divergent-barrier", "a.cu"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("what follows is not examined in full"));
}

TEST_CASE_METHOD(Suppressing, "the configuration says how strict to be, and for which architecture") {
  write("a.cu",
        "#if __CUDA_ARCH__ == 750\n__global__ void k() { __shared__ int s[n]; s[0] = 1; "
        "}\n#endif\n__global__ void fine() {}");
  write(".smemlint.yaml", "version: 1\nstrict: true\narch: sm_75\nflags: -arch=sm_80");
  const Outcome outcome = smemlint({"--quiet", "a.cu"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("skipped") && !contains("2 kernels"));
  CHECK(smemlint({"--arch=sm_80", "a.cu"}).status == 0);
  CHECK(smemlint({"--no-strict", "--quiet", "a.cu"}).err.empty());
}

TEST_CASE("the configurations, baselines and comments of each release give the result that they gave then") {
  using Row = std::tuple<std::string_view, std::size_t, std::string>;
  const auto [folder, results, totals] =
      GENERATE(Row("testdata/cli/released", 2, "3 suppressed, 4 in the baseline"),
               Row("testdata/cli/second_release", 1, "1 suppressed, 6 in the baseline"));
  const Workspace workspace;
  for (const std::string& file : listSources(folder, {".cu", ".cuh", ".json", ".yaml"}))
    workspace.write(file.substr(folder.size() + 1), readSource(file));
  const auto places = [](const std::string& sarif) {
    Strings all;
    for (const Json& result : Json::parse(sarif)["runs"][0]["results"].items()) {
      all.push_back(fmt::format("{} {} {}", result["ruleId"].text(), result["level"].text(),
                                result["partialFingerprints"]["smemlint/v1"].text()));
    }
    return all;
  };
  const Outcome outcome = workspace.smemlint({"--baseline=baseline.json", "--format=sarif", "."});
  CHECK(places(outcome.out) == places(workspace.read("report.json")));
  CHECK(places(outcome.out).size() == results);
  CHECK_THAT(outcome.err, contains(totals) && !contains("notice"));
}

}  // namespace
}  // namespace smemlint::test
