/// Asynchronous copies and mbarriers.

#include "cluster.h"
#include "ptx.h"
#include "tensor_map.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Transfer;
using ir::Type;
using ir::Value;
using llvm::StringRef;

void PtxLowering::emit(Op op, Transfer transfer, llvm::ArrayRef<Value> args, std::uint32_t align) {
  build_.emit({.op = op,
               .mode = ir::mode(transfer),
               .site = lowering_.site(range_, {.align = align}),
               .args = {args.begin(), args.end()}});
}

bool PtxLowering::asyncCopy(const Instruction& instruction) {
  const Transfer transfer = instruction.has("bulk") ? Transfer::BulkStore : Transfer::Copy;
  if (instruction.has("commit_group")) {
    emit(Op::AsyncCommit, transfer, {});
  } else if (instruction.has("wait_all")) {
    emit(Op::AsyncCommit, transfer, {});
    emit(Op::AsyncWait, transfer, build_.u32(0));
  } else if (instruction.has("wait_group")) {
    emit(Op::AsyncWait, transfer, input(instruction, 0, Type::U32));
  } else if (instruction.has("bulk")) {
    return instruction.has("prefetch") || bulkCopy(instruction);
  } else if (instruction.has("mbarrier")) {
    emit(Op::AsyncArrive, transfer,
         {address(instruction, 0, instruction.has("shared")), build_.u32(instruction.has("noinc") ? 1 : 0)});
  } else {
    const Value bytes = input(instruction, 2, Type::U32);
    const auto known = static_cast<std::uint32_t>(build_.constantOf(bytes).value_or(4));
    build_.emit({.op = Op::AsyncCopy,
                 .site = lowering_.site(range_, {.bytes = known, .align = known}),
                 .args = {address(instruction, 0, true), bytes}});
  }
  return true;
}

void PtxLowering::deliver(const Instruction& instruction, Transfer transfer, Value target, Value bytes,
                          Value mbarrier, std::uint32_t align) {
  emit(Op::AsyncCopy, transfer, {target, bytes}, align);
  if (instruction.name() == "red" || instruction.has("reduce"))
    build_.program().code.back().ordering = ir::Ordering::Relaxed;
  emit(Op::MbarrierCredit, transfer, {mbarrier, bytes});
}

bool PtxLowering::bulkCopy(const Instruction& instruction) {
  constexpr std::uint32_t kBulkAlignment = 16;
  constexpr std::uint32_t kTensorAlignment = 128;
  if (instruction.operands.size() < 2) return false;
  const bool tensor = instruction.has("tensor");
  const bool loads = instruction.has("mbarrier");
  const Value bytes = tensor ? boxBytes(build_, input(instruction, loads ? 1 : 0, Type::U64))
                             : input(instruction, 2, Type::I32);
  const std::uint32_t align = tensor ? kTensorAlignment : kBulkAlignment;
  const Transfer transfer = loads ? (tensor ? Transfer::TensorLoad : Transfer::BulkLoad)
                                  : (tensor ? Transfer::TensorStore : Transfer::BulkStore);
  if (!loads || !instruction.has("global"))
    emit(Op::AsyncRead, transfer, {address(instruction, 1, true), bytes}, align);
  if (loads) bulkLoad(instruction, transfer, bytes, align);
  return true;
}

/// A multicast signals the barrier in each block that it writes. With pairs of blocks, it signals the same
/// side of each pair as its operand does.
void PtxLowering::bulkLoad(const Instruction& instruction, Transfer transfer, Value bytes,
                           std::uint32_t align) {
  const std::size_t at = transfer == Transfer::TensorLoad ? 2 : 3;
  const Value target = address(instruction, 0, true);
  const Value mbarrier = address(instruction, at, true);
  if (!instruction.has("multicast")) return deliver(instruction, transfer, target, bytes, mbarrier, align);
  const Value mask = input(instruction, at + (instruction.opcode.contains(".im2col") ? 2 : 1), Type::U16);
  cluster::forEachBlock(build_, mask, [&](Value block) {
    const Value signalled =
        usesPairOfBlocks(instruction)
            ? build_.binary(Op::Or, build_.binary(Op::And, block, build_.u32(~1U)),
                            build_.binary(Op::And, cluster::owner(build_, mbarrier), build_.u32(1)))
            : block;
    deliver(instruction, transfer, cluster::peer(build_, target, block), bytes,
            cluster::peer(build_, mbarrier, signalled), align);
  });
}

