#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

/// C++ that calls `touch()` where no call is spelled out, or through something that must be resolved.
struct Construct {
  std::string_view declarations;
  std::string_view statements;
};

constexpr std::string_view kGuard = "struct Guard { __device__ ~Guard() { touch(); } };";

constexpr auto kConstructs = std::to_array<Construct>({
    {kGuard, "Guard a;"},
    {kGuard, "Guard a[2];"},
    {kGuard, "Guard{};"},
    {kGuard, "const Guard& a = Guard{};"},
    {kGuard, "Guard a; if (n > 0) return; return;"},
    {kGuard, "for (int i = 0; i < 3; ++i) { Guard a; break; }"},
    {kGuard, "for (int i = 0; i < 1; ++i) { Guard a; continue; }"},
    {kGuard, "{ Guard a; goto end; } end:;"},
    {kGuard, "switch (n) { default: { Guard a; break; } }"},
    {kGuard, "for (Guard a; false;) {}"},
    {kGuard, "if (Guard a; false) {}"},
    {kGuard, "struct Outer { Guard inner; } a;"},
    {kGuard, "struct Derived : Guard {} a;"},
    {kGuard, "[](Guard) {}(Guard{});"},
    {kGuard, "delete new Guard;"},
    {kGuard, "alignas(8) char room[8]; (new (room) Guard)->~Guard();"},
    {"struct Maker { __device__ Maker() { touch(); } };", "Maker a[2];"},
    {"struct Maker { __device__ Maker() { touch(); } };", "alignas(8) char room[8]; new (room) Maker[2];"},
    {"struct Member { int value = touch(); };", "Member a;"},
    {"struct Member { int first; int second = touch(); };", "Member a{1};"},
    {"__device__ void f(int = touch()) {}", "f();"},
    {"struct Number { __device__ operator int() const { return touch(); } };", "n += Number{};"},
    {"struct Copy { Copy() = default; __device__ Copy(const Copy&) { touch(); } };", "Copy a; [a] {}();"},
    {"", "int (*f)() = [] { return touch(); }; f();"},
    {"", "int (*table[])() = {touch, touch}; table[n & 1]();"},
    {"struct Base { __device__ virtual void f() {} }; struct Child : Base { __device__ void f() override { "
     "touch(); } };",
     "Child child; Base& base = child; base.f();"},
});

/// One kernel for each construct, named `cN::k`, in which `touch` stores to the given element.
Json reportOnConstructs(std::string_view element) {
  std::string source = "#include <new>\n__shared__ int s[64];\n";
  for (const auto [i, construct] : llvm::enumerate(kConstructs)) {
    source += fmt::format(
        "namespace c{} {{ __device__ int touch() {{ return s[{}] = threadIdx.x; }} {} __global__ void k(int "
        "n) {{ {} }}"
        " void run() {{ k<<<1, 64>>>(1); }} }}\n",
        i, element, construct.declarations, construct.statements);
  }
  return reportOnSource(source);
}

TEST_CASE("code that C++ runs implicitly is examined") {
  const auto [element, verdict] = GENERATE(std::pair("0", "flagged"), std::pair("threadIdx.x", "proved"));
  std::vector<Json> kernels = reportOnConstructs(element)["kernels"].items();
  std::erase_if(kernels, [](const Json& kernel) { return kernel["kind"].text() != "kernel"; });
  REQUIRE(kernels.size() == kConstructs.size());
  for (const auto [kernel, construct] : llvm::zip(kernels, kConstructs)) {
    INFO(construct.statements << " " << kernel["reason"].text());
    CHECK(kernel["uses_shared"].flag());
    CHECK(kernel["verdict"].text() == verdict);
  }
}

/// One kernel for each text, in which `s` is shared, `t` is the thread and `i` is free.
std::vector<Json> kernelsWith(std::span<const std::string_view> texts) {
  std::string source;
  for (const auto [i, text] : llvm::enumerate(texts)) {
    source += fmt::format(
        "__global__ void k{0}(int n) {{ __shared__ int4 room[64]; int* s = (int*)room; int t = threadIdx.x, "
        "i;\n{1}\n}}\n"
        "void run{0}() {{ k{0}<<<1, 64>>>(8); }}\n",
        i, text);
  }
  std::vector<Json> kernels = reportOnSource(source)["kernels"].items();
  REQUIRE(kernels.size() == texts.size());
  return kernels;
}

