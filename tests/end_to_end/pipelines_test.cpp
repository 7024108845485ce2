#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

constexpr const char* kHelpers = R"(
using Bar = unsigned long long;
__device__ unsigned at(const volatile void* p) { return __cvta_generic_to_shared(const_cast<void*>(p)); }
template <class T> __device__ T* in(int block, T* p) { return (T*)__cluster_map_shared_rank((void*)p, block); }
__device__ void init(Bar* b, int count) { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at(b)), "r"(count)); }
__device__ void inval(Bar* b) { asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(at(b))); }
__device__ void arrive(Bar* b) { asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(at(b))); }
__device__ void expect(Bar* b, int bytes) { asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(at(b)), "r"(bytes)); }
__device__ void load(void* to, const void* from, int bytes, Bar* b) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(at(to)), "l"(from), "r"(bytes), "r"(at(b)));
}
__device__ void fetch(void* to, const void* from, Bar* b) { expect(b, 512); load(to, from, 512, b); arrive(b); }
__device__ bool test(Bar* b, int parity) {
  int done;
  asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
               : "=r"(done) : "r"(at(b)), "r"(parity));
  return done;
}
__device__ void wait(Bar* b, int parity) { while (!test(b, parity)) {} }
__device__ void meet() { __cluster_barrier_arrive(); __cluster_barrier_wait(); }
__device__ int acquire(int* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
__device__ void release(int* flag, int value) { __atomic_store_n(flag, value, __ATOMIC_RELEASE); }
)";

/// The statements of a kernel, and either the rule of its first alarm or its verdict.
using Row = std::pair<std::string, std::string>;

std::string outcome(const Json& report) {
  for (const Json& finding : report["findings"].items()) {
    if (finding["severity"].text() != "note") return finding["rule"].text();
  }
  return kernelNamed(report, "k")["verdict"].text();
}

/// Blocks of 128 threads, with two mbarriers for one arrival and a flag of 0.
std::string outcomeOf(const std::string& statements, int blocks = 1) {
  return outcome(reportOnSource(fmt::format(R"({0}
__global__ void __cluster_dims__({1}) k(int* g, int n) {{
  __shared__ alignas(128) int s[256];
  __shared__ Bar b[2];
  __shared__ int flag;
  const int t = threadIdx.x, rank = __clusterRelativeBlockRank();
  if (t == 0) init(b, 1), init(b + 1, 1), flag = 0;
  meet();
  {2}
}}
void run(int* g, int n) {{ k<<<8 * {1}, 128>>>(g, n); }}
)",
                                            kHelpers, blocks, statements),
                                {"--", "-arch=sm_90a"}));
}

TEST_CASE("a test of an mbarrier is a wait only if nothing else ends its loop") {
  const auto [loop, expected] = GENERATE(
      Row{"bool done = false; while (!done) done = test(b, 0);", "proved"},
      Row{"for (int i = 0; !test(b, 0); ++i) if (i > 1000) __trap();", "proved"},
      Row{"for (;;) { for (int i = 0; i < 4; ++i) if (test(b, 0)) goto out; __nanosleep(9); } out:;",
          "proved"},
      Row{R"(asm("{ .reg .pred p; A: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @p bra B; bra A; B: }" ::"r"(at(b)));)",
          "proved"},
      Row{"while (!__all_sync(~0u, test(b, 0))) {}", "checked"},
      Row{"int spins = 0; while (!test(b, 0)) ++spins; if (spins > 3) flag = t;", "checked"},
      Row{"for (int i = 0; i < 2; ++i) if (test(b, 0)) break;", "async-copy-race"},
      Row{"while (test(b, 0)) {}", "async-copy-race"},
      Row{R"(asm("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @p bra B; nanosleep.u32 9; B: }" ::"r"(at(b)));)",
          "async-copy-race"},
      Row{"while (!test(b, 0)) flag += t;", "shared-race"});
  INFO(loop);
  CHECK(outcomeOf("if (t == 0) fetch(s, g, b);" + loop + "g[t] = s[t];") == expected);
}

