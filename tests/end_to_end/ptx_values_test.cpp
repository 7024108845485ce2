#include <fmt/format.h>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

struct Sample {
  std::string_view opcode;
  std::string_view operands;
  std::uint32_t result;  ///< As an H200 computes it.
};

constexpr auto kSamples = std::to_array<Sample>({
    {"prmt.b32", "0x80c17f02, 0x11f23344, 0x3210", 0x80c17f02},
    {"prmt.b32", "0x80c17f02, 0x11f23344, 0x7654", 0x11f23344},
    {"prmt.b32", "0x80c17f02, 0x11f23344, 0x123", 0x027fc180},
    {"prmt.b32", "0x80c17f02, 0x11f23344, 0x8b1f", 0x00ff7f00},
    {"prmt.b32", "0x80c17f02, 0x11f23344, 0x5140", 0x337f4402},
    {"bfe.u32", "0x9234a6f8, 4, 8", 0x0000006f},
    {"bfe.u32", "0x9234a6f8, 28, 8", 0x00000009},
    {"bfe.u32", "0x9234a6f8, 0, 0", 0x00000000},
    {"bfe.u32", "0x9234a6f8, 12, 4", 0x0000000a},
    {"bfe.u32", "0x9234a6f8, 40, 3", 0x00000000},
    {"bfe.u32", "0x9234a6f8, 0, 32", 0x9234a6f8},
    {"bfe.u32", "0x9234a6f8, 0x104, 0x108", 0x0000006f},
    {"bfe.s32", "0x9234a6f8, 4, 8", 0x0000006f},
    {"bfe.s32", "0x9234a6f8, 28, 8", 0xfffffff9},
    {"bfe.s32", "0x9234a6f8, 0, 0", 0x00000000},
    {"bfe.s32", "0x9234a6f8, 12, 4", 0xfffffffa},
    {"bfe.s32", "0x9234a6f8, 40, 3", 0xffffffff},
    {"bfe.s32", "0x9234a6f8, 0, 32", 0x9234a6f8},
    {"bfe.s32", "0x9234a6f8, 0x104, 0x108", 0x0000006f},
    {"bfi.b32", "0xabcd12ef, 0x12345678, 4, 8", 0x12345ef8},
    {"bfi.b32", "0xabcd12ef, 0x12345678, 28, 8", 0xf2345678},
    {"bfi.b32", "0xabcd12ef, 0x12345678, 3, 0", 0x12345678},
    {"bfi.b32", "0xabcd12ef, 0x12345678, 40, 3", 0x12345678},
    {"bfi.b32", "0xabcd12ef, 0x12345678, 0, 32", 0xabcd12ef},
    {"lop3.b32", "0xf0f01234, 0xcccc5678, 0xaaaa9abc, 0xea", 0xeaea9abc},
    {"lop3.b32", "0xf0f01234, 0xcccc5678, 0xaaaa9abc, 0x96", 0x9696def0},
    {"lop3.b32", "0xf0f01234, 0xcccc5678, 0xaaaa9abc, 0x1b", 0x1b1ba98b},
    {"shf.l.wrap.b32", "0x89abcdef, 0x1234567, 0", 0x01234567},
    {"shf.l.wrap.b32", "0x89abcdef, 0x1234567, 5", 0x2468acf1},
    {"shf.l.wrap.b32", "0x89abcdef, 0x1234567, 37", 0x2468acf1},
    {"shf.l.clamp.b32", "0x89abcdef, 0x1234567, 0", 0x01234567},
    {"shf.l.clamp.b32", "0x89abcdef, 0x1234567, 5", 0x2468acf1},
    {"shf.l.clamp.b32", "0x89abcdef, 0x1234567, 37", 0x89abcdef},
    {"shf.r.wrap.b32", "0x89abcdef, 0x1234567, 0", 0x89abcdef},
    {"shf.r.wrap.b32", "0x89abcdef, 0x1234567, 5", 0x3c4d5e6f},
    {"shf.r.wrap.b32", "0x89abcdef, 0x1234567, 37", 0x3c4d5e6f},
    {"shf.r.clamp.b32", "0x89abcdef, 0x1234567, 0", 0x89abcdef},
    {"shf.r.clamp.b32", "0x89abcdef, 0x1234567, 5", 0x3c4d5e6f},
    {"shf.r.clamp.b32", "0x89abcdef, 0x1234567, 37", 0x01234567},
    {"popc.b32", "0x80c17f02", 0x0000000c},
    {"clz.b32", "0xc17f02", 0x00000008},
    {"clz.b32", "0", 0x00000020},
    {"brev.b32", "0x80c17f02", 0x40fe8301},
    {"mul.hi.u32", "0x80c17f02, 0x11f23344", 0x0906aa21},
    {"mul.hi.s32", "0x80c17f02, 0x11f23344", 0xf71476dd},
    {"shl.b32", "0x80c17f02, 7", 0x60bf8100},
    {"shr.u32", "0x80c17f02, 7", 0x010182fe},
    {"shr.s32", "0x80c17f02, 7", 0xff0182fe},
    {"shl.b32", "0x80c17f02, 40", 0x00000000},
    {"shr.u32", "0x80c17f02, 40", 0x00000000},
    {"shr.s32", "0x80c17f02, 40", 0xffffffff},
});

/// One kernel for each sample, named `kN`, that races unless the instruction gives the result plus `error`.
Json reportOnSamples(std::uint32_t error) {
  std::string source = "__shared__ int s[64];\n";
  for (const auto [i, sample] : llvm::enumerate(kSamples)) {
    source += fmt::format(
        R"(__global__ void k{0}() {{ unsigned r; asm("{1} %0, {2};" : "=r"(r)); s[r == {3}u ? threadIdx.x : 0] = threadIdx.x; }})"
        " void run{0}() {{ k{0}<<<1, 64>>>(); }}\n",
        i, sample.opcode, sample.operands, sample.result + error);
  }
  return reportOnSource(source);
}

TEST_CASE("PTX's instructions on bits give what a GPU gives") {
  const Json right = reportOnSamples(0);
  const Json wrong = reportOnSamples(1);
  for (const auto [i, sample] : llvm::enumerate(kSamples)) {
    INFO(sample.opcode << ' ' << sample.operands);
    CHECK(kernelNamed(right, fmt::format("k{}", i))["verdict"].text() == "proved");
    CHECK(kernelNamed(wrong, fmt::format("k{}", i))["verdict"].text() == "flagged");
  }
}

}  // namespace
}  // namespace smemlint::test
