/// Fences, barriers and mbarriers.

#include "lowering.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

bool PtxLowering::fence(Instruction& instruction) {
  if (instruction.take("proxy")) return proxyFence(instruction);
  instruction.takeOneOf({"sc", "gl"});
  ir::Instr fence = takeOrdering(instruction);
  // The barrier of a cluster is taken to publish mbarriers with or without their fence.
  if (instruction.take("mbarrier_init")) return true;
  fence.op = Op::Fence;
  fence.site = here();
  const auto restricted =
      instruction.choose<ir::FenceKind>({{"sync_restrict::shared::cluster", ir::FenceKind::Full},
                                         {"sync_restrict::shared::cta", ir::FenceKind::OwnBlock}});
  if (restricted) caveat(ir::LedgerKind::Cutoff, "the scenarios take this fence to order global memory too");
  fence.mode = ir::mode(restricted.value_or(ir::FenceKind::Full));
  build_.emit(std::move(fence));
  return true;
}

bool PtxLowering::proxyFence(Instruction& instruction) {
  // These are about other views of global memory.
  if (instruction.take("alias")) return true;
  if (instruction.take("tensormap::generic")) {
    if (takeOrdering(instruction).ordering != ir::Ordering::Acquire) return true;
    instruction.takeOperand(0);
    instruction.takeOperand(1);
    return true;
  }
  if (instruction.take("async::generic")) {
    takeOrdering(instruction);
    instruction.takeOneOf({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
    caveat(ir::LedgerKind::RoughModel, "this one-way proxy fence is taken to work both ways");
  } else if (!instruction.take("async")) {
    return false;
  }
  if (instruction.takeOneOf({"global", "shared::cta", "shared::cluster"}) != "global")
    emit(Op::ProxyFence, {});
  return true;
}

bool PtxLowering::barrier(Instruction& instruction) {
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  if (instruction.take("warp")) {
    emit(Op::WarpSync, word(0));
    return instruction.take("sync");
  }
  if (instruction.take("cluster")) return clusterBarrier(instruction);
  instruction.take("cta");
  const bool aligned = instruction.take("aligned") || instruction.name() == "bar";
  const StringRef action = instruction.takeOneOf({"sync", "arrive", "red"});
  if (action.empty()) return false;
  if (action == "red") return votingBarrier(instruction, aligned);
  const Value id = word(0);
  const bool counted = action == "arrive" || instruction.operandCount() > 1;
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
bool PtxLowering::votingBarrier(Instruction& instruction, bool aligned) {
  using enum ir::Vote;
  const auto kind = instruction.choose<ir::Vote>({{"popc", Count}, {"and", All}, {"or", Any}});
  if (!kind) return false;
  instruction.takeOneOf({"u32", "pred"});
  const bool counted = instruction.operandCount() > 3;
  const Value id = input(instruction, 1, Type::U32);
  const Value predicate = input(instruction, counted ? 3 : 2, Type::Bool);
  const ir::SiteId site = here();
  if (aligned && !counted && build_.constantOf(id) == 0) {
    output(instruction,
           build_.compute({.op = Op::Barrier, .mode = ir::mode(*kind), .site = site, .args = {predicate}}));
    return true;
  }
  emitNamedBarrier(build_,
                   {.id = id,
                    .count = counted ? input(instruction, 2, Type::U32) : ir::kNoValue,
                    .aligned = aligned,
                    .vote = kind == All ? build_.negate(predicate) : predicate},
                   site);
  const Value votes = build_.compute({.op = Op::NamedVotes, .type = Type::U32, .site = site});
  output(instruction,
         kind == Count ? votes : build_.binary(kind == All ? Op::Eq : Op::Ne, votes, build_.u32(0)));
  return true;
}

bool PtxLowering::clusterBarrier(Instruction& instruction) {
  const auto op = instruction.choose<Op>({{"arrive", Op::ClusterArrive}, {"wait", Op::ClusterWait}});
  if (!op) return false;
  const ir::SiteId site = here();
  if (instruction.take("aligned")) gatherWarp(build_, ir::Gathering::Barrier, site);
  build_.emit(
      {.op = *op, .ordering = takeOrdering(instruction).ordering, .reach = ir::Reach::Cluster, .site = site});
  return true;
}

bool PtxLowering::mbarrier(Instruction& instruction) {
  constexpr std::uint32_t kBytes = 8;
  instruction.take("b64");
  // The state that an arrival yields is modelled by its parity alone.
  if (instruction.take("pending_count")) {
    unknownOutputs(instruction, ir::UnknownKind::Lost, input(instruction, 1, Type::U64));
    return true;
  }
  const std::size_t at = firstAddress(instruction);
  const Value object = address(instruction, at, takeSpace(instruction));
  const auto second = [&] { return input(instruction, at + 1, Type::U32); };
  ir::Instr step = takeOrdering(instruction);
  const auto yield = [&](Op op, Type type, llvm::SmallVector<Value, 4> args) {
    step.op = op;
    step.type = type;
    step.site = here();
    step.args = std::move(args);
    const Value result = build_.compute(step);
    if (at != 0) output(instruction, result);
  };
  const bool expects = instruction.take("expect_tx");
  if (expects) emit(Op::MbarrierExpect, {object, second()});
  if (instruction.take("init")) {
    touch(ir::TouchKind::Locate, object, kBytes, kBytes);
    emit(Op::MbarrierInit, {object, second()});
  } else if (instruction.take("inval")) {
    touch(ir::TouchKind::Vacate, object, kBytes, kBytes);
    emit(Op::MbarrierInval, {object});
  } else if (const StringRef arrival = instruction.takeOneOf({"arrive", "arrive_drop"}); !arrival.empty()) {
    const bool counted = instruction.operandCount() > at + 1 && !expects;
    step.index = instruction.take("noComplete") ? 1 : 0;
    yield(Op::MbarrierArrive, Type::U32,
          {object, counted ? second() : build_.u32(1), build_.boolean(arrival == "arrive_drop")});
  } else if (instruction.take("complete_tx")) {
    emit(Op::MbarrierCredit, ir::Transfer::BulkLoad, {object, second()});
  } else if (const StringRef test = instruction.takeOneOf({"try_wait", "test_wait"}); !test.empty()) {
    instruction.take("parity");
    // A last operand hints how long to wait before the test fails.
    if (test == "try_wait" && instruction.operandCount() > at + 2) instruction.takeOperand(at + 2);
    yield(Op::MbarrierTest, Type::Bool, {object, second()});
  } else {
    return expects;
  }
  return true;
}

}  // namespace smemlint::ptx
