#include <llvm/Support/FileSystem.h>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

constexpr const char* kBody = R"( {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[63 - threadIdx.x];
}
)";

TEST_CASE("a reproducer launches the witness, and has the same finding when it is checked itself") {
  const Workspace workspace;
  workspace.write("src/a.cu", R"(namespace ns {
struct Params { double scale; int shift; };
__constant__ int limit;
template <typename T> __global__ void k(int* v) {}
template <typename T> __global__ void k(T* v, const int* flags, Params p) {
  __shared__ T s[SIZE + 8];
  s[threadIdx.x] = v[threadIdx.x];
  if (flags[0] >= 0 && limit > 0) v[threadIdx.x] = s[threadIdx.x + p.shift];
}
}
extern int verbose;
void log(int);
int main() { float* v; int* flags; log(verbose); cudaMalloc(&v, 256); cudaMalloc(&flags, 4);
  ns::k<float><<<1, SIZE>>>(v, flags, {0.25, 5}); })");
  const Outcome outcome =
      workspace.smemlint({"--reproduce=out", "src/a.cu", "-DSIZE=64", "-DNOTE=it's, $(here)"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("wrote 1 reproducer to out"));
  const std::string program = workspace.read("out/a-8-shared-race.cu");
  for (const char* part :
       {R"(-DSIZE=64 '-DNOTE=it'\''s\, $(here)')",
        "compute-sanitizer --tool racecheck ./out/a-8-shared-race\n", "#include \"../src/a.cu\"",
        "static_cast<void (*)(float *, const int *, ns::Params)>(::ns::k<float>)", "dim3(64, 1, 1), 0);",
        "launch.set<double>(2, 0, 0.25);", "launch.set<int32_t>(2, 8, 5);",
        "smemlint::put<int32_t>(buffer1 + 0, {", "smemlint::symbol(::ns::limit)", ".weak _Z3logi;",
        ".weak verbose;"})
    CHECK_THAT(program, contains(part));

  const Json again =
      Json::parse(workspace.smemlint({"--format=json", "out/a-8-shared-race.cu", "-DSIZE=64"}).out);
  CHECK(again["compile_errors"].items().empty());
  CHECK(again["findings"][0]["file"].text() == "src/a.cu");
}

TEST_CASE("a reproducer says so if its kind of bug leaves no trace") {
  const Workspace workspace;
  workspace.write("a.cu", readSource("testdata/doubts/runs-off-the-end.cu"));
  CHECK(workspace.smemlint({"--reproduce=.", "a.cu"}).status == 1);
  CHECK_THAT(workspace.read("a-5-divergent-barrier.cu"), contains("leaves no trace in compute-sanitizer"));
}

TEST_CASE("where the arguments cannot be built, there is a reason and no file") {
  const auto [head, rest, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"__global__ void k(float* v, cudaTextureObject_t image)", "", "'image' needs a texture"},
      {"struct P { int a : 3; };\n__global__ void k(float* v, P p)", "", "bit-fields"},
      {"__device__ void k(float* v)", "", "a device function that no kernel"},
      {"template <typename F> __global__ void k(float* v, F)",
       "void run(float* v) { struct Local {}; k<<<1, 64>>>(v, Local{}); }", "a local or private class"},
  }));
  const Workspace workspace;
  workspace.write("a.cu", head + kBody + rest);
  const Outcome outcome = workspace.smemlint({"--reproduce=out", "--block-dim=64", "a.cu"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("no reproducer: ") && contains(reason));
  CHECK_FALSE(llvm::sys::fs::exists(workspace.path("out")));
}

TEST_CASE("a reproducer replaces an earlier one, and no other file") {
  const Workspace workspace;
  workspace.write("a.cu", std::string("__global__ void k(float* v)") + kBody);
  const Strings arguments{"--reproduce=out", "--block-dim=64", "a.cu"};
  CHECK(workspace.smemlint(arguments).status == 1);
  CHECK(workspace.smemlint(arguments).status == 1);
  workspace.write("out/a-4-shared-race.cu", "mine");
  CHECK(workspace.smemlint(arguments).status == 2);
  CHECK(workspace.read("out/a-4-shared-race.cu") == "mine");
}

TEST_CASE("a reproducer can fill a buffer of bools") {
  const Workspace workspace;
  workspace.write("a.cu",
                  "__global__ void k(const bool* on, int* v) { __shared__ int s; if (!on[0]) s = "
                  "threadIdx.x; v[0] = s; }");
  CHECK(workspace.smemlint({"--reproduce=out", "a.cu"}).status == 1);
  CHECK_THAT(workspace.read("out/a-1-shared-race.cu"), contains("<bool>") && !contains("std::vector<T>"));
}

TEST_CASE("a macro of the source does not rename the helpers of a reproducer") {
  const Workspace workspace;
  workspace.write("a.cu",
                  std::string("#define run(x) x +\n#define launch 1\n__global__ void k(float* v)") + kBody);
  CHECK(workspace.smemlint({"--reproduce=out", "a.cu"}).status == 1);
  CHECK(Json::parse(workspace.smemlint({"--format=json", "out/a-6-shared-race.cu"}).out)["compile_errors"]
            .items()
            .empty());
}

}  // namespace
}  // namespace smemlint::test