/// st.async and red.async [target], value, [mbarrier]
bool PtxLowering::asyncStore(const Instruction& instruction) {
  if (!instruction.has("mbarrier") || instruction.operands.size() != 3) return false;
  const auto bytes = static_cast<std::uint32_t>(partsOf(instruction, 1).size() * sizeOf(typeOf(instruction)));
  const bool shared = instruction.has("shared");
  deliver(instruction, Transfer::BulkLoad, address(instruction, 0, shared), build_.u32(bytes),
          address(instruction, 2, shared), bytes);
  return true;
}

/// clusterlaunchcontrol.try_cancel [answer], [mbarrier]
bool PtxLowering::cancelCluster(const Instruction& instruction) {
  constexpr std::uint32_t kBytes = 16;
  if (!instruction.has("try_cancel")) return false;
  const Value answer = address(instruction, 0, instruction.has("shared"));
  const Value mbarrier = address(instruction, 1, instruction.has("shared"));
  if (!instruction.has("multicast"))
    return deliver(instruction, Transfer::BulkLoad, answer, build_.u32(kBytes), mbarrier, kBytes), true;
  build_.forEach(cluster::specialRegister(build_, "cluster_nctarank", 0), 1, [&](Value block) {
    deliver(instruction, Transfer::BulkLoad, cluster::peer(build_, answer, block), build_.u32(kBytes),
            cluster::peer(build_, mbarrier, block), kBytes);
  });
  return true;
}

bool PtxLowering::mbarrier(const Instruction& instruction) {
  constexpr std::uint32_t kBytes = 8;
  const std::size_t at = firstAddress(instruction);
  const Value object = address(instruction, at, instruction.has("shared"));
  const Value second = input(instruction, at + 1, Type::U32);
  const auto yield = [&](Op op, Type type, llvm::SmallVector<Value, 4> args) {
    const Value result =
        build_.compute(qualified(instruction, {.op = op,
                                               .type = type,
                                               .index = instruction.has("noComplete") ? 1U : 0U,
                                               .site = lowering_.site(range_),
                                               .args = std::move(args)}));
    if (at != 0) output(instruction, result);
  };
  if (instruction.has("expect_tx")) emit(Op::MbarrierExpect, {object, second});
  if (const bool starts = instruction.has("init"); starts || instruction.has("inval")) {
    build_.emit({.op = Op::Touch,
                 .mode = ir::mode(starts ? ir::TouchKind::Locate : ir::TouchKind::Vacate),
                 .site = lowering_.site(range_, {.bytes = kBytes, .align = kBytes}),
                 .args = {object, build_.u32(kBytes)}});
    emit(starts ? Op::MbarrierInit : Op::MbarrierInval, {object, second});
  } else if (instruction.has("arrive") || instruction.has("arrive_drop")) {
    const bool counted = instruction.operands.size() > at + 1 && !instruction.has("expect_tx");
    yield(Op::MbarrierArrive, Type::U32,
          {object, counted ? second : build_.u32(1), build_.boolean(instruction.has("arrive_drop"))});
  } else if (instruction.has("complete_tx")) {
    emit(Op::MbarrierCredit, Transfer::BulkLoad, {object, second});
  } else if (!instruction.has("try_wait") && !instruction.has("test_wait")) {
    return instruction.has("expect_tx");
  } else {
    yield(Op::MbarrierTest, Type::Bool, {object, second});
  }
  return true;
}

/// The number may be spliced into the name, as in `cta_group::%2`.
bool PtxLowering::usesPairOfBlocks(const Instruction& instruction) {
  const StringRef group = instruction.opcode.split("cta_group::").second.split('.').first;
  return !group.empty() && build_.constantOf(term(group)) != 1;
}

}  // namespace smemlint::frontend
