#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

/// A note at line 4, a warning at line 10 and an error at line 15.
constexpr const char* kOneOfEach = R"(__global__ void early(float* v) {
  __shared__ float s[64];
  if (threadIdx.x > 40) return;
  __syncthreads();
  s[threadIdx.x] = 0;
}
__global__ void lockstep(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[threadIdx.x ^ 1];
}
template <int kSize> __global__ void reverse(float* v) {
  __shared__ float s[kSize];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[kSize - 1 - threadIdx.x];
}
void run(float* v) {
  early<<<1, 64>>>(v);
  lockstep<<<1, 64>>>(v);
  reverse<64><<<1, 64>>>(v);
  reverse<128><<<1, 128>>>(v);
}
)";

/// Line 5 needs data that no scenario has.
constexpr const char* kUnreached = R"(__global__ void rare(int* v) {
  __shared__ int s[64];
  s[threadIdx.x] = 0;
  if (sqrtf(v[threadIdx.x]) == 1234.5f)
    s[v[threadIdx.x] & 63] = 1;
}
void run(int* v) { rare<<<1, 64>>>(v); }
)";

struct Project : Workspace {
  Project() {
    write("a.cu", kOneOfEach);
    write("b.cu", kUnreached);
  }
};

TEST_CASE_METHOD(Project, "errors come first, a note takes one line, and the run ends with what to do") {
  write("c.cu",
        "#include <absent.h>\n__global__ void k() { __shared__ Cell s; }\n__global__ void l() { __shared__ "
        "Cell s; }\n");
  const Outcome run = smemlint({"."});
  CHECK(run.out.starts_with("a.cu:15:20: error: "));
  CHECK(run.out.find("[warp-race]") < run.out.find("[barrier-after-exit]"));
  CHECK(run.out.ends_with("[barrier-after-exit]\n"));
  CHECK_THAT(run.err, contains("6 kernels in 3 files: 2 flagged"));
  CHECK_THAT(run.err,
             contains("\n  fix first: a.cu:15 [shared-race]\n  not examined: 2 kernels, as at c.cu:2: "));
  CHECK(run.err.ends_with(
      "  not reached: 1 line in 1 kernel with a shared access or a barrier; --kernels lists them\n"));
}

TEST_CASE_METHOD(Project, "statistics and a list of kernels can stand in for the findings") {
  CHECK(smemlint({"--statistics", "."}).out ==
        "    1  error    shared-race\n    1  warning  warp-race\n    1  note     barrier-after-exit\n");
  const Outcome run = smemlint({"--kernels", "."});
  CHECK(llvm::StringRef(run.out).count('\n') == 4);
  CHECK_THAT(run.out, contains("a.cu:12: flagged: reverse (2 instantiations): no proof at line 15"));
  CHECK(run.out.ends_with("; not reached: 5\n"));
  CHECK(run.status == 1);
}