TEST_CASE("barriers within a block") {
  const auto [statements, expected] = GENERATE(
      Row{"if (t == 0) expect(b, 512), load(s, g, 512, b); if (t == 32) arrive(b); wait(b, 0);",
          "barrier-misuse"},
      Row{"if (t == 0) expect(b, 512), load(s, g, 512, b); __syncthreads(); if (t == 32) arrive(b); wait(b, "
          "0);",
          "proved"},
      Row{"if (t == 0) arrive(b); wait(b, 0); if (t == 127) inval(b);", "barrier-misuse"},
      Row{"if (t == 0) arrive(b); wait(b, 0); __syncthreads(); if (t == 0) inval(b), b[0] = 7;", "proved"},
      Row{"if (t == 0) b[0] = 7, arrive(b);", "barrier-misuse"},
      Row{"if (t == 0) fetch(s, g, b), fetch(s + 64, g, b + 1); wait(b, 0); wait(b + 1, 0);",
          "async-copy-race"},
      Row{R"(asm volatile("bar.sync 16, 128;");)", "barrier-misuse"},
      Row{R"(if (t < 64) asm volatile("bar.sync 1, 48;");)", "barrier-misuse"},
      Row{R"(int all; s[t] = t; asm("{ .reg .pred p; bar.red.popc.u32 %0, 1, 128, 1; }" : "=r"(all)); g[t] = s[all - 1 - t];)",
          "proved"},
      Row{R"(int all; asm("bar.red.popc.u32 %0, 1, 128, 1;" : "=r"(all)); s[t % (all / 2)] = t;)",
          "shared-race"},
      Row{"if (blockIdx.x != 5 && t == 0) arrive(b); wait(b, 0);", "barrier-deadlock"},
      Row{R"(s[t] = t; asm volatile("fence.proxy.async.global;"); __syncthreads();
             if (t == 0) asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(g), "r"(at(s)));)",
          "missing-proxy-fence"});
  INFO(statements);
  CHECK(outcomeOf(statements) == expected);
}

TEST_CASE("a run is no proof where another might go otherwise") {
  const std::string statements =
      GENERATE("for (int i = 0; i < n; ++i) { if (t == 0) fetch(s, g, b); wait(b, i & 1); __syncthreads(); }",
               "if (g[0] != 77777 && t == 0) arrive(b);", "if (t == 0) fetch(s, g, b);",
               "if (t == 0) arrive(b); wait(b, 0); if (t == 127) arrive(b);", "s[atomicAdd(&flag, 1)] = t;");
  INFO(statements);
  CHECK(outcomeOf(statements) == "checked");
}

TEST_CASE("flags order threads by release and acquire, or by fences") {
  const auto [statements, expected] = GENERATE(
      Row{"if (t == 0) { while (!acquire(&flag)) {} g[0] = s[0]; } if (t == 32) s[0] = 1, release(&flag, 1);",
          "checked"},
      Row{"if (t == 0) { while (!acquire(&flag)) {} g[0] = s[0]; } if (t == 32) release(&flag, 1), s[0] = 1;",
          "shared-race"},
      Row{"if (t == 0) s[0] = 1, release(&flag, 1); if (t == 32) acquire(&flag), g[0] = s[0];",
          "shared-race"},
      Row{"volatile int* f = &flag; if (t == 0) s[0] = 1, __threadfence_block(), *f = 1;"
          "if (t == 32) { while (!*f) {} __threadfence_block(); g[0] = s[0]; }",
          "checked"},
      Row{"volatile int* f = &flag; if (t == 0) s[0] = 1, *f = 1; if (t == 32) { while (!*f) {} g[0] = s[0]; "
          "}",
          "shared-race"},
      Row{"if (t % 32 == 0) { while (atomicCAS(&flag, 0, 1)) {} __threadfence_block(); s[0] = t; "
          "__threadfence_block(); atomicExch(&flag, 0); }",
          "checked"},
      Row{"if (t % 32 == 0) { while (atomicCAS(&flag, 0, 1)) {} s[0] = t; atomicExch(&flag, 0); }",
          "shared-race"},
      Row{"if (t == 0) while (!acquire(&flag)) {} __syncthreads(); release(&flag, 1);", "barrier-deadlock"});
  INFO(statements);
  CHECK(outcomeOf(statements) == expected);
}

TEST_CASE("the blocks of a cluster") {
  const std::string relaxed =
      "__cluster_barrier_arrive_relaxed(); __cluster_barrier_wait(); g[t] = *in(rank ^ 1, s + t); meet();";
  const std::string send = R"(if (t == 0 && rank == 0) asm volatile(
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];"
      ::"r"(at(in(1, s))), "r"(at(s)), "r"(at(in(1, b))));
      if (rank == 1) { if (t == 0) expect(b, 512), arrive(b); wait(b, 0); })";
  const auto [statements, expected] = GENERATE_COPY(
      Row{"s[t] = t; __threadfence_cluster();" + relaxed, "proved"},
      Row{"s[t] = t; __threadfence_block();" + relaxed, "shared-race"},
      Row{"atomicAdd(in(0, &flag), 1); meet();", "proved"},
      Row{"atomicAdd_block(in(0, &flag), 1); meet();", "shared-race"}, Row{send + "meet();", "proved"},
      Row{send, "cluster-exit"}, Row{"if (t == 0) arrive(in(rank ^ 1, b));", "cluster-exit"},
      Row{"if (t == 0) arrive(in(rank ^ 1, b)); wait(b, 0);", "proved"},
      Row{"if (t == 0) arrive(b); wait(in(0, b), 0); meet();", "barrier-misuse"},
      Row{"if (t == 0) { release(in(rank ^ 1, &flag), 1); while (!acquire(&flag)) {} }", "checked"},
      Row{"*in(rank + 1, s + t) = t; meet();", "cluster-exit"},
      Row{"if (t < 64) meet(); else __syncthreads();", "barrier-deadlock"},
      Row{"__cluster_barrier_arrive(); meet();", "barrier-misuse"},
      Row{R"(if (t == 0) asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(at(b) & 0xFEFFFFFF)); meet();)",
          "barrier-misuse"});
  INFO(statements);
  CHECK(outcomeOf(statements, 2) == expected);
}

