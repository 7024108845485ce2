#include "harness/catch.h"
#include "harness/small_kernel.h"

namespace smemlint::test {
namespace {

using ir::Op;
using ir::Value;

bool races(const SmallKernel& k) { return llvm::is_contained(k.hazards(64), SmallKernel::Kind::Race); }

/// Each of 64 threads stores to its own word and then loads that of `rank ^ distance`.
bool racesAcross(std::int64_t distance, const std::function<void(SmallKernel&)>& between) {
  SmallKernel k;
  k.store(k.rank, k.rank);
  between(k);
  k.load(k.apply(Op::Xor, k.rank, distance));
  return races(k);
}

/// Sets up an mbarrier in the last words of the array, and publishes it.
Value mbarrier(SmallKernel& k, std::int64_t arrivals) {
  const Value address = k.element(k.number(SmallKernel::kWords - 2));
  k.inThreads(0, 1, [&] { k.emit(Op::MbarrierInit, {address, k.number(arrivals)}); });
  k.emit(Op::Barrier);
  return address;
}

TEST_CASE("a block barrier orders all threads") {
  CHECK(racesAcross(32, [](SmallKernel&) {}));
  CHECK_FALSE(racesAcross(32, [](SmallKernel& k) { k.emit(Op::Barrier); }));
}

TEST_CASE("a warp barrier orders the lanes of its mask, wherever they call it") {
  const auto whole = [](SmallKernel& k) { k.emit(Op::WarpSync, {k.number(-1)}); };
  CHECK_FALSE(racesAcross(16, whole));
  CHECK(racesAcross(32, whole));
  const auto halves = [](SmallKernel& k) {
    k.emit(Op::WarpSync, {k.build.binary(Op::Shl, k.number(0xffff), k.apply(Op::And, k.rank, 16))});
  };
  CHECK_FALSE(racesAcross(8, halves));
  CHECK(racesAcross(16, halves));
  CHECK_FALSE(racesAcross(16, [&](SmallKernel& k) {
    const ir::Scope branch = k.build.open(Op::If, 0, k.apply(Op::And, k.rank, 16));
    whole(k);
    k.build.otherwise(branch);
    whole(k);
    k.build.close(branch);
  }));
}

TEST_CASE("a named barrier orders those that meet at its number, and only a wait acquires") {
  const auto meet = [](SmallKernel& k, Value id, std::int64_t threads, bool waits) {
    k.emit(Op::NamedBarrier, {id, k.number(threads), k.build.boolean(waits)});
  };
  CHECK_FALSE(racesAcross(32, [&](SmallKernel& k) { meet(k, k.number(1), 64, true); }));
  CHECK(racesAcross(32, [&](SmallKernel& k) { meet(k, k.apply(Op::Shr, k.rank, 5), 32, true); }));
  CHECK(racesAcross(32, [&](SmallKernel& k) {
    k.inThreads(0, 32, [&] { meet(k, k.number(1), 64, false); });
    k.inThreads(32, 64, [&] { meet(k, k.number(1), 64, true); });
  }));
}

TEST_CASE("an mbarrier orders what precedes an arrival before what follows the wait") {
  const bool storesFirst = GENERATE(true, false);
  SmallKernel k;
  const Value barrier = mbarrier(k, 64);
  if (storesFirst) k.store(k.rank, k.rank);
  k.emit(Op::MbarrierArrive, {barrier, k.number(1), k.build.boolean(false)});
  if (!storesFirst) k.store(k.rank, k.rank);
  k.emit(Op::MbarrierWait, {barrier, k.number(0)});
  k.load(k.apply(Op::Xor, k.rank, 32));
  CHECK(races(k) == !storesFirst);
}

TEST_CASE("a copy is pending until a wait retires its group") {
  const auto [commits, mayStay, pending] = GENERATE(std::tuple(1, 0, false), std::tuple(1, 1, true),
                                                    std::tuple(2, 1, false), std::tuple(0, 0, true));
  SmallKernel k;
  k.emit(Op::AsyncCopy, {k.element(k.rank), k.number(4)});
  for (int i = 0; i < commits; ++i) k.emit(Op::AsyncCommit);
  k.emit(Op::AsyncWait, {k.number(mayStay)});
  k.emit(Op::Barrier);
  k.load(k.apply(Op::Xor, k.rank, 32));
  CHECK(races(k) == pending);
}

TEST_CASE("a bulk copy is pending until a wait for its mbarrier") {
  const bool waits = GENERATE(true, false);
  SmallKernel k;
  const Value barrier = mbarrier(k, 1);
  k.inThreads(0, 1, [&] {
    k.emit(Op::MbarrierExpect, {barrier, k.number(256)});
    k.emit(Op::AsyncCopy, {k.element(k.number(0)), k.number(256)});
    k.emit(Op::MbarrierCredit, {barrier, k.number(256)});
    k.emit(Op::MbarrierArrive, {barrier, k.number(1), k.build.boolean(false)});
  });
  waits ? k.emit(Op::MbarrierWait, {barrier, k.number(0)}) : k.emit(Op::Barrier);
  k.load(k.rank);
  CHECK(races(k) == !waits);
}

}  // namespace
}  // namespace smemlint::test
