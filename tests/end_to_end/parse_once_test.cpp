#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/lower/translate.h"
#include "smemlint/support/files.h"

namespace smemlint::test {
namespace {

parse::ParseReport translate(const std::string& file, const Strings& instances = {}) {
  return lower::translate(
      {.file = file, .arch = "sm_90a", .cacheFolder = SMEMLINT_BUILD_DIR "/cache", .instances = instances},
      [](const auto&...) {});
}

/// The program must compile.
unsigned clangRunsFor(std::string_view program, const Strings& instances = {}) {
  const Workspace workspace;
  workspace.write("a.cu", program);
  const parse::ParseReport report = translate(workspace.path("a.cu"), instances);
  CHECK(report.failure.empty());
  for (const LocatedMessage& error : report.errors) FAIL_CHECK(error.message);
  return report.clangRuns;
}

TEST_CASE("Clang runs once for a file in nvcc's dialect") {
  const char* program = GENERATE(
      "__global__ void k() { __shared__ int s[1]; s[0] = 1; }\nvoid run() { k<<<1, 1>>>(); }",
      "#include <cuda/barrier>\n__global__ void k() { __shared__ cuda::barrier<cuda::thread_scope_block> b; "
      "}",
      "struct Cell { int v; __device__ Cell() : v(1) {} };\n__shared__ Cell outer;\n"
      "template <class T> __global__ void k() { __shared__ T s[2]; [] { s[0].v = outer.v; }(); }\n"
      "void run() { k<Cell> << <1, 1 >> >(); }",
      "struct S {};\ntemplate <class T> void operator<<(S, T) {}\nvoid run() { operator /**/ << <>(S(), 1); "
      "}",
      R"(__global__ void k(int* p) { asm volatile("add.s32 %0, %1, %2;" : "=r"(*p) : "r"(1) "r"(2)); })");
  CAPTURE(program);
  CHECK(clangRunsFor(program) == 1);
}

TEST_CASE("a pointer is narrowed only in a file that needs it, since that changes SFINAE") {
  CHECK(clangRunsFor("__global__ void k(int* p) { *p = (unsigned)p; }") == 2);
  CHECK(clangRunsFor(
            "template <class T> constexpr auto fits(T p, int) -> decltype((int)p, true) { return true; }\n"
            "template <class T> constexpr bool fits(T, long) { return false; }\n"
            "static_assert(!fits((int*)nullptr, 0));") == 1);
}

TEST_CASE("the configuration's instantiations are made in the same run") {
  CHECK(clangRunsFor("template <int N> __global__ void k() { __shared__ int s[N]; }", {"k<4>", "k<8>"}) == 1);
}

TEST_CASE("Clang runs twice where host code tests __CUDA_ARCH__") {
  CHECK(clangRunsFor(
            "__global__ void k() {}\nvoid run() {\n#ifndef __CUDA_ARCH__\nk<<<1, 1>>>();\n#endif\n}") == 2);
}

TEST_CASE("one more run mends all missing template keywords, and the host's parse knows of them") {
  const std::string program = R"(struct View {
  template <int N> __device__ int a() { return N; }
  template <class T> __device__ T b(T x) { return x; }
  template <int N> __device__ int c(int x) { return x; }
};
template <class V> __global__ void k(V v, int* out) {
  out[0] = v.a<0>();
  out[1] = v.b<int>(1);
  out[2] = v.c<2>(3);
}
)";
  CHECK(clangRunsFor(program + "void run() { k<<<1, 1>>>(View(), nullptr); }") == 2);
  CHECK(clangRunsFor(program + "void run() {\n#ifndef __CUDA_ARCH__\nk<<<1, 1>>>(View(), "
                               "nullptr);\n#else\nk<<<1, 2>>>(View(), nullptr);\n#endif\n}") == 3);
}

TEST_CASE("Clang runs at most three times for any test program") {
  for (const std::string& name : listSources("testdata", {".cu"})) {
    CAPTURE(name);
    CHECK(translate(absolutePath(name, SMEMLINT_SOURCE_DIR)).clangRuns <= 3);
  }
}

}  // namespace
}  // namespace smemlint::test
