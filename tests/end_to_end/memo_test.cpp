#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/random.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

/// `Data` mostly makes no difference to shared memory, and each of the other arguments does.
constexpr const char* kTemplate =
    R"(template <typename Data, typename Cell, int kSize, int kStride, bool kWaits, bool kAlike>
__global__ void k(Data* g, int n) {
  __shared__ Cell s[kSize];
  __shared__ int flag;
  for (int i = 0; i < 40; ++i) {
    s[threadIdx.x * kStride % 256] = g[i];
    flag = kAlike ? n : n + threadIdx.x / 64;
    __syncthreads();
    g[threadIdx.x] = s[(threadIdx.x * kStride + n * kStride * 32) % (128 * kStride)] + flag;
    if (kWaits) __syncthreads();
  }
}
)";

TEST_CASE("instantiations that share their runs and proofs give what each gives by itself") {
  Random random;
  const auto oneOf = [&](const Strings& words) { return words[random.below(words.size())]; };
  for (int round = 0; round < 3; ++round) {
    std::string source = kTemplate;
    for (int launch = 0; launch < 40; ++launch) {
      source += fmt::format(
          "void run{}(void* g, int n) {{ using D = {}; k<D, {}, {}, {}, {}, {}><<<1, {}>>>((D*)g, n); }}\n",
          launch, oneOf({"int", "unsigned", "float", "short", "long"}), oneOf({"int", "int", "char"}),
          oneOf({"256", "256", "100"}), oneOf({"1", "1", "2"}), oneOf({"true", "true", "true", "false"}),
          oneOf({"true", "true", "false"}), oneOf({"128", "128", "64"}));
    }
    const Workspace project;
    project.write("a.cu", source);
    CAPTURE(source);
    const std::string alone = project.smemlint({"--format=json", "--no-cache", "a.cu"}).out;
    CHECK_THAT(alone, contains("proved") && contains("shared-race"));
    CHECK(project.smemlint({"--format=json", "a.cu"}).out == alone);
  }
}

}  // namespace
}  // namespace smemlint::test
