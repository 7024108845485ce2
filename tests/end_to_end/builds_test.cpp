#include <fmt/format.h>

#include <filesystem>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOptionalBarrier = R"(__global__ void mirror(float* data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
#ifndef FAST
  __syncthreads();
#endif
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(float* data) { mirror<<<1, 64>>>(data); }
)";

std::string cudaHeaderFolder() {
  const Workspace workspace;
  workspace.write("a.cu", "");
  const std::string command = workspace.smemlint({"--dump-command", "a.cu"}).out;
  return llvm::StringRef(command).split("/cccl\"").first.rsplit('"').second.str();
}

/// Makes a toolkit `cuda` that has the tests' headers, with another text for the definition of its version.
void makeToolkit(const Workspace& workspace, const std::string& definition) {
  const std::string headers = cudaHeaderFolder();
  workspace.write("cuda/include/cuda.h", fmt::format("#if 0\n{1}\n#endif\n#include \"{0}/cuda.h\"\n"
                                                     "#undef CUDA_VERSION\n{1}\n",
                                                     headers, definition));
  for (const fs::path& header : fs::directory_iterator(headers)) {
    if (header.filename() != "cuda.h")
      fs::create_symlink(header, workspace.path("cuda/include") / header.filename());
  }
}

TEST_CASE("a toolkit may be newer than any that Clang knows") {
  const Workspace workspace;
  makeToolkit(workspace, fmt::format("#define CUDA_VERSION {}", GENERATE(13010, 21070)));
  workspace.write("a.cu", kOptionalBarrier);
  const Json report =
      Json::parse(workspace.smemlint({"--no-cache", "--format=json", "--cuda-path=cuda", "a.cu"}).out);
  CHECK(report["compile_errors"].items().empty());
  CHECK(kernelNamed(report, "mirror")["verdict"].text() == "proved");
}

TEST_CASE("headers with which no launch compiles fail the run") {
  const Workspace workspace;
  makeToolkit(workspace, "#define CUDA_VERSION 21070\n#define __cudaPushCallConfiguration renamed");
  workspace.write("a.cu", kOptionalBarrier);
  const Outcome outcome = workspace.smemlint({"--no-cache", "--cuda-path=cuda", "a.cu"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains("no kernel launch compiles with the CUDA headers in"));
}

TEST_CASE("every build of a file is checked, and a finding names its own") {
  const Workspace workspace;
  workspace.write("a.cu", kOptionalBarrier);
  workspace.write("compile_commands.json", R"([
    {"directory": "$ROOT", "file": "a.cu", "command": "nvcc -DNAME=1 -c a.cu -o safe.o"},
    {"directory": "$ROOT", "file": "a.cu", "command": "nvcc -DNAME=1 -c a.cu -o again.o"},
    {"directory": "$ROOT", "file": "a.cu", "command": "nvcc -DNAME=1 -DFAST -c a.cu -o fast.o"}])");
  const Outcome outcome = workspace.smemlint({"--dump-command", "a.cu"});
  CHECK(outcome.status == 1);
  CHECK(llvm::StringRef(outcome.out).count("-fsyntax-only") == 2);
  CHECK_THAT(outcome.out, contains("in the build with -DFAST\n"));
  CHECK(outcome.err == "1 kernel in 1 file: 1 flagged; 1 error, 1 fixable with --fix --unsafe-fixes\n");
}

TEST_CASE("a toolkit on the include path is no code of the user's") {
  const Workspace workspace;
  workspace.write("a.cu", R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half* in, float* out) {
  __shared__ __align__(32) half tile[256];
  tile[threadIdx.x] = in[threadIdx.x];
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  load_matrix_sync(a, tile, 16);
  out[threadIdx.x] = a.x[0];
})");
  fs::create_directories(workspace.path("other"));
  fs::copy(cudaHeaderFolder(), workspace.path("other/include"), fs::copy_options::recursive);
  const Outcome outcome = workspace.smemlint({"--no-cache", "--strict", "-Iother/include", "a.cu"});
  CHECK_THAT(outcome.out, contains("[shared-race]"));
  CHECK_THAT(outcome.err, contains("1 flagged"));
}

TEST_CASE("a kernel that goes to a library's host code may be opted in there") {
  const Workspace workspace;
  workspace.write("sys/opt_in.h", R"(template <class Kernel> void allow(Kernel kernel, int bytes) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}
template <auto kernel> struct Large { static inline const bool allowed = (allow(kernel, 65536), true); };)");
  const std::string head = R"(#include <opt_in.h>
__global__ void fill() { extern __shared__ int tile[]; tile[threadIdx.x] = 0; }
)";
  workspace.write("with.cu", head + "void run() { allow(fill, 65536); fill<<<1, 32, 65536>>>(); }");
  workspace.write("without.cu", head + "void run() { fill<<<1, 32, 65536>>>(); }");
  workspace.write("member.cu", head + "void run() { if (Large<fill>::allowed) fill<<<1, 32, 65536>>>(); }");
  CHECK(workspace.smemlint({"with.cu", "member.cu", "--", "-isystem", "sys"}).status == 0);
  CHECK(workspace.smemlint({"without.cu", "--", "-isystem", "sys"}).status == 1);
}

}  // namespace
}  // namespace smemlint::test
