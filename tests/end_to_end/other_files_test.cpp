#include "harness/catch.h"
#include "harness/reports.h"
#include "harness/repository.h"

namespace smemlint::test {
namespace {

/// Correct for up to 32 threads, racy beyond, and out of bounds past 256.
constexpr const char* kKernel = R"(__global__ void mirror(float* g) {
  __shared__ float s[256];
  s[threadIdx.x] = g[threadIdx.x];
  __syncwarp();
  g[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}
)";
constexpr const char* kLauncher = "void flip(float* g, int threads) { mirror<<<1, threads>>>(g); }\n";

std::string launchOf(int threads) {
  return fmt::format("__global__ void mirror(float* g);\nvoid run(float* g) {{ mirror<<<1, {}>>>(g); }}\n",
                     threads);
}

struct Files : Repository {
  [[nodiscard]] Json mirror(Strings arguments = {"."}) const {
    arguments.emplace_back("--format=json");
    return kernelNamed(Json::parse(smemlint(arguments).out), "mirror");
  }
};

TEST_CASE_METHOD(Files, "a launch in another file decides, whichever files are named") {
  write("kernel.cu", kKernel);
  write("host.cu", launchOf(32));
  CHECK(mirror()["verdict"].text() == "proved");
  CHECK_THAT(accountOf(mirror()), contains("other files are taken to be all"));
  CHECK(mirror({"kernel.cu"})["reason"].text() == mirror()["reason"].text());

  write("more.cu", launchOf(64));
  CHECK(findings({"kernel.cu"}) == Strings{"kernel.cu:5 shared-race"});
}

TEST_CASE_METHOD(Files, "a launch through a pointer counts, and one that is not followed blocks the proof") {
  write("kernel.cu", kKernel);
  write("host.cu", launchOf(32));
  write("more.cu",
        "__global__ void mirror(float*);\nvoid more() { auto* chosen = mirror; chosen<<<1, 64>>>(nullptr); "
        "}\n");
  CHECK(mirror()["verdict"].text() == "flagged");
  write("more.cu",
        "__global__ void mirror(float*);\nvoid keep(void*);\nvoid more() { keep((void*)mirror); }\n");
  CHECK(mirror()["verdict"].text() == "checked");
}

TEST_CASE_METHOD(Files, "a C++ file launches a kernel that it declares as a plain function") {
  write("kernel.cu", kKernel);
  const auto hostWith = [](int threads) {
    return fmt::format(R"(#include <cuda_runtime.h>
#ifndef __CUDACC__
constexpr int kThreads = {};
#endif
void mirror(float* g);
void run(float* g) {{
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (void*)mirror, kThreads, 0);
  void* arguments[] = {{&g}};
  cudaLaunchKernel((void*)mirror, blocks, kThreads, arguments, 0, nullptr);
}}
)",
                       threads);
  };
  write("host.cpp", hostWith(32));
  CHECK(mirror()["verdict"].text() == "proved");
  write("host.cpp", hostWith(64));
  CHECK(findings({"."}) == Strings{"kernel.cu:5 shared-race"});
}

TEST_CASE_METHOD(Files, "a use in another file that is not followed blocks the proof") {
  write("kernel.cu", kKernel);
  write("host.cu", launchOf(32));
  write("more.cpp", GENERATE("void mirror(float*);\nvoid* table[] = {(void*)mirror};\n",
                             "void mirror(float*);\n#ifdef __CUDACC__\nvoid keep(void*);\n"
                             "void more() { keep((void*)mirror); }\n#endif\n"));
  CHECK(mirror()["verdict"].text() == "checked");
}

TEST_CASE_METHOD(Files, "a launcher that is only lent to a caller in sight has no other callers") {
  const auto withTimer = [&](const char* body) {
    write("kernel.cu", fmt::format("{}{}void keep(void (*)(float*, int));\n"
                                   "template <typename F> void repeat(F f, float* g, int n) {{ {} }}\n"
                                   "void run(float* g) {{ repeat(flip, g, 32); }}\n",
                                   kKernel, kLauncher, body));
    return mirror()["verdict"].text();
  };
  CHECK(withTimer("for (int i = 0; i < 100; ++i) f(g, n);") == "proved");
  CHECK(withTimer("f(g, 2 * n);") == "flagged");
  CHECK(withTimer("f(g, n); keep(f);") != "proved");
  CHECK(withTimer("f(g, n); if (n < 64) repeat(flip, g, 2 * n);") != "proved");
  CHECK(withTimer("f(g, n);\n#ifndef __CUDA_ARCH__\nf(g, 64);\n#endif\n") == "flagged");
}

