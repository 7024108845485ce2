#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

Json onlyFinding(const std::string& source) {
  const Json findings = reportOnSource(source)["findings"];
  REQUIRE(findings.items().size() == 1);
  return findings[0];
}

constexpr const char* kThreeArrays = R"(__global__ void k(float* v) {{
  __shared__ float a[64], b[64], c[64];
  a[threadIdx.x] = v[0];{}
  b[threadIdx.x] = v[1];
  c[threadIdx.x] = v[2];
}}
void run(float* v) {{ k<<<1, 128>>>(v); }})";

TEST_CASE("one launch that is too large gives one finding, which blames it") {
  const Json finding = onlyFinding(fmt::format(kThreeArrays, ""));
  CHECK(finding["help"].text() ==
        "blocks of 128 threads are too large for 'a', 'b' and 'c': launch smaller ones at line 7, or enlarge "
        "the arrays");
  CHECK(finding["related"].items().back()["line"].number() == 5);
}

TEST_CASE("a comment hides one place of a cause, and a new baseline all of them") {
  CHECK(onlyFinding(fmt::format(kThreeArrays, "  // NOLINT"))["line"].number() == 4);
  const Workspace workspace;
  workspace.write("a.cu", fmt::format(kThreeArrays, ""));
  CHECK(workspace.smemlint({"--write-baseline=known.json", "a.cu"}).status == 0);
  CHECK(workspace.smemlint({"--baseline=known.json", "a.cu"}).status == 0);
}

TEST_CASE("a reduction in lockstep gives one finding for all its steps and instantiations") {
  const std::string source = R"(template <int N> __global__ void sum(float* v) {{
  __shared__ volatile float s[64];
  const int t = threadIdx.x;
  s[t] = s[t + 32] = v[t];
  __syncthreads();
  if (N > 16) s[t] += s[t + 16];
  if (N > 8) s[t] += s[t + 8];
  if (N > 4) s[t] += s[t + 4];
  {}
}}
void run(float* v) {{ sum<32><<<1, 32>>>(v); sum<16><<<1, 32>>>(v); sum<8><<<1, 32>>>(v); }})";
  CHECK(onlyFinding(fmt::format(fmt::runtime(source), ""))["line"].number() == 6);
  const std::string another = "__syncthreads(); s[t] = v[t]; v[t] = s[t ^ 1];";
  const Json related = onlyFinding(fmt::format(fmt::runtime(source), another))["related"];
  CHECK(related.items().back()["line"].number() == 9);
  const std::string clash = "__syncthreads(); s[0] = v[t];";
  CHECK(reportOnSource(fmt::format(fmt::runtime(source), clash))["findings"].items().size() == 2);
}

TEST_CASE("a race between iterations says so, and its help is its fix") {
  const Json finding = onlyFinding(R"(__global__ void sum(float* v) {
  __shared__ float part[128];
  part[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  for (int step = 64; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0) *v = part[0];
}
void run(float* v) { sum<<<1, 128>>>(v); })");
  CHECK_THAT(finding["message"].text(), contains("writes at line 6 in the previous iteration"));
  CHECK_THAT(finding["flow"][1]["message"].text(), contains("in the 2nd iteration of the loop at line 5"));
  CHECK(finding["help"].text() == "add __syncthreads() after line 6");
  CHECK_THAT(finding["fixes"][0]["edits"][0]["text"].text(), contains("__syncthreads();"));
}

TEST_CASE("the distance between two iterations is counted") {
  const int distance = GENERATE(2, 3, 5);
  const Json finding = onlyFinding(fmt::format(R"(__global__ void k(float* v) {{
  __shared__ float s[16];
  for (int i = 0; i < 8; ++i) {{
    if (threadIdx.x == 32 && i >= {0}) v[i] = s[i - {0}];
    if (threadIdx.x == 0) s[i] = v[i + 8];
  }}
}}
void run(float* v) {{ k<<<1, 64>>>(v); }})",
                                               distance));
  CHECK_THAT(finding["message"].text(), contains(fmt::format("at line 5, {} iterations earlier", distance)));
}

