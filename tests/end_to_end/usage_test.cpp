#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

Json firstKernel(const std::string& source, Strings arguments = {}) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  arguments.insert(arguments.end(), {"--format=json", "--usage", "a.cu"});
  return Json::parse(workspace.smemlint(arguments).out)["kernels"][0];
}

Strings rows(const Json& regions) {
  Strings all;
  for (const Json& region : regions.items()) {
    all.push_back(fmt::format("{}::{} {}+{}+{}", region["function"].text(), region["name"].text(),
                              region["offset"].number(), region["bytes"].number(),
                              region["padding"].number()));
  }
  return all;
}

/// A kernel that touches one float for each thread, and its launch unless `size` is empty.
std::string reversal(const std::string& size) {
  std::string kernel = R"(
__global__ void reverse(float* data) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
)";
  if (size.empty()) return kernel;
  return kernel + fmt::format("void run(float* data, int n) {{ reverse<<<1, 128, {}>>>(data); }}", size);
}

TEST_CASE("the usage map places every variable and every part of the dynamic buffer") {
  const Json usage = firstKernel(readSource("testdata/cli/usage.cu"))["usage"];
  CHECK(rows(usage["variables"]) ==
        Strings{"mirrored::mirror 0+1024+0", "blend::signs 1024+250+6", "blend::weights 1280+2048+0"});
  CHECK(rows(usage["dynamic"]["parts"]) == Strings{"blend::rows 0+24576+0", "blend::totals 24576+1024+0"});
  REQUIRE(usage["overlays"].items().size() == 1);
  CHECK(usage["overlays"][0]["variables"][0].number() == 2);
  CHECK(usage["overlays"][0]["variables"][1].number() == 0);
  CHECK(usage["overlays"][0]["saving"].number() == 1024);
}

TEST_CASE("the usage map appears on request, as its page shows it") {
  const Workspace workspace;
  workspace.write("usage.cu", readSource("testdata/cli/usage.cu"));
  const Outcome outcome = workspace.smemlint({"--usage", "--disable=all", "usage.cu"});
  const std::string page = readSource("docs/usage-map.md");
  CHECK(llvm::StringRef(outcome.out).trim().str() ==
        llvm::StringRef(page).split("```text\n").second.split("\n```").first.str());
  CHECK_FALSE(Json::parse(workspace.smemlint({"--format=json", "usage.cu"}).out)["kernels"][0].has("usage"));
}

TEST_CASE("an mbarrier takes static bytes, and an array that is only written takes none") {
  const Json kernel = firstKernel(R"(
#include <cuda/barrier>
__global__ void meet() {
  __shared__ int unread[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  unread[threadIdx.x % 32] = 1;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  barrier.arrive_and_wait();
}
)");
  CHECK(rows(kernel["usage"]["variables"]) == Strings{"meet::barrier 0+8+0"});
}

TEST_CASE("the usage map says what its dynamic size rests on") {
  CHECK(firstKernel(reversal("512"))["usage"]["dynamic"]["basis"].text() == "launch");
  CHECK(firstKernel(reversal("512 + n"))["usage"]["dynamic"]["basis"].text() == "assumed");
  const Json touched = firstKernel(reversal(""), {"--block-dim=96"})["usage"]["dynamic"];
  CHECK(touched["basis"].text() == "touched");
  CHECK(touched["bytes"].number() == 96 * 4);
}

TEST_CASE("shedding the stated bytes gains a block, and one byte fewer does not") {
  for (const std::string arch : {"sm_75", "sm_90"}) {
    const auto occupancy = [&](std::int64_t bytes) {
      return firstKernel(reversal(std::to_string(bytes)), {"--arch", arch})["usage"]["occupancy"];
    };
    constexpr std::int64_t kBytes = 40'000;
    const Json before = occupancy(kBytes);
    const std::int64_t enough = kBytes - before["bytes_to_shed"].number();
    CHECK(before["blocks"].number() == (arch == "sm_75" ? 1 : 5));
    CHECK(occupancy(enough)["blocks"].number() == before["blocks"].number() + 1);
    CHECK(occupancy(enough + 1)["blocks"].number() == before["blocks"].number());
  }
}

TEST_CASE("nothing is to be shed where threads are the limit") {
  const Json occupancy = firstKernel(reversal("512"))["usage"]["occupancy"];
  CHECK(occupancy["blocks"].number() == 2048 / 128);
  CHECK(occupancy["bytes_to_shed"].number() == 0);
}

}  // namespace
}  // namespace smemlint::test