TEST_CASE_METHOD(Files, "a launch with an open block is proved only for the shapes that the kernel asserts") {
  const auto withAssertion = [&](const char* assertion) {
    write("kernel.cu", fmt::format(R"(#include <assert.h>
__global__ void mirror(float* g, int strict) {{
  __shared__ float s[1024];
  {}
  s[threadIdx.x] = g[threadIdx.x];
  __syncthreads();
  g[threadIdx.x] = s[threadIdx.x ^ 1];
}}
void flip(float* g, int threads, int strict) {{ mirror<<<1, threads>>>(g, strict); }}
)",
                                   assertion));
    return mirror();
  };
  CHECK_THAT(withAssertion("")["reason"].text(), contains("too many block shapes"));
  CHECK(withAssertion("if (strict) assert(blockDim.x == 64);")["verdict"].text() == "checked");
  CHECK_THAT(withAssertion("assert(blockDim.x == 64 || blockDim.x == 96);")["reason"].text(),
             contains("for blocks of 64 or 96 threads"));
  for (const char* holds :
       {"assert(__syncthreads_count(1) == blockDim.x);", "assert(blockDim.x < 17 || __activemask() > 1);"})
    CHECK(withAssertion(holds)["verdict"].text() == "checked");
  CHECK(withAssertion("assert(blockDim.x % 32 == 0);")["verdict"].text() == "proved");
}

TEST_CASE_METHOD(Files, "a launch belongs to the nearest kernel of its name") {
  for (const auto& [folder, threads] : {std::pair("narrow", 32), std::pair("wide", 64)}) {
    write(fmt::format("{}/kernel.cu", folder), kKernel);
    write(fmt::format("{}/host.cu", folder), launchOf(threads));
  }
  CHECK(findings({"."}) == Strings{"wide/kernel.cu:5 shared-race"});
}

TEST_CASE_METHOD(Files, "a kernel with internal linkage has no launch elsewhere") {
  write("kernel.cu", std::string("static ") + kKernel);
  write("host.cu", launchOf(32));
  CHECK(mirror()["verdict"].text() == "flagged");
}

TEST_CASE_METHOD(Files, "a changed launch has its kernel checked") {
  write("kernel.cu", kKernel);
  write("host.cu", launchOf(32));
  commit();
  CHECK(findings({"."}).empty());
  write("host.cu", launchOf(64));
  CHECK(findings({"--changed"}) == Strings{"kernel.cu:5 shared-race"});
}

TEST_CASE_METHOD(Files, "the constants of a caller in C++ reach the launch") {
  write("kernel.cu", std::string(kKernel) + kLauncher);
  write("main.cpp", "void flip(float*, int);\nint main() { int warp = 32; flip(nullptr, warp); }\n");
  CHECK(mirror()["verdict"].text() == "proved");
  CHECK_THAT(accountOf(mirror()), contains("the calls of 'flip'"));

  SECTION("a call with a larger constant is named") {
    write("tool.cpp", "void flip(float*, int);\nvoid tool() { flip(nullptr, 384); }\n");
    CHECK(llvm::is_contained(findings({"."}), "kernel.cu:3 shared-out-of-bounds"));
    CHECK_THAT(smemlint({"."}).out, contains("tool.cpp:2:15: note: with the arguments of this call"));
  }
  SECTION("a call with an open value, or the launcher's address, leaves the size open") {
    const std::string use = GENERATE("void tool(int n) { flip(nullptr, n); }", "auto* exported = &flip;");
    write("tool.cpp", "void flip(float*, int);\n" + use + "\n");
    CHECK(mirror()["verdict"].text() == "flagged");
  }
}

}  // namespace
}  // namespace smemlint::test
