#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

/// Right for one warp, and racy for more. It takes up the first line.
constexpr const char* kOneWarp =
    "__global__ void k(int* v) { __shared__ int s[1024]; s[threadIdx.x] = v[threadIdx.x]; __syncwarp();"
    " v[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x]; }\n";

/// The messages of a kernel's ledger at one line, or with no place for line 0.
std::string entriesAt(const Json& kernel, std::int64_t line) {
  std::string messages;
  for (const Json& entry : kernel["assumptions"].items()) {
    if ((entry.has("line") ? entry["line"].number() : 0) == line) messages += entry["message"].text() + "\n";
  }
  return messages;
}

TEST_CASE("a launch that is not examined stands in the way of a proof") {
  const std::string host = GENERATE(
      "void run(int* v, int n) { k<<<1, n > 1000000 ? 64 : 32>>>(v); }",
      "void run(int* v, int n) { int t = 32; if (n == 987654) t = 96; k<<<1, t>>>(v); }",
      "void run(int* v, int n) { int t[2] = {32, 32}; if (n == 987654) t[1] = 64; for (int i : t) "
      "k<<<1, i>>>(v); }",
      "void run(int* v, int n) { k<<<1, 32 + n / 1000000 * 32>>>(v); }",
      "void run(int* v) { for (int i = 0; i < 500; ++i) k<<<1, i == 300 ? 64 : 32>>>(v); }",
      "#include <map>\nvoid run(int* v) { std::map<int, void (*)(int*)> m; m.emplace(1, k); k<<<1, "
      "32>>>(v); m[1]<<<1, 64>>>(v); }",
      "struct Options { void add(int*); void parse(); }; void run(int* v, Options& o) { int t; o.add(&t); t "
      "= 32; o.parse(); k<<<1, t>>>(v); }",
      "#include <vector>\nvoid run(int* v) { int t = 32; std::vector<int*> all; all.push_back(&t); *all[0] = "
      "64; k<<<1, t>>>(v); }",
      "int early = (k<<<1, 64>>>(0), 0); void run(int* v) { k<<<1, 32>>>(v); }",
      "struct Early { Early(int t) { k<<<1, 2 * t>>>(0); } } early(32); void run() { Early late(16); }",
      "void go(int t) { k<<<1, t>>>(0); } void run() { go(32); }\n#ifndef __CUDA_ARCH__\nvoid more() { "
      "go(64); }\n#endif",
      "#ifdef __CUDA_ARCH__\n#define T 32\n#else\n#define T 64\n#endif\nvoid go(int t) { k<<<1, t>>>(0); } "
      "void run() { go(T); }",
      "void run(int* v) { k<<<1, 32>>>(v); Unknown all; for (auto one : all) { k<<<1, 64>>>(v); } }",
      "void set(int& t) { t = unknown; } void run(int* v) { int t = 32; set(t); k<<<1, t>>>(v); }",
      "void run(int* v) { k<<<1, cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 99) ? "
      "64 : 32>>>(v); }",
      "void go(void*); void run(int* v) { k<<<1, 32>>>(v); go((void*)k); }",
      "void (*later)(int*); void run(int* v) { k<<<1, 32>>>(v); later = k; }",
      "auto get(int* v) { k<<<1, 32>>>(v); return k; }",
      "void run(int* v) { k<<<1, 32>>>(v); cudaKernelNodeParams p{(void*)k, 1, 64}; "
      "cudaGraphAddKernelNode(0, 0, 0, 0, &p); }",
      "void run(int* v, cudaGraphNode_t n) { k<<<1, 32>>>(v); cudaKernelNodeParams p; "
      "cudaGraphKernelNodeGetParams(n, &p); p.blockDim.x = 64; cudaGraphKernelNodeSetParams(n, &p); }",
      "void run(int* v) { int t; cudaGraphAddMemcpyNode1D(0, 0, 0, 0, &t, v, 4, cudaMemcpyDefault); t = 32; "
      "cudaGraphLaunch(0, 0); k<<<1, t>>>(v); }",
      "void run(int* v) { k<<<1, 32>>>(v); k<<<1, 64, 0, unknown::stream()>>>(v); }",
      "void read(void*); void run(int* v) { int t[2] = {32, 32}; read(t); k<<<1, t[1] * 2>>>(v); }",
      "void run(int* v) { int t[2] = {32, 64}; auto go = [&](int n) { k<<<1, n + n % 2>>>(v); }; "
      "go(32); std::for_each(t, t + 2, go); }",
      "void go(int* v, int t) { k<<<1, 32 * t>>>(v); if (t < 2) go(v, t + 1); } void run(int* v) { "
      "go(v, 1); }",
      "void run(int* v) { k<<<1, 32>>>(v); cudaKernelNodeParams p{(void*)k, 1, 64};\n "
      "cudaGraphAddKernelNode(&p); }",
      "struct Table { Table(void (*)(int*)); } table{k}; void run(int* v) { k<<<1, 32>>>(v); }",
      "void run(int* v) { try { k<<<1, 32>>>(v); } catch (...) { k<<<1, 64>>>(v); } }",
      "struct Late { int* v; ~Late() { k<<<1, 64>>>(v); } }; void run(int* v) { Late late{v}; "
      "k<<<1, 32>>>(v); }",
      "__global__ void parent(int* v) { k<<<1, 64>>>(v); } void run(int* v) { k<<<1, 32>>>(v); }",
      "#if __CUDA_ARCH__\nconstexpr int t = 32;\n#else\nconstexpr int t = 64;\n#endif\nvoid "
      "run(int* v) { k<<<1, t>>>(v); }");
  INFO(host);
  const Json kernel = kernelNamed(reportOnSource(kOneWarp + host + "\n"), "k");
  CHECK(kernel["verdict"].text() != "proved");
  CHECK_THAT(kernel["reason"].text(), contains("no proof"));
}

