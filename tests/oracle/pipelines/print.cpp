#include <fmt/format.h>

#include "pipeline.h"

namespace smemlint::test::pipelines {

const std::string_view kHelpers = R"(
__device__ unsigned own(const void *p) { return __cvta_generic_to_shared(p); }
__device__ unsigned in(int block, const void *p) {
  unsigned mapped;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(own(p)), "r"(block));
  return mapped;
}
__device__ void read(unsigned at) { int v; asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(v) : "r"(at)); }
__device__ void write(unsigned at) {
  asm volatile("st.shared::cluster.u32 [%0], %1; fence.proxy.async;" ::"r"(at), "r"(threadIdx.x + 128 * blockIdx.x));
}
__device__ void load(unsigned to, const void *from, unsigned bar) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];"
               ::"r"(to), "l"(from), "r"(bar));
}
__device__ void store(void *to, unsigned from) {
  asm volatile("fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
               "cp.async.bulk.commit_group;" ::"l"(to), "r"(from));
}
__device__ void await_stores() { asm volatile("cp.async.bulk.wait_group.read 0;"); }
__device__ void init(unsigned bar, int count) { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(bar), "r"(count)); }
__device__ void arrive(unsigned bar) { asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(bar)); }
__device__ void expect(unsigned bar, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], %1;" ::"r"(bar), "r"(bytes));
}
__device__ void wait(unsigned bar, int parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], %1; @!p bra L; }"
               ::"r"(bar), "r"(parity));
}
__device__ void named_sync(int id, int threads) { __syncwarp(); asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads)); }
__device__ void named_arrive(int id, int threads) { __syncwarp(); asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads)); }
__device__ void cluster_sync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;"); }
)";

namespace {

std::string print(const Step& step, int block) {
  using enum Step::Kind;
  const auto address = [&](std::string_view array, int index) {
    return step.block == block ? fmt::format("own(&{}[{}])", array, index)
                               : fmt::format("in({}, &{}[{}])", step.block, array, index);
  };
  const std::string slot = address("slots", step.slot);
  const std::string barrier = address("bars", step.barrier);
  switch (step.kind) {
    case Read: return fmt::format("if (leads) read({});", slot);
    case Write: return fmt::format("if (leads) write({});", slot);
    case Load: return fmt::format("if (leads) load({}, data, {});", slot, barrier);
    case Store: return fmt::format("if (leads) store(data, {});", slot);
    case AwaitStores: return "if (leads) await_stores();";
    case Arrive: return fmt::format("if (leads) arrive({});", barrier);
    case Expect: return fmt::format("if (leads) expect({}, {});", barrier, 16 * step.number);
    case Wait: return fmt::format("if (leads) wait({}, {});", barrier, step.number);
    default:
      return fmt::format("named_{}({}, {});", step.kind == NamedSync ? "sync" : "arrive", 1 + step.barrier,
                         32 * step.number);
  }
}

}  // namespace

std::string print(const Pipeline& pipeline) {
  const std::string meet = pipeline.blocks > 1 ? "  cluster_sync();\n" : "  __syncthreads();\n";
  std::string text = fmt::format(R"(__global__ void __cluster_dims__({}) {}(int4 *data) {{
  __shared__ int4 slots[{}];
  __shared__ unsigned long long bars[{}];
  const bool leads = threadIdx.x % 32 == 0;
  const int warp = blockIdx.x * {} + threadIdx.x / 32;
)",
                                 pipeline.blocks, pipeline.name, kSlots, kBarriers, pipeline.warpsPerBlock);
  for (int barrier = 0; barrier < kBarriers; ++barrier)
    text += fmt::format("  if (threadIdx.x == 0) init(own(&bars[{}]), {});\n", barrier,
                        pipeline.arrivals.at(barrier));
  if (pipeline.meetsAtStart) text += meet;
  for (int warp = 0; warp < std::ssize(pipeline.warps); ++warp) {
    text += fmt::format("  if (warp == {}) {{\n", warp);
    for (const Step& step : pipeline.warps[warp])
      text += "    " + print(step, warp / pipeline.warpsPerBlock) + '\n';
    text += "  }\n";
  }
  if (pipeline.meetsAtEnd) text += meet;
  return text + fmt::format("}}\nvoid launch_{0}(int4 *data) {{ {0}<<<{1}, {2}>>>(data); }}\n", pipeline.name,
                            pipeline.blocks, 32 * pipeline.warpsPerBlock);
}

}  // namespace smemlint::test::pipelines