TEST_CASE("a launch attribute gives the size of the cluster") {
  const auto [blocks, expected] = GENERATE(std::pair(2, "proved"), std::pair(4, "shared-race"));
  CHECK(outcome(reportOnSource(fmt::format(R"({}
__global__ void k() {{
  __shared__ int s[2];
  const int rank = __clusterRelativeBlockRank();
  meet();
  if (threadIdx.x == 0) *in(0, s + rank % 2) = rank;
  meet();
}}
void run() {{
  cudaLaunchAttribute attributes[2];
  attributes[0].id = cudaLaunchAttributePriority;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {{{}, 1, 1}};
  const cudaLaunchConfig_t config{{8, 32, 0, nullptr, attributes, 2}};
  cudaLaunchKernelEx(&config, k);
}}
)",
                                           kHelpers, blocks))) == expected);
}

TEST_CASE("the configuration makes instantiations, each with its launch") {
  const Workspace workspace;
  workspace.write("other.cu", "__global__ void unrelated() {}\n");
  workspace.write("jit.cuh", R"(namespace jit {
enum class Mode { Plain, Mirrored };
template <Mode kMode, int kThreads> __global__ void copy(int* g, int rounds) {
  __shared__ int s[kThreads];
  for (int i = 0; i < rounds; ++i) {
    s[threadIdx.x] = g[i];
    asm volatile("bar.sync 1, %0;" ::"n"(kThreads));
    g[threadIdx.x] = s[kMode == Mode::Plain ? threadIdx.x : kThreads - 1 - threadIdx.x];
  }
}
})");
  const auto run = [&](std::string_view settings) {
    workspace.write(".smemlint.yaml", fmt::format("version: 1\nkernels:\n  {}\n", settings));
    return workspace.smemlint({"--format=json", "jit.cuh", "other.cu"});
  };

  const Json kernels = Json::parse(run(R"(copy: {block-dim: 64, arguments: {rounds: 3}}
  copy<Mode::Plain, 96>: {block-dim: 96}
  copy<Mode::Mirrored, 64>:)")
                                       .out)["kernels"];
  REQUIRE(kernels.items().size() == 3);
  CHECK(kernels[0]["verdict"].text() == "flagged");
  CHECK_THAT(kernels[1]["reason"].text(), contains("for blocks of 96 threads and rounds = 3"));

  CHECK_THAT(run("copy<Mode::Lost, 64>:").err,
             contains("instantiation 'copy<Mode::Lost, 64>' does not compile"));
  CHECK_THAT(run("copy<Mode::Plain, 64>: {arguments: {round: 1}}").err,
             contains("an argument 'round', which it does not have"));
}

TEST_CASE("what only nvcc accepts does not cost a template its body") {
  const std::string statement = GENERATE(R"(unsigned id; asm("mov.u32 %0, %smid;" : "=r"(id));)",
                                         R"(if constexpr (sizeof(T) == 9) asm("add.u32 %0, %7;" ::"r"(1));)",
                                         "const unsigned low = (unsigned)s;", "assert(s->missing == 0);",
                                         "struct Part { __device__ Part() {} __device__ Part(const Part&) {} "
                                         "}; struct Whole { Part parts[2]; } a, b = a;");
  INFO(statement);
  CHECK(outcome(reportOnSource(fmt::format(R"(#include <assert.h>
template <class T> __device__ void fill(T* s) {{ {} s[0] = threadIdx.x; }}
__global__ void k() {{ __shared__ int s[1]; fill(s); }}
void run() {{ k<<<1, 64>>>(); }}
)",
                                           statement),
                               {"--", "-DNDEBUG"})) == "shared-race");
}

TEST_CASE("a kernel whose work lies in an instantiation that failed is skipped") {
  CHECK(outcome(reportOnSource(R"(
template <class T> __device__ void work(T* g) { __shared__ T s[1]; s[0] = g->missing; }
__global__ void k(int* g) { work(g); }
)")) == "skipped");
}

}  // namespace
}  // namespace smemlint::test