TEST_CASE_METHOD(Project, "JSON and HTML have the lines that no run reached and no proof covers") {
  const Json report = Json::parse(smemlint({"--format=json", "."}).out);
  CHECK(kernelNamed(report, "rare")["unreached"][0]["line"].number() == 5);
  CHECK(kernelNamed(report, "lockstep")["unreached"].items().empty());
  const std::string page = smemlint({"--format=html", "."}).out;
  CHECK_THAT(
      page,
      contains(
          R"(<h2>Fix first</h2><p><span class="tag error">shared-race</span> <a href="#finding0"><code>a.cu:15)"));
  CHECK_THAT(page, contains("1 line not reached"));

  write("b.cu", llvm::StringRef(kUnreached).split("s[v[threadIdx.x] & 63]").first.str() +
                    "s[threadIdx.x] = 1;\n}\nvoid run(int* v) { rare<<<1, 64>>>(v); }\n");
  const Json proved = kernelNamed(Json::parse(smemlint({"--format=json", "b.cu"}).out), "rare");
  CHECK(proved["verdict"].text() == "proved");
  CHECK(proved["unreached"].items().empty());
}

TEST_CASE_METHOD(Project, "a run can let warnings pass, and its option overrides the configuration") {
  CHECK(smemlint({"--fail-on=error", "."}).status == 1);
  CHECK(smemlint({"--fail-on=error", "--disable=shared-race", "."}).status == 0);
  CHECK(smemlint({"--disable=shared-race", "."}).status == 1);
  write(".smemlint.yaml", "version: 1\nfail-on: error\n");
  CHECK(smemlint({"--disable=shared-race", "."}).status == 0);
  CHECK(smemlint({"--fail-on=warning", "--disable=shared-race", "."}).status == 1);
  CHECK_THAT(smemlint({"--fail-on=note", "."}).err, contains("not on 'note'"));
}

TEST_CASE_METHOD(Project, "a baseline takes notes only if asked, and keeps what the user has added") {
  const auto entries = [&] { return Json::parse(read("accepted.json"))["accepted"].items(); };
  REQUIRE(smemlint({"--write-baseline=accepted.json", "a.cu"}).status == 0);
  CHECK(entries().size() == 2);
  REQUIRE(smemlint({"--write-baseline=accepted.json", "--baseline-notes", "a.cu"}).status == 0);
  CHECK(entries().size() == 3);

  std::string text = read("accepted.json");
  text.insert(text.find(R"("rule": "warp-race")"), R"("reason": {"ticket": 7}, )");
  text.insert(text.find(R"("version")"), R"("owner": "kernels", )");
  write("accepted.json", text);
  write("a.cu", std::string("\n\n") + kOneOfEach);
  REQUIRE(smemlint({"--write-baseline=accepted.json", "a.cu"}).status == 0);
  CHECK(Json::parse(read("accepted.json"))["owner"].text() == "kernels");
  REQUIRE(entries().size() == 3);
  for (const Json& entry : entries()) CHECK(entry.has("reason") == (entry["rule"].text() == "warp-race"));
  CHECK(entries().back()["reason"]["ticket"].number() == 7);
}

TEST_CASE_METHOD(Workspace, "two entries for one statement keep their own fields") {
  write("a.cu", R"(__global__ void k(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = 1;
  v[threadIdx.x] = s[63 - threadIdx.x];
  __syncthreads();
  s[threadIdx.x] = 1;
  v[threadIdx.x] = s[63-threadIdx.x];
}
void run(float* v) { k<<<1, 64>>>(v); }
)");
  REQUIRE(smemlint({"--write-baseline=accepted.json", "a.cu"}).status == 0);
  std::string text = read("accepted.json");
  write("accepted.json", text.insert(text.rfind(R"("rule")"), R"("reason": "tight", )"));
  REQUIRE(smemlint({"--write-baseline=accepted.json", "a.cu"}).status == 0);
  const Json entries = Json::parse(read("accepted.json"))["accepted"];
  REQUIRE(entries.items().size() == 2);
  CHECK(entries[1].has("reason"));
  CHECK_FALSE(entries[0].has("reason"));
}

TEST_CASE("an assumed value is named as the user could assert it") {
  const auto [host, name] = GENERATE(
      std::pair("void run(float* v, const Shape& s) { LAUNCH(s.size(1 + 1)); }", "s.size(2)"),
      std::pair("void run(float* v, const Shape* s) { LAUNCH(s->extents[1]); }", "s->extents[1]"),
      std::pair("void run(float* v, Shape s) { LAUNCH(s.extents[2]); }", "s.extents[2]"),
      std::pair("void run(float* v, char** argv) { const int count = atoi(argv[1]); LAUNCH(count); }",
                "count"));
  const Json report = reportOnSource(fmt::format(R"(struct Shape {{ int size(int) const; int extents[3]; }};
#define LAUNCH(n) do {{ if ((n) <= 256) stage<<<1, 64>>>(v, (n)); }} while (0)
__global__ void stage(float* v, int n) {{
  __shared__ float s[128];
  for (int i = threadIdx.x; i < n; i += 64) s[i] = v[i];
}}
{}
)",
                                                 host));
  CHECK_THAT(report["findings"][0]["message"].text(), contains(fmt::format(", assuming {} = 256", name)));
}

}  // namespace
}  // namespace smemlint::test
