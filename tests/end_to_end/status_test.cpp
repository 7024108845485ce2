#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

constexpr const char* kCorrect =
    "__global__ void good(float* v) { __shared__ float s[64]; s[threadIdx.x] = v[threadIdx.x]; "
    "__syncthreads();"
    " v[threadIdx.x] = s[63 - threadIdx.x]; }\n";

int statusOf(const std::string& source, const Strings& arguments = {"a.cu"}) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  return workspace.smemlint(arguments).status;
}

TEST_CASE("namesakes keep their own verdicts") {
  const std::string racy =
      "__global__ void good(float* v) { __shared__ float s[64]; s[threadIdx.x] = 1; v[threadIdx.x] = s[63 - "
      "threadIdx.x]; }\n";
  const Json report =
      reportOnSource("namespace a {\n" + racy + "}\nnamespace b {\n" + kCorrect + "}\n", {"--block-dim=64"});
  CHECK(report["kernels"][0]["verdict"].text() == "flagged");
  CHECK(report["kernels"][1]["verdict"].text() == "proved");
}

TEST_CASE("a kernel that a compile error has removed is skipped") {
  SECTION("by its declaration") {
    const std::string head =
        GENERATE("__global__ void BOUNDS(64) lost(float* v)", "EXPORT __global__ void lost(float* v)",
                 "__global__ void lost(Unknown v)", "template <Unknown N> __global__ void lost(float* v)");
    INFO(head);
    const Json report = reportOnSource(kCorrect + head + " { __shared__ float s[4]; s[0] = 1; }\n");
    const Json lost = report["kernels"][1];
    CHECK_THAT(lost["name"].text(), contains("lost"));
    CHECK(lost["verdict"].text() == "skipped");
  }
  SECTION("by its instantiation") {
    const Workspace workspace;
    workspace.write(
        "lost.cuh",
        "template <class T> __global__ void lost(T* v) { __shared__ T s[4]; s[threadIdx.x] = v[0]; }\n"
        "template <class T> void launch(T* v) { lost<<<1, 4>>>(v); }\n");
    workspace.write("a.cu", std::string("#include \"lost.cuh\"\n") + kCorrect +
                                "void run(void* v) { launch((unknown::Type*)v); }\n");
    const Outcome outcome = workspace.smemlint({"--strict", "a.cu"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, contains("skipped: 'lost<float>'"));
    CHECK(workspace.smemlint({"a.cu"}).status == 2);
  }
}

TEST_CASE(
    "a template that nothing instantiates is named and passes, unless an error may have removed its use") {
  const std::string unused =
      "template <class T> __global__ void k(T v) { __shared__ int s[T::kSize]; s[threadIdx.x] = v.get(); }\n";
  const Workspace workspace;
  workspace.write("a.cu", unused);
  const Outcome outcome = workspace.smemlint({"a.cu"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("nothing instantiates this template"));
  CHECK(statusOf(kCorrect + unused) == 0);
  CHECK(statusOf(kCorrect + unused, {"--strict", "a.cu"}) == 1);
  CHECK(statusOf(kCorrect + unused + "void run() { k<<<1, 64>>>(unknown::Tile()); }") == 2);
  CHECK(statusOf(kCorrect + unused + "template __global__ void k(unknown::Tile);") == 2);
}

TEST_CASE("a strict run fails on a compile error only if it could bear on a kernel or its launch") {
  const auto [host, bears] = GENERATE(
      std::pair("void run(float* v) { good<<<1, unknown::threads()>>>(v); }", true),
      std::pair("int threads() { return UNKNOWN; } void run(float* v) { good<<<1, threads()>>>(v); }", true),
      std::pair("void run(float* v) { good<<<1, 64>>>(v); } void other() { unknown::call(run); }", true),
      std::pair("constexpr int kThreads = UNKNOWN; void run(float* v) { good<<<1, kThreads>>>(v); }", true),
      std::pair("void log() { unknown::print(); } void run(float* v) { log(); good<<<1, 64>>>(v); }", false),
      std::pair("void run(float* v) { good<<<1, 64>>>(v); } int other() { return UNKNOWN; }", false));
  INFO(host);
  const std::string source = kCorrect + std::string(host) + "\n";
  CHECK(statusOf(source, {"--block-dim=64", "a.cu"}) == 0);
  CHECK(statusOf(source, {"--block-dim=64", "--strict", "a.cu"}) == (bears ? 1 : 0));
}

TEST_CASE("a library's unused device function is no kernel") {
  const Workspace workspace;
  workspace.write("library.cuh",
                  "__device__ void meet() { __syncthreads(); }\n"
                  "__device__ void hide() { __shared__ int s; unknown::use(s); }\n");
  workspace.write("skipped.cu",
                  "#include \"library.cuh\"\n__device__ void f(int*);\n__global__ void k() { __shared__ int "
                  "s; f(&s); }\n");
  const Outcome skipped = workspace.smemlint({"--format=json", "skipped.cu"});
  CHECK(skipped.status == 2);
  CHECK(kernelNamed(Json::parse(skipped.out), "meet")["kind"].text() == "function");
  CHECK(kernelNamed(Json::parse(skipped.out), "k")["kind"].text() == "kernel");
  CHECK_THAT(skipped.err,
             contains("1 kernel in 1 file: 1 skipped; 2 uncalled device functions: 1 proved, 1 skipped"));

  workspace.write("fine.cu", std::string("#include \"library.cuh\"\n") + kCorrect);
  CHECK(workspace.smemlint({"--strict", "fine.cu"}).status == 0);
}

TEST_CASE("an inline function of a header that the file does not use is listed only with a finding") {
  const Workspace workspace;
  workspace.write("library.cuh",
                  "inline __device__ void meet() { __syncthreads(); }\n"
                  "inline __device__ void part() { if (threadIdx.x < 7) __syncthreads(); }\n");
  workspace.write("a.cu", std::string("#include \"library.cuh\"\n") + kCorrect);
  const Outcome outcome = workspace.smemlint({"--format=json", "a.cu"});
  CHECK(kernelNamed(Json::parse(outcome.out), "part")["verdict"].text() == "flagged");
  CHECK_THAT(outcome.err, contains("1 uncalled device function: 1 flagged"));
}

TEST_CASE("kernels with nothing to prove are counted apart") {
  const Workspace workspace;
  workspace.write("a.cu", kCorrect + std::string("__global__ void plain(int* v) { v[threadIdx.x] = 0; }\n"));
  CHECK_THAT(workspace.smemlint({"a.cu"}).err,
             contains("2 kernels in 1 file: 1 proved, 1 with no shared memory or barrier"));
}

TEST_CASE("a kernel whose error is accepted or turned off is not proved") {
  const Workspace workspace;
  const std::string misaligned =
      "__global__ void k(int2* v) { __shared__ int s[192]; v[threadIdx.x] = *(int2*)(s + 1) = {}; }";
  const std::string outside = "__global__ void k(int* v) { __shared__ int s[32]; s[threadIdx.x] = 0; }";
  const std::string launch = "\nvoid run() { k<<<1, 64>>>(nullptr); }\n";
  const auto verdict = [&](const std::string& source, Strings arguments) {
    workspace.write("a.cu", source + launch);
    arguments.insert(arguments.end(), {"--format=json", "a.cu"});
    const Outcome outcome = workspace.smemlint(arguments);
    CHECK(outcome.status == 0);
    return Json::parse(outcome.out)["kernels"][0]["verdict"].text();
  };
  CHECK(verdict(outside, {"--disable=shared-out-of-bounds"}) == "checked");
  for (const std::string& faulty : {outside, misaligned}) {
    CHECK(verdict(faulty + " // NOLINT(shared-out-of-bounds, misaligned-shared)", {}) == "checked");
    CHECK(verdict(faulty, {"--write-baseline=known.json"}) == "checked");
    CHECK(verdict(faulty, {"--baseline=known.json"}) == "checked");
  }
}

TEST_CASE("a file with no device code passes with a notice, even if it does not compile") {
  const Workspace workspace;
  workspace.write("host.cuh", "inline double draw(std::mt19937& rng) { return rng() / 4294967296.0; }\n");
  const Outcome outcome = workspace.smemlint({"--strict", "host.cuh"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("no device code"));
  CHECK(statusOf("KERNEL void k(unknown::Type v) { v[threadIdx.x] = 0; }\n") == 2);
}

}  // namespace
}  // namespace smemlint::test
