#include "harness/catch.h"
#include "harness/reports.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

/// The report on a kernel with the given body, in blocks of 64 threads unless host code says otherwise.
Json reportOn(const std::string& body, const std::string& host = "") {
  const Workspace workspace;
  workspace.write("a.cu",
                  "__global__ void k(int* g, int n) {\n__shared__ int s[192]; int t = threadIdx.x;\n" + body +
                      "\n}\n" + host);
  return Json::parse(workspace.smemlint({"--format=json", "--block-dim=64", "a.cu"}).out);
}

std::string verdictOf(const Json& report) { return report["kernels"][0]["verdict"].text(); }
std::string reasonOf(const Json& report) { return report["kernels"][0]["reason"].text(); }

TEST_CASE("loops of unknown length are proved") {
  const std::string body = GENERATE(
      "for (int i = 0; i < n; ++i) { s[t] = g[i]; __syncthreads(); g[t] = s[63 - t]; __syncthreads(); }",
      "for (int i = 0; i < n; ++i) { s[i % 2 * 64 + t] = g[i]; __syncthreads(); g[t] = s[i % 2 * 64 + 63 - "
      "t]; }",
      "int *a = s, *b = s + 64; a[t] = 0;"
      "for (int i = 0; i < n; ++i) { __syncthreads(); b[t] = a[t ^ 1]; int* c = a; a = b; b = c; }",
      "assert(n <= 192); for (int i = t; i < n; i += blockDim.x) s[i] = g[i];",
      "for (int i = 0; i < n; ++i) { s[t] = g[i]; __syncwarp(); g[t] = s[t ^ 1]; __syncwarp(); }");
  INFO(body);
  const Json report = reportOn(body);
  CHECK(verdictOf(report) == "proved");
  CHECK_THAT(reasonOf(report), contains("64 threads"));
}

TEST_CASE("a race that needs an unusual argument is replayed, and an assert or the host code rules it out") {
  const std::string body = "s[t] = t; __syncthreads(); s[t == 5 ? (n * 7 % 1001 == 700 ? 6 : 5) : t] = g[t];";
  const Json open = reportOn(body);
  CHECK(verdictOf(open) == "checked");
  CHECK_THAT(reasonOf(open), contains("no proof at line 3"));
  CHECK(open["findings"][0]["severity"].text() == "note");
  CHECK_THAT(open["findings"][0]["message"].text(), contains("n = "));
  CHECK_THAT(open["findings"][0]["help"].text(), contains("assert"));

  CHECK(verdictOf(reportOn("__builtin_assume(n >= 0 && n < 50);" + body)) == "proved");
  const Json launched = reportOn(body, "void run(int* g) { k<<<1, 64>>>(g, 9); }");
  CHECK(verdictOf(launched) == "proved");
  CHECK_THAT(reasonOf(launched), contains("n = 9"));
}

TEST_CASE("the prover's inputs are replayed through host code that leaves them open") {
  const std::string body = "s[t] = t; __syncthreads(); s[t == 5 ? (n * 7 % 1001 == 700 ? 6 : 5) : t] = g[t];";
  const Json open = reportOn(body, "void run(int* g, int count) { k<<<1, 64>>>(g, count); }");
  CHECK_THAT(open["findings"][0]["message"].text(), contains("count = "));
  const Json excluded = reportOn(
      body, "void run(int* g, int count) { assert(count >= 0 && count < 50); k<<<1, 64>>>(g, count); }");
  CHECK(excluded["findings"].items().empty());
}

TEST_CASE("each of these is proved, and its racy twin is not") {
  using Twins = std::pair<std::string, std::string>;
  const auto [correct, racy] = GENERATE(
      // A stride that doubles up to an unknown bound.
      Twins{"assert(n >= 0 && n <= 128); s[t] = s[t + 64] = 0; for (unsigned d = 1; d < n; d <<= 1) { "
            "__syncthreads(); unsigned p = 2 * "
            "t - (t & (d - 1)); s[p] += s[p + d]; }",
            "assert(n >= 0 && n <= 128); s[t] = s[t + 64] = 0; for (unsigned d = 1; d < n; d *= 3) { "
            "__syncthreads(); unsigned p = 2 * t "
            "- (t & (d - 1)); s[p] += s[p + d]; }"},
      // An argument that is a power of two.
      Twins{"unsigned u = n; assert(n > 0 && n <= 64 && (n & (n - 1)) == 0); unsigned p = 2 * t - (t & (u - "
            "1)); s[p] = "
            "t; s[p + u] = t;",
            "unsigned u = n; assert(n > 0 && n <= 64); unsigned p = 2 * t - (t & (u - 1)); s[p] = t; s[p + "
            "u] = t;"},
      // Two loads of one element agree, until a store comes between them.
      Twins{"s[t] = g[t]; __syncthreads(); if (s[t] == 12345 && s[t / 8 * 8] != 12345) s[t] = 1;",
            "s[t] = g[t]; __syncthreads(); if (s[t + 64] == 12345) { s[t + 64] = g[0]; if (s[t + 64] != "
            "12345) s[128] = t; }"},
      // A thread reads back a value that all have stored.
      Twins{"s[0] = n; g[t] = s[0];", "if (t != 9 || n != 98765) s[0] = n; g[t] = s[0];"},
      // A pointer that holds an argument first.
      Twins{"int* p = g; p[0] = t; p = s; p[t] = t;", "int* p = g; if (n == 98765) p = s; p[0] = t;"});
  INFO(correct);
  CHECK(verdictOf(reportOn(correct)) == "proved");
  CHECK(verdictOf(reportOn(racy)) != "proved");
}

TEST_CASE("stores that agree only if global memory stays the same are tolerated, but not proved") {
  CHECK(verdictOf(reportOn("s[0] = g[0]; __syncthreads(); g[t + 1] = s[0];")) == "checked");
}

TEST_CASE("a proof names each function that it could not see") {
  const std::string declarations = "__device__ int f(int); __device__ int h(int); __device__ void use(int*);";
  const Json report = reportOn(declarations + "s[t] = f(t); __syncthreads(); g[t] = h(s[63 - t]);");
  CHECK(verdictOf(report) == "proved");
  CHECK_THAT(accountOf(report["kernels"][0]),
             contains("'f' is not defined") && contains("'h' is not defined"));
  CHECK(verdictOf(reportOn(declarations + "s[t] = 0; g[t] = f(t) + s[63 - t];")) != "proved");
  CHECK(verdictOf(reportOn(declarations + "s[t] = 0; use(s);")) == "skipped");
}

TEST_CASE("code outside the prover's fragment is proved by a run, or the obstacle is named") {
  const std::string exchange = "s[t] = t; asm volatile(\"bar.sync 1, 64;\"); g[t] = s[63 - t];";
  CHECK(verdictOf(reportOn(exchange)) == "proved");
  const Json report = reportOn(exchange + "g[t] = s[g[t] & 63];");
  CHECK(verdictOf(report) == "checked");
  CHECK_THAT(reasonOf(report), contains("rests on data"));
}

}  // namespace
}  // namespace smemlint::test
