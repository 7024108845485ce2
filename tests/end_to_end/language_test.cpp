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
    {"struct Owner { __device__ void f() { touch(); } };", "Owner a; auto f = &Owner::f; (a.*f)();"},
    {"__device__ void leave(int*) { touch(); }", "int a __attribute__((cleanup(leave))) = 0;"},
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