TEST_CASE("a race in a ring of copies names its stage") {
  const Json finding = onlyFinding(R"(#include <cuda_pipeline.h>
__global__ void k(const float* in, float* out) {
  __shared__ float ring[3 * 64];
  for (int i = 0; i < 9; ++i) {
    __pipeline_memcpy_async(&ring[i % 3 * 64 + threadIdx.x], &in[i * 64 + threadIdx.x], 4);
    __pipeline_commit();
    if (i != 5) __pipeline_wait_prior(0);
    out[i * 64 + threadIdx.x] = ring[i % 3 * 64 + threadIdx.x];
  }
}
void run(float* v) { k<<<1, 64>>>(v, v + 1024); })");
  CHECK_THAT(finding["message"].text(), contains("reads ring[128] in stage 2"));
}

TEST_CASE("a message names the value that skips a barrier, and each name once") {
  const std::string skipped = onlyFinding(R"(__global__ void __launch_bounds__(64) k(float* v, bool alone) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  if (!alone) __syncthreads();
  v[threadIdx.x] = s[63 - threadIdx.x];
})")["message"]
                                  .text();
  CHECK_THAT(skipped, contains("alone = 1"));

  const std::string filled = onlyFinding(R"(struct Params { int rows, columns; };
void parse(Params*);
__global__ void k(float* v, Params p) {
  __shared__ float s[64];
  if (threadIdx.x < p.rows) s[threadIdx.x] = v[threadIdx.x];
  if (threadIdx.x < p.columns) v[threadIdx.x] = s[63 - threadIdx.x];
}
void run(float* v) { Params params; parse(&params); k<<<1, 64>>>(v, params); })")["message"]
                                 .text();
  CHECK(llvm::StringRef(filled).count("params = ") <= 1);
}

TEST_CASE("a barrier that threads miss only by ending is a warning that says why it may work") {
  const Json finding = onlyFinding(readSource("testdata/doubts/runs-off-the-end.cu"));
  CHECK(finding["severity"].text() == "warning");
  CHECK_THAT(finding["message"].text(), contains("may work today"));
}

constexpr const char* kHandOver = R"(#include <cuda/barrier>
using Barrier = cuda::barrier<cuda::thread_scope_block>;
__global__ void k(float* v) {{
  __shared__ Barrier full, empty;
  __shared__ float tile[32], scale;
  if (threadIdx.x == 0) {{ init(&full, 64); init(&empty, 64); scale = v[0]; }}
  {}
  const float factor = scale;
  for (int i = 0; i < 4; ++i) {{
    if (threadIdx.x < 32) {{
      tile[threadIdx.x] = v[i * 32 + threadIdx.x];
      (void)full.arrive();
      {}
    }} else {{
      full.arrive_and_wait();
      v[1000 + i * 32 + threadIdx.x] = factor * tile[threadIdx.x - 32];
      (void)empty.arrive();
    }}
  }}
}}
void run(float* v) {{ k<<<1, 64>>>(v); }})";

TEST_CASE("a missing wait or barrier in a pipeline gives one finding, under the rule of its cause") {
  constexpr const char* kWait = "empty.arrive_and_wait();";
  CHECK(reportOnSource(fmt::format(kHandOver, "__syncthreads();", kWait))["findings"].items().empty());
  const Json unpublished = onlyFinding(fmt::format(kHandOver, "", kWait));
  CHECK(unpublished["rule"].text() == "barrier-misuse");
  CHECK_THAT(unpublished["related"].items().back()["message"].text(),
             contains("for the same reason, thread 32 reads scale"));
  CHECK(onlyFinding(fmt::format(kHandOver, "__syncthreads();", "(void)empty.arrive();"))["rule"].text() ==
        "shared-race");
}

}  // namespace
}  // namespace smemlint::test
