#include "harness/catch.h"
#include "harness/random.h"
#include "harness/small_kernel.h"

namespace smemlint::test {
namespace {

using exec::CutoffReason;
using exec::HappensBefore;
using exec::Thread;
using ir::Op;
using ir::Value;

/// Keeps the latest value that each thread has stored.
struct Recorder final : exec::Observer {
  void onShared(const exec::RunState& /*runState*/, const exec::SharedAccessBatch& step) override {
    ++steps;
    for (const exec::Access& access : step.accesses) {
      if (access.hasValue) stored[access.thread] = access.value;
    }
  }
  void onBarrierRelease(const exec::RunState& /*runState*/, const exec::BarrierRelease& meeting) override {
    groups.push_back(meeting.groups.size());
  }

  std::map<Thread, std::int64_t> stored;
  std::vector<std::size_t> groups;
  unsigned steps = 0;
};

bool has(const exec::Run& run, CutoffReason cutoff) {
  return llvm::is_contained(llvm::make_first_range(run.cutoffs), cutoff);
}

TEST_CASE("threads that a branch has parted run what follows it together") {
  SmallKernel k;
  const Value value = k.program.newRegister(ir::Type::U32);
  k.build.assign(value, k.number(7));
  k.inThreads(3, 5, [&] { k.build.assign(value, k.rank); });
  k.store(k.rank, value);
  k.emit(Op::Barrier);
  Recorder seen;
  k.run(6, seen);
  CHECK(seen.stored == std::map<Thread, std::int64_t>{{0, 7}, {1, 7}, {2, 7}, {3, 3}, {4, 4}, {5, 7}});
  CHECK(seen.steps == 1);
  CHECK(seen.groups == std::vector<std::size_t>{1});
}

TEST_CASE("a vote and a shuffle pass values between threads") {
  SmallKernel k;
  const Value count = k.build.compute({.op = Op::Barrier,
                                       .type = ir::Type::U32,
                                       .mode = ir::mode(ir::Vote::Count),
                                       .args = {k.apply(Op::Lt, k.rank, 40)}});
  const Value partner = k.build.compute({.op = Op::Shuffle,
                                         .type = ir::Type::U32,
                                         .mode = ir::mode(ir::ShuffleKind::Xor),
                                         .args = {k.number(-1), k.rank, k.number(1), k.number(32)}});
  k.store(k.rank, k.build.binary(Op::Add, k.apply(Op::Mul, count, 100), partner));
  Recorder seen;
  k.run(64, seen);
  CHECK(seen.stored[0] == 4001);
  CHECK(seen.stored[63] == 4062);
}

TEST_CASE("a long loop is shortened, ends with its true count, and leaves a record") {
  SmallKernel k;
  const Value counter = k.program.newRegister(ir::Type::U32);
  k.build.assign(counter, k.number(0));
  const ir::Scope loop = k.build.open(Op::Loop);
  k.build.when(k.build.binary(Op::Le, k.number(5'000'000), counter), 0, [&] { k.build.leave(loop); });
  k.store(k.rank, counter);
  k.build.emit({.op = Op::Add, .type = ir::Type::U32, .result = counter, .args = {counter, k.number(1)}});
  k.build.close(loop);
  Recorder seen;
  const exec::Run run = k.run(32, seen);
  CHECK(seen.stored[31] == 4'999'999);
  CHECK(has(run, CutoffReason::ShortenedLoop));
  CHECK_FALSE(run.cutShort);
}

TEST_CASE("a wait that does not end leaves a record") {
  SmallKernel k;
  Recorder seen;
  SECTION("at an mbarrier") {
    k.emit(Op::MbarrierInit, {k.element(k.number(0)), k.number(1)});
    k.emit(Op::MbarrierWait, {k.element(k.number(0)), k.number(0)});
    const exec::Run run = k.run(32, seen);
    CHECK(has(run, CutoffReason::Standstill));
    CHECK(run.cutShort);
  }
  SECTION("at a named barrier") {
    k.emit(Op::NamedBarrier, {k.number(1), k.number(64), k.build.boolean(true)});
    CHECK(has(k.run(32, seen), CutoffReason::Standstill));
  }
  SECTION("at a named barrier that lacks only threads which have left") {
    k.inThreads(0, 32, [&] { k.emit(Op::NamedBarrier, {k.number(1), k.number(64), k.build.boolean(true)}); });
    CHECK(has(k.run(64, seen), CutoffReason::AbandonedWait));
  }
  SECTION("at a __syncwarp") {
    k.inThreads(0, 16, [&] { k.emit(Op::WarpSync, {k.number(-1)}); });
    k.emit(Op::Barrier);
    CHECK(has(k.run(32, seen), CutoffReason::AbandonedWait));
  }
}

TEST_CASE("an access is ordered before a thread if and only if a chain of synchronisations leads there") {
  constexpr Thread kThreads = 6;
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    HappensBefore order(kThreads);
    const HappensBefore::Time start = order.now();
    std::vector<bool> informed(kThreads);
    informed[0] = true;
    for (std::size_t steps = random.below(6); steps > 0; --steps) {
      const std::array pair{static_cast<Thread>(random.below(kThreads)),
                            static_cast<Thread>(random.below(kThreads))};
      const bool mutual = random.below(2) == 0;
      HappensBefore::Clock clock;
      mutual ? order.synchronize(pair) : (order.release(pair[0], clock), order.acquire(pair[1], clock));
      if (informed[pair[0]]) informed[pair[1]] = true;
      if (mutual && informed[pair[1]]) informed[pair[0]] = true;
    }
    for (Thread thread = 0; thread < kThreads; ++thread) {
      REQUIRE(order.ordered({0, start}, thread) == informed[thread]);
      REQUIRE(order.ordered({0, order.now()}, thread) == (thread == 0));
    }
  }
}

}  // namespace
}  // namespace smemlint::test
