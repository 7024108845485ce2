#include "harness/catch.h"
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
      "for (int i = t; i < n; i += blockDim.x) s[i] = g[i];",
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

TEST_CASE("code outside the prover's fragment is named") {
  const Json report = reportOn("s[t] = t; asm volatile(\"bar.sync 1, 64;\"); g[t] = s[63 - t];");
  CHECK(verdictOf(report) == "checked");
  CHECK_THAT(reasonOf(report), contains("named and split barriers"));
}

}  // namespace
}  // namespace smemlint::test
