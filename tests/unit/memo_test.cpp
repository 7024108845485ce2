#include "smemlint/support/memo.h"

#include "harness/catch.h"

namespace smemlint::test {
namespace {

struct Shape {
  std::vector<int> extents;
  std::shared_ptr<const int> scale;
};

int calls = 0;

int volume(const Shape& shape) {
  ++calls;
  int product = *shape.scale;
  for (const int extent : shape.extents) product *= extent;
  return product;
}

int rank(const Shape& shape) { return static_cast<int>(shape.extents.size()); }

TEST_CASE("a memo calls a function once for equal arguments, and tells apart all that they hold") {
  const auto shape = [](std::vector<int> extents, int scale) {
    return Shape{std::move(extents), std::make_shared<int>(scale)};
  };
  Memo memo;
  calls = 0;
  CHECK(memo.call<volume>(shape({2, 3}, 1)) == 6);
  CHECK(memo.call<volume>(shape({2, 3}, 1)) == 6);
  CHECK(calls == 1);
  CHECK(memo.call<volume>(shape({2, 4}, 1)) == 8);
  CHECK(memo.call<volume>(shape({2, 3}, 2)) == 12);
  CHECK(memo.call<rank>(shape({2, 3}, 1)) == 2);
}

}  // namespace
}  // namespace smemlint::test