TEST_CASE("a fault that rests on the exact meaning of an operation is not proved away") {
  constexpr auto kFaults = std::to_array<std::string_view>({
      "struct { int* p; } a{s}, b; memcpy(&b, &a, n); *b.p = t;",
      "struct { int *p, *q; } a{s, s}, b; *(float4*)&b = *(float4*)&a; *b.p = t;",
      "struct Owner { int* s; __device__ void f() { *s = threadIdx.x; } } a{s}; auto f = &Owner::f; "
      "(a.*f)();",
      "*(int*)(size_t)(double)(size_t)s = t;",
      "s[0] = __float_as_int(t < 32 ? 0.0f : -0.0f);",
      "s[__mul24(t, 1 << 24)] = t;",
      "s[__umul24(t << 24, 1) >> 24] = t;",
      "if (((__int128)t << 64 >> 64) < 5) __syncthreads();",
      R"(if (printf("%d", t) > 0) s[0] = t;)",
      R"(s[t] = t; printf("%s", (char*)s);)",
      "#ifdef __clang__\ns[t] = t;\n#else\ns[0] = t;\n#endif",
      R"(asm("{.reg .pred p, q; setp.eq.s32 p|q, %1, 0; selp.s32 %0, 1, 0, q;}" : "=r"(i) : "r"(t)); if (i) __syncthreads();)",
      R"(asm("{.reg .u32 r; mov.u32 r, 0; {.reg .u32 r; mov.u32 r, %1;} mov.u32 %0, r;}" : "=r"(i) : "r"(t)); s[i] = t;)",
      R"(asm(".reg .u32 r; mov.u32 r, %0;" :: "r"(t)); asm("mov.u32 %0, r;" : "=r"(i)); if (i < 5) __syncthreads();)",
      R"(asm("add.cc.u32 %0, %1, -16; addc.u32 %0, 0, 0;" : "=r"(i) : "r"(t)); if (i) __syncthreads();)",
      R"(asm("add.sat.s32 %0, %1, 2147483640;" : "=r"(i) : "r"(t)); s[i & 255] = t;)",
      R"(asm("cvt.u8.u32 %0, %1;" : "=r"(i) : "r"(t << 8)); s[i >> 8] = t;)",
      R"(if (t == 0) asm("{.reg .b128 v; ld.b128 v, [%0];}" :: "l"(s)); if (t == 32) s[3] = 3;)",
      R"(if (t == 0) asm("{.reg .v4 .u32 v; ld.v4.u32 v, [%0];}" :: "l"(s)); if (t == 32) s[3] = 3;)",
  });
  for (const auto [kernel, text] : llvm::zip(kernelsWith(kFaults), kFaults)) {
    INFO(text);
    CHECK(kernel["verdict"].text() != "proved");
  }
}

TEST_CASE("correct code that rests on the exact meaning of an operation is not flagged") {
  constexpr auto kCorrect = std::to_array<std::string_view>({
      "s[(int)((__int128)t << 64 >> 64)] = t;",
      "s[__mul24(t, -1) + 63] = t;",
      R"(asm("{.reg .pred p; shfl.sync.idx.b32 %0|p, %1, 0, 31, -1; selp.s32 %0, 1, 0, p;}" : "=r"(i) : "r"(t)); if (i) __syncthreads();)",
      R"(asm("{.reg .pred p; setp.lt.s32 p, %1, 0; vote.sync.uni.pred p, p, -1; selp.s32 %0, 1, 0, p;}" : "=r"(i) : "r"(t)); if (!i) s[0] = t;)",
      R"(asm("cvt.sat.u8.s32 %0, %1;" : "=r"(i) : "r"(t + 250)); s[i] = 1;)",
      R"(asm("{.reg .u32 r; mov.u32 r, %1; {.reg .u32 r; mov.u32 r, 0;} mov.u32 %0, r;}" : "=r"(i) : "r"(t)); s[i] = t;)",
  });
  for (const auto [kernel, text] : llvm::zip(kernelsWith(kCorrect), kCorrect)) {
    INFO(text);
    CHECK(kernel["verdict"].text() != "flagged");
  }
}

TEST_CASE("a kernel that uses a broken declaration is not proved") {
  const auto [declaration, use] =
      GENERATE(std::pair("struct Guard { Unknown u; __device__ ~Guard() { __syncthreads(); } };",
                         "if (t < 5) { Guard g; }"),
               std::pair("__device__ void f(float, int*) {} __device__ void f(int, int* s, Unknown = 0) { *s "
                         "= threadIdx.x; }",
                         "f(1, s);"),
               std::pair("enum { kFirst = UNKNOWN, kSecond };", "s[t * kSecond] = t;"),
               std::pair("template <class> struct Step { enum { v = 1 }; }; template <> struct Step<Unknown> "
                         "{ enum { v }; };",
                         "s[t * Step<int>::v] = t;"));
  INFO(declaration);
  const Json report = reportOnSource(fmt::format(
      "{}\n__global__ void k() {{ __shared__ int s[256]; int t = threadIdx.x; {} }}\n", declaration, use));
  CHECK(kernelNamed(report, "k")["verdict"].text() != "proved");
}

TEST_CASE("the macros that nvcc defines choose the code that is examined") {
  using Row = std::pair<std::string, Strings>;
  const auto [condition, arguments] =
      GENERATE(Row{"defined(__NVCC__)", {}}, Row{"__CUDACC_VER_MAJOR__ >= 12", {}},
               Row{"__CUDA_API_VER_MAJOR__ >= 12", {}}, Row{"__CUDA_ARCH_LIST__ == 800", {"--arch=sm_80"}},
               Row{"defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDA_ARCH_SPECIFIC__ == 900", {"--arch=sm_90a"}},
               Row{"!defined(__CUDA_ARCH_FEAT_SM90_ALL)", {"--arch=sm_90"}});
  INFO(condition);
  const Json report = reportOnSource(fmt::format("__global__ void k() {{\n#if {}\n  if (threadIdx.x < 32) "
                                                 "__syncthreads();\n#endif\n  __syncwarp();\n}}\n",
                                                 condition),
                                     arguments);
  CHECK(kernelNamed(report, "k")["verdict"].text() == "flagged");
}

TEST_CASE("NDEBUG removes what an assertion does") {
  const std::string source =
      "#include <cassert>\n"
      "__global__ void k(int* v) { __shared__ int s[64]; s[threadIdx.x] = v[threadIdx.x];"
      " assert(__syncthreads_and(1)); v[threadIdx.x] = s[63 - threadIdx.x]; }\n"
      "void run(int* v) { k<<<1, 64>>>(v); }\n";
  CHECK(kernelNamed(reportOnSource(source), "k")["verdict"].text() == "proved");
  CHECK(kernelNamed(reportOnSource(source, {"-DNDEBUG"}), "k")["verdict"].text() == "flagged");
}

}  // namespace
}  // namespace smemlint::test
