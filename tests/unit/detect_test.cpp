#include "harness/catch.h"
#include "harness/small_kernel.h"

namespace smemlint::test {
namespace {

using ir::Op;
using ir::Value;
using Kind = SmallKernel::Kind;
using Kinds = std::vector<Kind>;

facts::Hazard onlyHazard(const SmallKernel& k, std::uint32_t threads) {
  const detect::ObservedRun watched = k.watch(threads);
  REQUIRE(watched.seen.hazards.size() == 1);
  return watched.seen.hazards.front().second.hazard;
}

TEST_CASE("a race names both threads and the byte, and whether it stays within a warp") {
  const std::int64_t distance = GENERATE(1, 32);
  SmallKernel k;
  k.store(k.rank, k.rank);
  k.load(k.apply(Op::Xor, k.rank, distance));
  const facts::Hazard race = onlyHazard(k, 64);
  CHECK(race.kind == Kind::Race);
  CHECK((race.first.thread ^ race.second.thread) == distance);
  CHECK(race.first.offset == 4 * race.first.thread);
  CHECK(race.withinWarp == (distance == 1));
}

TEST_CASE("stores to one word race unless they agree") {
  const bool agree = GENERATE(true, false);
  SmallKernel k;
  k.store(k.number(0), agree ? k.number(5) : k.rank);
  CHECK(k.hazards(64) == (agree ? Kinds{} : Kinds{Kind::Race}));
}

TEST_CASE("an access is out of bounds from the first byte past its array") {
  SmallKernel k;
  k.store(k.apply(Op::Add, k.rank, SmallKernel::kWords - 32), k.rank);
  CHECK(k.hazards(32).empty());
  CHECK(onlyHazard(k, 33).kind == Kind::OutOfBounds);
  CHECK(onlyHazard(k, 40).first.thread == 32);
}

TEST_CASE("a read is uninitialised unless a store, or code that is not modelled, came first") {
  SmallKernel k;
  k.inThreads(0, 16, [&] { k.store(k.rank, k.rank); });
  const bool opaque = GENERATE(true, false);
  if (opaque) k.build.emit({.op = Op::Opaque, .mode = ir::mode(ir::OpaqueKind::Memory)});
  k.load(k.rank);
  CHECK(k.hazards(16).empty());
  CHECK(k.hazards(17) == (opaque ? Kinds{} : Kinds{Kind::Uninitialized}));
}

TEST_CASE("an access must keep the alignment of its site") {
  const std::int64_t stride = GENERATE(3, 4);
  SmallKernel k;
  k.program.sites.push_back({.align = 16});
  k.build.emit({.op = Op::Store,
                .type = ir::Type::U32,
                .site = 1,
                .args = {k.element(k.apply(Op::Mul, k.rank, stride)), k.rank}});
  CHECK(k.hazards(8) == (stride == 4 ? Kinds{} : Kinds{Kind::Misaligned}));
}

TEST_CASE("a barrier diverges if threads pass it by, but not if they have returned before") {
  SmallKernel k;
  const bool returns = GENERATE(true, false);
  if (returns) k.inThreads(32, 64, [&] { k.emit(Op::Exit); });
  k.inThreads(0, 32, [&] { k.emit(Op::Barrier); });
  CHECK(k.hazards(32).empty());
  CHECK(k.hazards(64) == Kinds{returns ? Kind::EarlyExit : Kind::Divergence});
}

TEST_CASE("a shared address escapes when it is stored in global memory") {
  SmallKernel k;
  const Value global = k.build.constant(ir::Type::Ptr, addressOf(ir::Space::Unknown, 0));
  k.build.emit({.op = Op::Store, .type = ir::Type::Ptr, .args = {global, k.element(k.number(3))}});
  CHECK(onlyHazard(k, 1).kind == Kind::Escape);
  CHECK(onlyHazard(k, 1).first.offset == 12);
}

TEST_CASE("two extern arrays get in each other's way only where their bytes meet") {
  const std::int64_t offset = GENERATE(0, 64);
  SmallKernel k;
  k.program.shared[0].dynamic = true;
  k.program.views = {{.name = "a", .isExtern = true}, {.name = "b", .isExtern = true}};
  for (const std::uint32_t view : {0, 1}) {
    const Value array = k.build.compute(
        {.op = Op::View, .type = ir::Type::Ptr, .index = view, .args = {k.element(k.number(0))}});
    k.build.emit(
        {.op = Op::Store, .type = ir::Type::U32, .args = {k.build.offset(array, view * offset), k.rank}});
  }
  CHECK(k.hazards(1) == (offset == 0 ? Kinds{Kind::Overwritten} : Kinds{}));
}

TEST_CASE("two arrays are live together if one holds a value across the other's use") {
  const bool nested = GENERATE(true, false);
  SmallKernel k;
  k.program.shared.push_back({.name = "other", .size = 4});
  const auto useOther = [&] {
    k.build.emit({.op = Op::Store,
                  .args = {k.build.constant(ir::Type::Ptr, addressOf(ir::Space::Shared, 1)), k.number(0)}});
  };
  k.store(k.rank, k.rank);
  if (nested) useOther();
  k.load(k.rank);
  if (!nested) useOther();
  CHECK(k.watch(1).seen.reachedObjects.size() == 2);
  CHECK(k.watch(1).seen.liveTogether.size() == (nested ? 1 : 0));
}

}  // namespace
}  // namespace smemlint::test
