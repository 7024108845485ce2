#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "harness/catch.h"
#include "harness/reports.h"
#include "smemlint/project/compiler_flags.h"

namespace smemlint::test {
namespace {

constexpr const char* kTwoArchitectures =
    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";

/// A kernel `k` that races unless `middle` is a barrier.
std::string mirror(std::string_view head, std::string_view middle) {
  return fmt::format(R"({}
__global__ void k(int* v) {{
  __shared__ int s[64];
  s[threadIdx.x] = v[threadIdx.x];
{}
  v[threadIdx.x] = s[63 - threadIdx.x];
}}
void run(int* v) {{ k<<<1, 64>>>(v); }}
)",
                     head, middle);
}

std::string barrierIf(std::string_view condition) {
  return fmt::format("#if {}\n__syncthreads();\n#endif", condition);
}

Json reportWith(const std::string& source, const std::string& flags) {
  return reportOnSource(source, project::splitCommand("-- " + flags));
}

std::string messagesOf(const Json& list) {
  std::string messages;
  for (const Json& entry : list.items()) messages += entry["message"].text() + "\n";
  return messages;
}

TEST_CASE("a file sees the macros of the build's compiler") {
  const auto [flags, condition] = GENERATE(table<std::string, std::string>({
      {"",
       "__GNUC__ >= 7 && __GNUC_PREREQ(7, 0) && !defined(__clang__) && !defined(__CUDA__) && "
       "!defined(__NVPTX__)"},
      {"",
       "__NVCC__ && __NVCC_DIAG_PRAGMA_SUPPORT__ && CUDA_DOUBLE_MATH_FUNCTIONS && linux && "
       "!defined(__OPTIMIZE__)"},
      {"-std=c++17", "defined(__STRICT_ANSI__) && !defined(linux)"},
      {"-ccbin /usr/bin/g++-9", "__GNUC__ == 9"},
      {"-ccbin clang++", "defined(__clang__) && defined(__NVCC__)"},
      {"--cuda-gpu-arch=sm_80", "defined(__clang__) && defined(__CUDA__) && !defined(__NVCC__)"},
      {"-O3 -Xcompiler -fopenmp,-mavx2,-fno-rtti",
       "_OPENMP && __OPTIMIZE__ && __AVX__ && !defined(__GXX_RTTI)"},
      {"-Xcompiler -fopenmp -U_OPENMP", "!defined(_OPENMP)"},
      {"-arch=lto_80", "__CUDA_ARCH__ == 800"},
      {"-arch=sm_100f", "__CUDA_ARCH_FAMILY_SPECIFIC__ == 1000 && !defined(__CUDA_ARCH_FEAT_SM100_ALL)"},
      {"-arch=sm_130a",
       "__CUDA_ARCH__ == 1300 && __CUDA_ARCH_FEAT_SM130_ALL && !defined(__CUDA_ARCH_FEAT_SM121_ALL)"},
  }));
  INFO(flags << ": " << condition);
  const Json report = reportWith(mirror("#include <cfloat>", barrierIf(condition)), flags);
  CHECK(messagesOf(report["compile_errors"]).empty());
  CHECK(kernelNamed(report, "k")["verdict"].text() == "proved");
}

TEST_CASE("a system header sees Clang's macros, and leaves what a file has done to them") {
  const Workspace workspace;
  workspace.write("sys/lib.h", "#ifdef __clang__\n#define LIB_SAW_CLANG 1\n#endif\n");
  workspace.write(
      "a.cu", mirror("#undef __GNUC__\n#include <lib.h>", barrierIf("LIB_SAW_CLANG && !defined(__GNUC__)")));
  CHECK(workspace.smemlint({"a.cu", "--", "-isystem", "sys"}).status == 0);
}

TEST_CASE("nvcc's variables of the environment count") {
  const Workspace workspace;
  workspace.write("a.cu", mirror("", barrierIf("LEVEL == 2")));
  CHECK(workspace.smemlint({"a.cu", "-DLEVEL=1"}, {"NVCC_APPEND_FLAGS=-DLEVEL=2"}).status == 0);
  CHECK(workspace.smemlint({"a.cu", "-DLEVEL=1"}, {"NVCC_PREPEND_FLAGS=-DLEVEL=2"}).status == 1);
}

TEST_CASE("a macro whose value is a guess is a condition of the proof") {
  const auto conditions = [](const std::string& test, const std::string& flags) {
    return messagesOf(kernelNamed(reportWith(mirror("", barrierIf(test)), flags), "k")["assumptions"]);
  };
  CHECK_THAT(conditions("__GNUC__ >= 11", ""), contains("usual values"));
  CHECK_THAT(conditions("__GNUC__ >= 11", "-ccbin=g++-13"), !contains("usual values"));
  CHECK_THAT(conditions("__GNUC__ >= 5", ""), !contains("usual values"));
}

TEST_CASE("a flag that can change a kernel and is not honoured is named") {
  const Json report = reportWith(mirror("", "__syncthreads();"), "-Xcompiler -fshort-enums");
  CHECK_THAT(messagesOf(report["notices"]), contains("-fshort-enums"));
  CHECK_THAT(messagesOf(kernelNamed(report, "k")["assumptions"]), contains("-fshort-enums"));
}

TEST_CASE("a race that only one architecture of the build has is found") {
  const auto [head, middle] = GENERATE(table<std::string, std::string>({
      {"", barrierIf("__CUDA_ARCH__ >= 900")},
      {"", barrierIf("__CUDA_ARCH__ / 100 == 9")},
      {"", "#if 0\n#elif 900 <= __CUDA_ARCH__\n__syncthreads();\n#endif"},
      {"", "#ifdef __CUDA_ARCH__\nif (__CUDA_ARCH__ > 800) __syncthreads();\n#endif"},
      {"#define HOPPER (__CUDA_ARCH__ >= 900)", barrierIf("HOPPER")},
      {"#if __CUDA_ARCH__ < 900\n#define OLD\n#endif", barrierIf("!defined(OLD)")},
      {"#if __CUDA_ARCH__ < 900\n#define MEET\n#else\n#define MEET __syncthreads();\n#endif", "MEET"},
      {"#if __CUDA_ARCH__ < 900\nconstexpr int kNew = 0;\n#else\nconstexpr int kNew = 1;\n#endif\n"
       "constexpr bool kMeet = kNew;",
       "if (kMeet) __syncthreads();"},
      {"__device__ void meet() {\n" + barrierIf("__CUDA_ARCH__ >= 900") + "\n}", "meet();"},
      {"__device__ void meet(double) { __syncthreads(); }\n#if __CUDA_ARCH__ < 900\n__device__ void "
       "meet(int) {}\n#endif",
       "meet(1);"},
      {"template <int> struct Way { static constexpr bool meets = true; };\n#if __CUDA_ARCH__ < 900\n"
       "template <> struct Way<1> { static constexpr bool meets = false; };\n#endif\nusing Chosen = Way<1>;",
       "if (Chosen::meets) __syncthreads();"},
      {"#if __CUDA_ARCH__ < 900\n#include \"old.h\"\n#endif", barrierIf("!defined(OLD)")},
      {"#define AT_LEAST(n) (__CUDA_ARCH__ >= n * 10)", barrierIf("AT_LEAST(90)")},
      {"#define MEET __syncthreads();\n#if __CUDA_ARCH__ < 900\n#undef MEET\n#define MEET\n#endif", "MEET"},
      {"#if __CUDA_ARCH__ >= 700\n#if __CUDA_ARCH__ >= 900\n#define LEVEL 2\n#else\n#define LEVEL "
       "1\n#endif\n#endif",
       barrierIf("LEVEL > 1")},
      {"struct Gate { __device__ ~Gate() {\n" + barrierIf("__CUDA_ARCH__ >= 900") + "\n} };", "Gate{};"},
      {"struct Gate { bool meets = __CUDA_ARCH__ + 0 >= 900; };", "if (Gate().meets) __syncthreads();"},
      {"enum { kFirst = __CUDA_ARCH__ / 100, kNext };", "if (kNext == 10) __syncthreads();"},
      {"__device__ void meet(int arch = __CUDA_ARCH__) { if (arch >= 900) __syncthreads(); }", "meet();"},
      {"template <int A = __CUDA_ARCH__> struct Way { static constexpr bool meets = A >= 900; };",
       "if (Way<>::meets) __syncthreads();"},
      {"template <int A = __CUDA_ARCH__> __device__ void meet() { if (A >= 900) __syncthreads(); }",
       "meet();"},
      {"template <int A> struct Way { static constexpr bool meets = A >= 900; };\nstruct Ours : "
       "Way<__CUDA_ARCH__> {};",
       "if (Ours::meets) __syncthreads();"},
      {"#include <nv/target>", "NV_IF_TARGET(NV_PROVIDES_SM_90, (__syncthreads();))"},
  }));
  INFO(head << "\n" << middle);
  const Workspace workspace;
  workspace.write("a.cu", mirror(head, middle));
  workspace.write("old.h", "#define OLD\n");
  // With none named, every architecture that the code tells apart counts.
  const Strings flags = project::splitCommand(GENERATE(kTwoArchitectures, ""));
  Strings arguments{"a.cu", "--"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const Outcome outcome = workspace.smemlint(arguments);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, contains("in the build with -arch="));
  CHECK(workspace.smemlint({"a.cu", "--arch=sm_90"}).status == 0);
}

TEST_CASE("a kernel that is the same for all architectures of the build is proved") {
  const auto [head, middle] = GENERATE(table<std::string, std::string>({
      {"", barrierIf("defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700")},
      {"#if __CUDA_ARCH__ < 600\n#define MEET\n#else\n#define MEET __syncthreads();\n#endif", "MEET"},
      {"__device__ void other() {\n#if __CUDA_ARCH__ >= 900\n__threadfence();\n#endif\n}",
       "__syncthreads();"},
  }));
  INFO(head << "\n" << middle);
  const Json report = reportWith(mirror(head, middle), kTwoArchitectures);
  CHECK(kernelNamed(report, "k")["verdict"].text() == "proved");
  CHECK(messagesOf(report["notices"]).empty());
}

TEST_CASE("a kernel that only some architectures have is checked or named") {
  const std::string source = "#if __CUDA_ARCH__ < 900\n" + mirror("", "") + "#endif\n";
  CHECK(kernelNamed(reportWith(source, kTwoArchitectures), "k")["verdict"].text() == "flagged");
  CHECK_THAT(messagesOf(reportWith(source, "-arch=sm_90")["notices"]),
             contains("only if __CUDA_ARCH__ < 900"));
}

TEST_CASE("another architecture costs a parse only if it can change a kernel") {
  const auto parses = [](const std::string& head, const std::string& middle) {
    const Workspace workspace;
    workspace.write("a.cu", mirror(head, middle));
    return llvm::StringRef(workspace.smemlint({"--dump-command", "a.cu"}).out).count("--cuda-gpu-arch");
  };
  CHECK(parses("", barrierIf("__CUDA_ARCH__ >= 700")) == 1);
  CHECK(parses("", barrierIf("__CUDA_ARCH__ >= 900")) == 2);
  CHECK(parses("", "#if __CUDA_ARCH__ >= 1000\nv[1] = 0;\n#elif __CUDA_ARCH__ >= 800\nv[0] = 0;\n#endif") ==
        3);
  CHECK(parses(
            "__device__ float fast(float x) {\n#if __CUDA_ARCH__ >= 800\nx = __expf(x);\n#endif\nreturn x; }",
            "__syncthreads(); fast(1);") == 1);
  CHECK(parses("__global__ void plain(int* v) {\n#if __CUDA_ARCH__ >= 800\nv[0] = 1;\n#endif\n}",
               "__syncthreads();") == 1);
}

TEST_CASE("code need compile only for the architectures that the user names") {
  const std::string source = mirror("", "__syncthreads();\n#if __CUDA_ARCH__ < 900\nunsupported();\n#endif");
  const Json unnamed = reportWith(source, "");
  CHECK(kernelNamed(unnamed, "k")["verdict"].text() == "proved");
  CHECK_THAT(messagesOf(unnamed["notices"]), contains("not checked in the build with -arch=sm_80"));
  CHECK(kernelNamed(reportWith(source, kTwoArchitectures), "k")["verdict"].text() == "skipped");
}

TEST_CASE("a stub does not stand in for a body that does not compile") {
  const Json report = reportWith(R"(__global__ void k(int* x) {
#if __CUDA_ARCH__ >= 1000
  __shared__ int s[32];
  s[threadIdx.x] = unsupported(x);
#endif
}
)",
                                 "");
  CHECK_THAT(messagesOf(report["skipped"]), contains("in the build with -arch=sm_100a"));
}

