#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

constexpr const char* kHeader = R"(namespace {} {{
struct Row {{ float cells_[64]; }};
struct Cursor {{ float* at_; __device__ Cursor(Row& row) : at_(row.cells_) {{}} }};
template <typename A, typename B> __device__ void put(Cursor to, int i, float v) {{ to.at_[i] = v; }}
__device__ inline float get(Cursor from, int i) {{ return from.at_[i]; }}{}
}}
)";

constexpr const char* kSource = R"(#include <rows.h>
using namespace {};
struct ANameThatGoesOnAndOnAndOn {{}};
struct Storage {{ Row left, right; }};
__global__ void flip(float* v) {{
  extern __shared__ char raw[];
  Storage& storage = *reinterpret_cast<Storage*>(raw);
  put<ANameThatGoesOnAndOnAndOn, ANameThatGoesOnAndOnAndOn>(storage.right, threadIdx.x, v[threadIdx.x]);
  v[threadIdx.x] = get(storage.right, 63 - threadIdx.x);
}}
void run(float* v) {{ flip<<<1, 64, 512>>>(v); }}
)";

struct Project : Workspace {
  Project(std::string folder, const std::string& space, const std::string& comment = "")
      : include(std::move(folder)) {
    write(include + "/rows.h", fmt::format(fmt::runtime(kHeader), space, comment));
    write("src/a.cu", fmt::format(fmt::runtime(kSource), space));
  }

  [[nodiscard]] Outcome check(Strings arguments = {}) const {
    arguments.insert(arguments.end(), {"src/a.cu", "-I", include});
    return smemlint(arguments);
  }

  [[nodiscard]] Json finding() const { return Json::parse(check({"--format=json"}).out)["findings"][0]; }

  std::string include;
};

TEST_CASE("a finding sits on the innermost line that is not a library's") {
  CHECK(Project("include", "rows").finding()["file"].text() == "include/rows.h");
  CHECK(Project("src/detail", "cutlass").finding()["file"].text() == "src/detail/rows.h");
  CHECK(Project("third_party/rows", "rows").finding()["line"].number() == 9);
  CHECK(Project("include", "cute").finding()["line"].number() == 9);
  const Project withSubmodule("rows", "rows");
  withSubmodule.write("rows/.git", "");
  CHECK(withSubmodule.finding()["file"].text() == "src/a.cu");
}

TEST_CASE("the text uses the user's names and folds the library away, and JSON keeps it") {
  const Project project("third_party", "rows");
  const std::string text = project.check().out;
  CHECK_THAT(text, contains("thread 0 reads storage.right[63], which thread 63 writes at line 8"));
  CHECK_THAT(text, !contains("rows.h"));
  const Json innermost = project.finding()["related"][1];
  CHECK(innermost["in_library"].flag());
  CHECK(innermost["message"].text() ==
        "here, in 'put<ANameThatGoesOnAndOnAndOn, ANameThatGoesOnAndOnAndOn>'");
  CHECK_THAT(Project("include", "rows").check().out, contains("in the call to 'put<...>'"));
}

TEST_CASE("a comment, a baseline and a fingerprint that name the library's line still match") {
  CHECK(Project("third_party", "rows", "  // NOLINT(shared-race)").check().status == 0);

  const Project project("third_party", "rows");
  project.write("known.json",
                R"({"version": 1, "accepted": [{"file": "third_party/rows.h", "rule": "shared-race",
      "code": "__device__ inline float get(Cursor from, int i) { return from.at_[i]; }"}]})");
  CHECK(project.check().status == 1);
  CHECK(project.check({"--baseline=known.json"}).status == 0);

  const auto fingerprint = [](const Project& some) {
    return Json::parse(some.check({"--format=sarif"})
                           .out)["runs"][0]["results"][0]["partialFingerprints"]["smemlint/v1"]
        .text();
  };
  const Project unmoved("rows", "rows");
  const Project moved("rows", "rows");
  moved.write("rows/.git", "");
  CHECK(fingerprint(moved) == fingerprint(unmoved));
}

TEST_CASE("a new baseline names the user's line") {
  const Project project("third_party", "rows");
  CHECK(project.check({"--write-baseline=known.json"}).status == 0);
  CHECK(Json::parse(project.read("known.json"))["accepted"][0]["file"].text() == "src/a.cu");
}

TEST_CASE("a race within one function of a library is one finding for all its callers") {
  const Workspace workspace;
  workspace.write("vendor/flip.h",
                  "__device__ inline float flip(float* s, float v) {\n  s[threadIdx.x] = v;\n  return s[63 - "
                  "threadIdx.x];\n}\n");
  workspace.write("a.cu", R"(#include "vendor/flip.h"
__global__ void one(float* v) { __shared__ float s[64]; v[threadIdx.x] = flip(s, v[threadIdx.x]); }
__global__ void two(float* v) { __shared__ float s[64]; v[threadIdx.x] = flip(s, -v[threadIdx.x]); }
void run(float* v) { one<<<1, 64>>>(v); two<<<1, 64>>>(v); })");
  const Outcome outcome = workspace.smemlint({"a.cu"});
  CHECK_THAT(outcome.out, contains("writes at flip.h:2 within this call"));
  CHECK_THAT(outcome.err, contains("2 flagged; 1 error"));
}

TEST_CASE("a comment on a library's oversized launch still matches") {
  const auto findings = [](const std::string& comment) {
    const Workspace workspace;
    workspace.write(
        "vendor/start.h",
        "template <void (*K)(float*)> void start(float* v) { K<<<1, 64, 65536>>>(v); }" + comment);
    workspace.write("a.cu", R"(#include "vendor/start.h"
__global__ void k(float* v) { extern __shared__ float s[]; s[threadIdx.x] = 1; __syncthreads();
  v[threadIdx.x] = s[63 - threadIdx.x]; }
void run(float* v) { start<k>(v); })");
    return Json::parse(workspace.smemlint({"--format=json", "a.cu"}).out)["findings"].items();
  };
  const std::vector<Json> shown = findings("");
  REQUIRE(shown.size() == 1);
  CHECK(shown[0]["file"].text() == "a.cu");
  CHECK(findings("  // NOLINT").empty());
}

}  // namespace
}  // namespace smemlint::test
