#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/workspace.h"
#include "smemlint/lower/translate.h"

namespace smemlint::test {
namespace {

Json kernelOf(const std::string& source, Strings arguments = {}) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  arguments.insert(arguments.end(), {"--format=json", "a.cu"});
  return Json::parse(workspace.smemlint(arguments).out)["kernels"][0];
}

/// A kernel above `depth` levels of functions, each of which calls the next `calls` times.
std::string callTree(unsigned depth, unsigned calls) {
  std::string source = "__device__ void f0(int* s) { s[threadIdx.x] += 1; }\n";
  for (unsigned level = 1; level <= depth; ++level) {
    source += fmt::format("__device__ void f{}(int* s) {{", level);
    for (unsigned call = 0; call < calls; ++call) source += fmt::format(" f{}(s);", level - 1);
    source += " }\n";
  }
  return source +
         fmt::format("__global__ void k() {{ __shared__ int s[1024]; s[threadIdx.x] = 0; f{}(s); }}", depth);
}

TEST_CASE("a kernel past a limit is refused, and the option that the refusal names lifts it") {
  CHECK_THAT(kernelOf(callTree(250, 1))["reason"].text(), contains("--max-call-depth"));
  CHECK(kernelOf(callTree(250, 1), {"--max-call-depth=300"})["verdict"].text() == "proved");
  CHECK_THAT(kernelOf(callTree(8, 2), {"--max-ir-size=100"})["reason"].text(), contains("--max-ir-size"));
  CHECK(kernelOf(callTree(8, 2))["verdict"].text() == "proved");
}

TEST_CASE("a compile error outlives the errors that guessed template arguments cause") {
  const Workspace workspace;
  workspace.write("k.cuh", "template <int N> __global__ void lost() { __shared__ int s[N]; s[0] = 0; }");
  workspace.write("a.cu", R"(#include "k.cuh"
__global__ void whole() {}
void run() { lost<kMissing><<<1, 1>>>(); }
template <class T> __global__ void unguessable(T v) { v.a(); v.b(); v.c(); v.d(); }
)");
  // With these, glibc overwrites all that is freed.
  const Outcome outcome =
      workspace.smemlint({"a.cu"}, {"MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"});
  CHECK_THAT(outcome.err,
             contains("may have removed its instantiation: use of undeclared identifier 'kMissing'"));
}

TEST_CASE("an exception gets out of a parse, and out of the host's parse within it") {
  const Workspace workspace;
  workspace.write("a.cu",
                  "__global__ void k() {}\nvoid run() {\n#ifndef __CUDA_ARCH__\nk<<<1, 1>>>();\n#endif\n}");
  const auto fail = [](const auto&...) { throw std::logic_error("broken"); };
  CHECK_THROWS_WITH(lower::translate({.file = workspace.path("a.cu")}, fail), "broken");
}

TEST_CASE("an exponential call tree is refused") {
  const Json kernel = kernelOf(callTree(60, 2));
  CHECK(kernel["verdict"].text() == "skipped");
  CHECK_THAT(kernel["reason"].text(), contains("--max-ir-size"));
}

TEST_CASE("code that need not end gets a verdict and a reason") {
  const std::string body =
      GENERATE("for (;;) { s[t] = t; __syncthreads(); }", "while (true) {}",
               "s[t] = 0; while (((volatile int*)s)[t] == 0) {}",
               "again: s[t] = g[t]; __syncthreads(); goto again;", "s[t] = 1; deeper(s, g[0]);");
  INFO(body);
  const Json kernel = kernelOf(
      "__device__ void deeper(int* s, int n) { __syncthreads(); deeper(s, n + 1); }\n"
      "__global__ void k(int* g) { __shared__ int s[1024]; int t = threadIdx.x; " +
      body + " }");
  CHECK(kernel["verdict"].text() != "flagged");
  CHECK_FALSE(kernel["reason"].text().empty());
}

TEST_CASE("a race is found among many accesses to one element") {
  const Workspace workspace;
  std::string updates;
  for (int i = 0; i < 100; ++i) updates += "s[t] += 1;\n";
  workspace.write(
      "a.cu",
      "__global__ void k(int* g) { __shared__ int s[64]; int t = threadIdx.x; s[t] = 0; __syncthreads();\n" +
          updates + "g[t] = s[63 - t]; }\nvoid run(int* g) { k<<<1, 64>>>(g); }");
  CHECK_THAT(workspace.smemlint({"a.cu"}).out, contains("[shared-race]"));
}

TEST_CASE("damaged copies of the test programs crash nothing") {
  constexpr unsigned kCopies = 40;
  const Strings programs = listSources("testdata/cases", {".cu"});
  const Workspace workspace;
  Random random;
  for (unsigned copy = 0; copy < kCopies; ++copy) {
    const std::string source = readSource(programs[random.below(programs.size())]);
    const char* separator = copy % 2 == 0 ? "\n" : " ";
    llvm::SmallVector<llvm::StringRef> pieces;
    llvm::StringRef(source).split(pieces, separator, -1, /*KeepEmpty=*/false);
    const std::size_t first = random.below(pieces.size());
    std::swap(pieces[first], pieces[random.below(pieces.size())]);
    pieces.erase(pieces.begin() + random.below(pieces.size()));
    workspace.write(fmt::format("{}.cu", copy), llvm::join(pieces, separator));
  }
  const Json report = Json::parse(workspace.smemlint({"--format=json", "."}).out);
  CHECK(report["compile_errors"].items().size() > kCopies / 2);
  for (const Json& error : report["errors"].items()) {
    INFO(workspace.read(error["file"].text()));
    CHECK_THAT(error["message"].text(), !contains("the analysis") && !contains("internal error"));
  }
}

}  // namespace
}  // namespace smemlint::test
