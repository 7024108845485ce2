#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

/// The report on host code around a kernel that needs its argument to be below 64.
Json reportOnHost(const std::string& host) {
  return reportOnSource(R"(#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <vector>
__global__ void k(int* g, unsigned n) { __shared__ int s[64]; if (threadIdx.x == 0) g[0] = s[n] = 1; }
#define LAUNCH(n) k<<<1, 32>>>(nullptr, n)
struct Sizes { unsigned n; unsigned get() const; void set(unsigned); template <int I> unsigned at() const; };
void unseen();
unsigned global;
)" + host);
}

std::string verdictOn(const std::string& host) {
  return kernelNamed(reportOnHost(host), "k")["verdict"].text();
}

TEST_CASE("a guard of the host proves an index, and a looser one lets it out") {
  const std::string host =
      GENERATE("void f(unsigned n) { if (n >= LIMIT) return; LAUNCH(n); }",
               "void f(unsigned a, unsigned n) { if (a >= LIMIT / 4 || n != 4 * a) throw 1; LAUNCH(n); }",
               "void f(unsigned n) { LAUNCH(std::min(n, LIMIT - 1U)); if (n > 999) return; }",
               "void f(const Sizes& sizes) { if (sizes.n < LIMIT) LAUNCH(sizes.n); }",
               "void f(Sizes& sizes) { if (sizes.get() >= LIMIT) return; cudaDeviceSynchronize(); "
               "LAUNCH(sizes.get()); }",
               "void f() { unseen(); if (global < LIMIT) LAUNCH(global); }");
  INFO(host);
  CHECK(verdictOn("#define LIMIT 64\n" + host) == "proved");
  CHECK(verdictOn("#define LIMIT 68\n" + host) != "proved");
}

TEST_CASE("a guard says nothing once other code may have changed what it tested") {
  const std::string host =
      GENERATE("void f(Sizes& sizes) { if (sizes.get() >= 64) return; sizes.set(64); LAUNCH(sizes.get()); }",
               "void f(Sizes& sizes) { if (sizes.n >= 64) return; sizes.set(64); LAUNCH(sizes.n); }",
               "void f(Sizes& sizes) { if (sizes.at<0>() < 64) LAUNCH(sizes.at<1>()); }",
               "void f(std::vector<int>& v) { if (v.size() >= 64) return; v.resize(99); LAUNCH(v.size()); }",
               "void f(std::shared_ptr<Sizes> a, std::shared_ptr<Sizes> b) { if (a->n < 64) LAUNCH(b->n); }",
               "void f() { if (global >= 64) return; unseen(); LAUNCH(global); }",
               "void f() { if (global < 64) for (;;) { LAUNCH(global); unseen(); } }",
               "void f(unsigned n) { std::function<void()> g = [&] { n += 64; }; if (n >= 64) return; g(); "
               "LAUNCH(n); }");
  INFO(host);
  CHECK(verdictOn(host) != "proved");
}

TEST_CASE("a size that the host limits raises an alarm, unless a guard out of sight may reject it") {
  const auto with = [](const char* guard) {
    return verdictOn(
        fmt::format("bool fits(unsigned); void f(unsigned n, const std::set<unsigned>& sizes) "
                    "{{ if (n > 999) return; {} LAUNCH(n); }}",
                    guard));
  };
  CHECK(with("") == "flagged");
  CHECK(with("if (!fits(n)) return;") == "checked");
  CHECK(with("if (sizes.count(n) == 0) return;") == "checked");
}

TEST_CASE("a suggested block size may be any whole number of warps up to its limit") {
  const auto limitedTo = [](int threads) {
    return kernelNamed(reportOnSource(fmt::format(R"(
__global__ void k(int* g) {{ __shared__ int s[256]; s[threadIdx.x] = g[0]; }}
void f(int* g) {{ int grid, block; cudaOccupancyMaxPotentialBlockSize(&grid, &block, k, 0, {}); k<<<grid, block>>>(g); }}
)",
                                                  threads)),
                       "k")["verdict"]
        .text();
  };
  CHECK(limitedTo(256) == "proved");
  CHECK(limitedTo(0) == "flagged");
}

TEST_CASE("an index is taken to stay in bounds only if data can limit it") {
  const auto verdictUnder = [](const std::string& guard) {
    const std::string source = fmt::format(R"(__global__ void k(const int* g, int* out) {{
  __shared__ int s[64];
  if ({}) s[threadIdx.x] = 1;
}}
void run(int* g, int* out) {{ k<<<1, 128>>>(g, out); }})",
                                           guard);
    return kernelNamed(reportOnSource(source), "k")["verdict"].text();
  };
  CHECK(verdictUnder("threadIdx.x < g[0]") == "proved");
  CHECK(verdictUnder("g[threadIdx.x] > 0") != "proved");
}

TEST_CASE("a table that nothing writes is known to a proof, unless the host computes the bytes") {
  const auto verdictWith = [](const std::string& bytes) {
    const std::string source = fmt::format(R"(__device__ int slot[4] = {{3, 0, 2, 1}};
__global__ void k(int* out) {{
  extern __shared__ int s[];
  s[slot[threadIdx.x]] = threadIdx.x;
}}
void run(int* out, int n) {{ k<<<1, 4, {}>>>(out); }})",
                                           bytes);
    return kernelNamed(reportOnSource(source), "k")["verdict"].text();
  };
  CHECK(verdictWith("16") == "proved");
  CHECK(verdictWith("4 * n") != "proved");
}

TEST_CASE("a finding names the inputs that it needs, and no others") {
  const Json report = reportOnSource(R"(__global__ void k(int* g, int rows, int mode) {
  __shared__ int s[64];
  if (blockIdx.x >= rows) return;
  s[threadIdx.x] = g[threadIdx.x];
  if (mode == 5) g[threadIdx.x] = s[63 - threadIdx.x];
}
void run(int* g, int rows, int mode) { k<<<4, 64>>>(g, rows, mode); })");
  CHECK(report["findings"][0]["message"].text().ends_with("assuming mode = 5"));
}

TEST_CASE("the scenarios and the launches to prove are printed on request") {
  const Workspace workspace;
  workspace.write("a.cu",
                  R"(__global__ void k(int* g, int n) { __shared__ int s[64]; s[threadIdx.x % n] = 1; }
void f(int* g, int width) { k<<<3, 64>>>(g, width); }
)");
  const std::string dump = workspace.smemlint({"--dump-scenarios", "a.cu"}).out;
  CHECK_THAT(dump,
             contains("run: launch at line 2, grid 3, block 64, blockIdx (0, 0, 0), 0 bytes, width = 256"));
  CHECK_THAT(dump, contains("to prove: launch at line 2, block 64"));
}

}  // namespace
}  // namespace smemlint::test
