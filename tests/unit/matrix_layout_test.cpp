#include "../../src/exec/matrix_layout.h"

#include "harness/catch.h"
#include "harness/random.h"

namespace smemlint::test {
namespace {

using exec::ByteRange;
using exec::byteRanges;

std::uint64_t describe(std::uint64_t start, std::uint64_t leading, std::uint64_t stride,
                       std::uint64_t swizzle) {
  return start / 16 | leading / 16 << 16 | stride / 16 << 32 | swizzle << 62;
}

TEST_CASE("an unswizzled operand is two columns of pieces") {
  CHECK(byteRanges({describe(512, 4096, 128, 0), 16}) == std::vector<ByteRange>{{512, 256}, {4608, 256}});
}

TEST_CASE("a swizzle of pairs of pieces has atoms of four lines") {
  const exec::MatrixOperand operand{describe(0, 1024, 2048, 0) | std::uint64_t{1} << 61, 32, 4};
  CHECK(hasKnownLayout(operand));
  CHECK(byteRanges(operand) == std::vector<ByteRange>{{0, 512}, {2048, 512}});
}

TEST_CASE("a layout is not known if its descriptor has a base offset or a reserved swizzle") {
  CHECK(exec::hasKnownLayout({describe(0, 16, 1024, 1), 8}));
  CHECK_FALSE(exec::hasKnownLayout({describe(0, 16, 1024, 1) | std::uint64_t{1} << 49, 8}));
  CHECK_FALSE(exec::hasKnownLayout({describe(0, 16, 1024, 1) | std::uint64_t{1} << 61, 8}));
}

TEST_CASE("the steps along a swizzled tile take up all of it, and each byte once") {
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    const std::uint64_t swizzle = random.below(3) + 1;
    const std::int64_t width = 256 >> swizzle;
    const auto rows = static_cast<std::int64_t>(8 * (random.below(32) + 1));
    const auto start = static_cast<std::int64_t>(1024 * random.below(64));
    std::vector<int> uses(rows * width / 16);
    for (std::int64_t step = 0; step < width; step += 32) {
      for (const auto [offset, bytes] : byteRanges({describe(start + step, 16, 8 * width, swizzle), rows})) {
        for (std::int64_t at = offset; at < offset + bytes; at += 16) ++uses.at((at - start) / 16);
      }
    }
    REQUIRE(uses == std::vector(uses.size(), 1));
  }
}

}  // namespace
}  // namespace smemlint::test