TEST_CASE("launches that are all accounted for leave the proof standing") {
  const std::string host = GENERATE(
      "void run(int* v, int n) { k<<<1, n > 1000000 ? 16 : 32>>>(v); }",
      "void run(int* v, int n) { int t = 1; while (t < n && t < 32) t *= 2; k<<<1, t>>>(v); }",
      "void run(int* v, int n) { for (int i = 0; i < n; ++i) for (int t : {8, 32}) k<<<1, t>>>(v); }",
      "void run(int* v, int t) { dim3 block(t); switch (t) { case 16: k<<<1, block>>>(v); break; case 32: "
      "k<<<1, block>>>(v); } }",
      "void run(int* v) { auto f = k; cudaFuncSetCacheConfig(f, cudaFuncCachePreferShared); f<<<1, 32>>>(v); "
      "}",
      "void go(int* v, int t) { k<<<1, t>>>(v); } void a(int* v) { go(v, 32); } void b(int* v) { go(v, 8); "
      "}");
  INFO(host);
  const Json kernel = kernelNamed(reportOnSource(kOneWarp + host + "\n"), "k");
  INFO(kernel["reason"].text());
  CHECK(kernel["verdict"].text() == "proved");
  CHECK(kernel["assumptions"].items().empty());
}

TEST_CASE("an address that wraps or loses its upper bits hides no race from the prover") {
  const std::string read = GENERATE("v[t] = (s + 1)[t - 1];",
                                    "asm volatile(\"ld.shared.u32 %0, [%1];\" : \"=r\"(v[t]) : "
                                    "\"r\"(unsigned(__cvta_generic_to_shared(s)) & 0x3ffff));");
  const Json kernel = kernelNamed(reportOnSource(fmt::format(R"(
__global__ void k(int* v, const unsigned* rare) {{
  __shared__ int s[65];
  const unsigned t = threadIdx.x;
  if (t == 63) s[0] = 1;
  if (__popc(rare[0] ^ rare[1]) == 29) {}
}}
void run(int* v, const unsigned* rare) {{ k<<<1, 64>>>(v, rare); }}
)",
                                                             read)),
                                  "k");
  INFO(read);
  CHECK_THAT(kernel["reason"].text(), contains("no proof"));
}

TEST_CASE("a functor that only a library would instantiate is examined") {
  const Workspace workspace;
  workspace.write("system/entry.cuh", "template <class F> __global__ void entry(F f, float* v) { f(v); }");
  workspace.write("a.cu", R"(#include <entry.cuh>
template <int N> struct Reverse {
  __device__ void operator()(float* v) const {
    __shared__ float tile[N];
    tile[threadIdx.x] = v[threadIdx.x];
    v[threadIdx.x] = tile[N - 1 - threadIdx.x];
  }
};
void run(float* v) { entry<<<4, 256>>>(Reverse<256>{}, v); }
)");
  CHECK_THAT(workspace.smemlint({"a.cu", "--", "-isystem", "system"}).out, contains("[shared-race]"));
}

TEST_CASE("a launch that is examined only in part blocks the proof, or is its condition") {
  const auto [host, verdict, entry] = GENERATE(
      std::tuple("void run(int* v, int n) { k<<<1, n / 4>>>(v); }", "checked", "too many block shapes"),
      std::tuple("void run(int* v) { static std::set<void*> seen; seen.insert((void*)k); k<<<1, 64>>>(v); }",
                 "proved", "goes into a table"));
  const Json kernel =
      kernelNamed(reportOnSource(fmt::format(
                      "#include <set>\n__global__ void k(int* v) {{ __syncthreads(); }}\n{}\n", host)),
                  "k");
  CHECK(kernel["verdict"].text() == verdict);
  CHECK_THAT(entriesAt(kernel, 3), contains(entry));
}

