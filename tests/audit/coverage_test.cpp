#include "coverage.h"

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::test {
namespace {

constexpr std::string_view kEveryLibrary = R"(
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <algorithm>
#include <cstring>
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <iostream>
#include <numeric>
#include <torch/extension.h>
#include <vector>

// CUDA 13 has no macro of this name.
#undef cudaGetDeviceProperties
extern "C" cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int);
)";

Strings idleModelsOf(std::string_view text) {
  const Workspace workspace;
  workspace.write("program.cu", text);
  return audit::idleModels(
      {.file = workspace.path("program.cu"), .cacheFolder = SMEMLINT_BUILD_DIR "/cache"});
}

TEST_CASE("every model is of a function that exists", "[audit]") {
  CHECK(idleModelsOf(kEveryLibrary) == Strings{});
  CHECK(llvm::is_contained(idleModelsOf(""), "nvcuda::wmma::mma_sync"));
}

}  // namespace
}  // namespace smemlint::test
