#include "lowering.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

bool PtxLowering::fence() {
  if (instr_->take("proxy")) return proxyFence();
  instr_->takeOneOf({"sc", "gl"});
  ir::Instr fence = takeOrdering();
  // Ignore this fence: a cluster barrier is assumed to publish mbarriers without it.
  if (instr_->take("mbarrier_init")) return true;
  fence.op = Op::Fence;
  fence.site = here();
  const auto restricted =
      instr_->choose<ir::FenceKind>({{"sync_restrict::shared::cluster", ir::FenceKind::Full},
                                     {"sync_restrict::shared::cta", ir::FenceKind::OwnBlock}});
  if (restricted) caveat(ir::LedgerKind::Cutoff, "the scenarios take this fence to order global memory too");
  fence.mode = ir::mode(restricted.value_or(ir::FenceKind::Full));
  build_.emit(std::move(fence));
  return true;
}

bool PtxLowering::proxyFence() {
  // Alias and tensor map fences concern only global memory.
  if (instr_->take("alias")) return true;
  if (instr_->take("tensormap::generic")) {
    if (takeOrdering().ordering != ir::Ordering::Acquire) return true;
    instr_->takeOperand(0);
    instr_->takeOperand(1);
    return true;
  }
  if (instr_->take("async::generic")) {
    takeOrdering();
    instr_->takeOneOf({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
    caveat(ir::LedgerKind::RoughModel, "this one-way proxy fence is taken to work both ways");
  } else if (!instr_->take("async")) {
    return false;
  }
  if (instr_->takeOneOf({"global", "shared::cta", "shared::cluster"}) != "global") emit(Op::ProxyFence, {});
  return true;
}

bool PtxLowering::barrier() {
  const auto word = [&](std::size_t position) { return input(position, Type::U32); };
  if (instr_->take("warp")) {
    emit(Op::WarpSync, word(0));
    return instr_->take("sync");
  }
  if (instr_->take("cluster")) return clusterBarrier();
  instr_->take("cta");
  const bool aligned = instr_->take("aligned") || instr_->name() == "bar";
  const StringRef action = instr_->takeOneOf({"sync", "arrive", "red"});
  if (action.empty()) return false;
  if (action == "red") return votingBarrier(aligned);
  const Value id = word(0);
  const bool counted = action == "arrive" || instr_->operandCount() > 1;
  // The unaligned form lets threads meet from different places, which __syncthreads() does not.
  if (aligned && !counted && build_.constantOf(id) == 0)
    emit(Op::Barrier, {});
  else
    emitNamedBarrier(
        build_,
        {.id = id, .count = counted ? word(1) : ir::kNoValue, .aligned = aligned, .waits = action == "sync"},
        here());
  return true;
}

/// bar.red result, id, count, predicate; the count may be left out.
bool PtxLowering::votingBarrier(bool aligned) {
  using enum ir::Vote;
  const auto kind = instr_->choose<ir::Vote>({{"popc", Count}, {"and", All}, {"or", Any}});
  if (!kind) return false;
  instr_->takeOneOf({"u32", "pred"});
  const bool counted = instr_->operandCount() > 3;
  const Value id = input(1, Type::U32);
  const Value predicate = input(counted ? 3 : 2, Type::Bool);
  const ir::SiteId site = here();
  if (aligned && !counted && build_.constantOf(id) == 0) {
    output(build_.compute({.op = Op::Barrier, .mode = ir::mode(*kind), .site = site, .args = {predicate}}));
    return true;
  }
  emitNamedBarrier(build_,
                   {.id = id,
                    .count = counted ? input(2, Type::U32) : ir::kNoValue,
                    .aligned = aligned,
                    .vote = kind == All ? build_.negate(predicate) : predicate},
                   site);
  const Value votes = build_.compute({.op = Op::NamedVotes, .type = Type::U32, .site = site});
  output(kind == Count ? votes : build_.binaryImm(kind == All ? Op::Eq : Op::Ne, votes, 0));
  return true;
}

bool PtxLowering::clusterBarrier() {
  const auto op = instr_->choose<Op>({{"arrive", Op::ClusterArrive}, {"wait", Op::ClusterWait}});
  if (!op) return false;
  const ir::SiteId site = here();
  if (instr_->take("aligned")) gatherWarp(build_, ir::ConvergeKind::Barrier, site);
  build_.emit(
      {.op = *op, .ordering = takeOrdering().ordering, .reach = ir::MemoryScope::Cluster, .site = site});
  return true;
}

bool PtxLowering::mbarrier() {
  constexpr std::uint32_t kBytes = 8;
  instr_->take("b64");
  // An mbarrier state token is reduced to its phase parity, so its pending count is unknown.
  if (instr_->take("pending_count")) {
    unknownOutputs(ir::UnknownKind::Lost, input(1, Type::U64));
    return true;
  }
  const std::size_t at = firstAddress();
  const Value object = address(at, takeSpace());
  const auto second = [&] { return input(at + 1, Type::U32); };
  ir::Instr step = takeOrdering();
  const auto yield = [&](Op op, Type type, llvm::SmallVector<Value, 4> args) {
    step.op = op;
    step.type = type;
    step.site = here();
    step.args = std::move(args);
    const Value result = build_.compute(step);
    if (at != 0) output(result);
  };
  const bool expects = instr_->take("expect_tx");
  if (expects) emit(Op::MbarrierExpect, {object, second()});
  if (instr_->take("init")) {
    touch(ir::TouchKind::Locate, object, kBytes, kBytes);
    emit(Op::MbarrierInit, {object, second()});
  } else if (instr_->take("inval")) {
    touch(ir::TouchKind::Vacate, object, kBytes, kBytes);
    emit(Op::MbarrierInval, {object});
  } else if (const StringRef arrival = instr_->takeOneOf({"arrive", "arrive_drop"}); !arrival.empty()) {
    const bool counted = instr_->operandCount() > at + 1 && !expects;
    step.index = instr_->take("noComplete") ? 1 : 0;
    yield(Op::MbarrierArrive, Type::U32,
          {object, counted ? second() : build_.u32(1), build_.boolean(arrival == "arrive_drop")});
  } else if (instr_->take("complete_tx")) {
    emit(Op::MbarrierCredit, ir::AsyncKind::BulkLoad, {object, second()});
  } else if (const StringRef test = instr_->takeOneOf({"try_wait", "test_wait"}); !test.empty()) {
    instr_->take("parity");
    // A last operand hints how long to wait before the test fails.
    if (test == "try_wait" && instr_->operandCount() > at + 2) instr_->takeOperand(at + 2);
    yield(Op::MbarrierTest, Type::Bool, {object, second()});
  } else {
    return expects;
  }
  return true;
}

}  // namespace smemlint::ptx