TEST_CASE("what is not modelled has an entry at its place") {
  using Row = std::tuple<std::string, std::string, std::string>;
  const auto [statement, verdict, message] = GENERATE(
      Row{"g[t] = outside(t);", "proved", "'outside' is not defined"},
      Row{"if (g[1] > 0) __syncthreads();", "checked", "only a part of the block"},
      Row{"if (in[1] > 0) __syncthreads();", "proved", "taken not to change"},
      Row{"if (t > n) return; __syncthreads();", "proved", "have returned"},
      Row{"for (int i = 0; i < 5000000; ++i) s[t] += i;", "proved", "middle iterations"},
      Row{"s[t + 64 * (__smid() > 3)] = 1;", "proved", "is not modelled"},
      Row{"asm volatile(\"st.shared.u32 [%0], %0;\" :: \"r\"(n));", "skipped", "which shared variable"},
      Row{"asm volatile(\"call f;\");", "skipped", "jump in inline PTX"},
      Row{"asm volatile(\"mov.u32 %0, %%warpid;\" : \"=r\"(n));", "checked", "%warpid"},
      Row{"*(size_t*)g = (size_t)s;", "checked", "stored as a number"},
      Row{"__nvvm_cp_async_wait_all();", "skipped", "has no model"});
  INFO(statement);
  const Json kernel =
      kernelNamed(reportOnSource("__device__ int outside(int); __device__ unsigned __smid() { unsigned r; "
                                 "asm(\"mov.u32 %0, %%smid;\" : \"=r\"(r)); return r; }"
                                 " __global__ void k(int* g, const int* in, int n) { __shared__ int s[128]; "
                                 "int t = threadIdx.x; s[t] = t; " +
                                     statement + " g[t] = s[t]; }\n",
                                 {"--block-dim=64"}),
                  "k");
  CHECK(kernel["verdict"].text() == verdict);
  CHECK_THAT(entriesAt(kernel, 1), contains(message));
}

TEST_CASE("an assumed block shape is a condition with no place") {
  const Json kernel = kernelNamed(reportOnSource("__global__ void k() { __syncthreads(); }\n"), "k");
  CHECK(kernel["verdict"].text() == "proved");
  CHECK_THAT(entriesAt(kernel, 0), contains("no launch is in sight"));
}

TEST_CASE("a device function is proved only if its pointers may lead to shared memory") {
  const Json report = reportOnSource(
      "__device__ void set(int* p) { p[threadIdx.x] = 1; __syncthreads(); p[threadIdx.x + 1] += 1; }\n"
      "__device__ void shift(int* p) { __syncthreads(); p[threadIdx.x] = p[threadIdx.x + 1]; }\n");
  CHECK(kernelNamed(report, "set")["verdict"].text() == "proved");
  CHECK(kernelNamed(report, "shift")["verdict"].text() != "proved");
}

TEST_CASE("a kernel's result does not depend on the other kernels or on their order") {
  // More instantiations than get the full effort, some of them faulty, and kernels that need the solver.
  Strings parts;
  for (int i = 1; i <= 12; ++i)
    parts.push_back(fmt::format("void run{0}(int* v, int n) {{ family<{0}><<<1, 64>>>(v, n); }}\n", i));
  const std::string family =
      "template <int N> __global__ void family(int* v, int n) { __shared__ int s[999]; int t = threadIdx.x;"
      " s[t == N && n % 1001 == 700 + N ? 0 : t] = v[t]; if (N % 3 != 0) __syncthreads(); v[t] = s[63 - t]; "
      "}\n";
  const auto results = [&](const std::string& source) {
    std::map<std::string, std::string> byName;
    for (const Json& kernel : reportOnSource(source)["kernels"].items())
      byName[kernel["name"].text()] = kernel["verdict"].text() + ": " + kernel["reason"].text();
    return byName;
  };
  const auto expected = results(family + fmt::format("{}", fmt::join(parts, "")));
  REQUIRE(expected.size() == 12);
  Random random;
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 1; i < parts.size(); ++i) std::swap(parts[i], parts[random.below(i + 1)]);
    std::string stranger(kOneWarp);
    stranger.back() = ' ';
    auto actual = results(stranger + family + fmt::format("{}", fmt::join(parts, "")));
    actual.erase("k");
    CHECK(actual == expected);
  }
}

}  // namespace
}  // namespace smemlint::test