TEST_CASE("a kernel under a conditional is checked in a build that takes it") {
  const auto [before, after, flags] = GENERATE(table<std::string, std::string, std::string>({
      {"#ifdef USE_CUDA", "#endif", "-DUSE_CUDA"},
      {"#if defined(USE_ROCM) || defined(WITH_GPU)", "#endif", "-DWITH_GPU"},
      {"#ifndef FAST\n#else", "#endif", "-DFAST"},
      {"#if A && !defined(B)\n#if MODE == 3", "#endif\n#endif", "-DA -DMODE=3"},
      {"#ifndef WAY\n#define WAY 1\n#endif\n#if WAY == 1\n#elif WAY == 2", "#endif", "-DWAY=2"},
      {"#ifdef OUTER\n#define INNER\n#endif\n#ifdef INNER", "#endif", "-DOUTER"},
  }));
  INFO(before);
  const Json report = reportWith(before + mirror("", "") + after + "\n", "");
  CHECK_THAT(messagesOf(report["findings"][0]["related"]), contains("in the build with " + flags + "\n"));
  CHECK(messagesOf(report["notices"]).empty());
}

TEST_CASE("a kernel that no flag is known to compile is named with its condition") {
  const auto [before, flags, condition] = GENERATE(table<std::string, std::string, std::string>({
      {"#if CUDART_VERSION < 9000", "", "CUDART_VERSION < 9000"},
      {"#if __has_include(<absent.h>)", "", "__has_include"},
      {"#define FAST 0\n#if FAST", "", "FAST"},
      {"#if MODE == 2", "-DMODE=1", "MODE == 2"},
      {"#ifdef TILE\n__device__ int sized[TILE];", "", "defined TILE"},
  }));
  INFO(before);
  const Json report = reportWith(before + mirror("", "") + "#endif\n", flags);
  CHECK(report["kernels"].items().empty());
  CHECK_THAT(messagesOf(report["notices"]),
             contains("'k' is not checked: it is compiled only if " + condition));
}

TEST_CASE("code for another platform, or for none, is left alone") {
  const std::string before =
      GENERATE("#if 0", "#ifdef __HIP_PLATFORM_AMD__", "#ifndef __CUDACC__", "#if defined(USE_ROCM) && FAST",
               "#ifdef _WIN32", "#ifdef USE_HIP\n#define WAVE\n#endif\n#ifdef WAVE", "#if 1\n#else");
  INFO(before);
  const Json report = reportWith(before + mirror("", "") + "#endif\n", "");
  CHECK(report["kernels"].items().empty());
  CHECK(messagesOf(report["notices"]).empty());
}

}  // namespace
}  // namespace smemlint::test
