/// Asynchronous copies and stores.

#include "lowering.h"
#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Transfer;
using ir::Type;
using ir::Value;
using llvm::StringRef;

namespace {

constexpr llvm::StringLiteral kSignalsMbarrier = "mbarrier::complete_tx::bytes";

/// The bytes that a copy through a tensor map moves; negative if the host's encoding was not in sight. A map
/// is opaque, so its first word is free to carry that size from the host to the device.
Value boxBytes(ir::Builder& build, Value map) {
  const Value word =
      build.compute({.op = Op::Load, .type = Type::U64, .args = {build.convert(Type::Ptr, map)}});
  const Value bytes = build.convert(Type::I32, word);
  const Value marked =
      build.binary(Op::Eq, build.binary(Op::Shr, word, build.u32(32)), ir::kTensorMapMark, Type::U64);
  return build.select(build.binary(Op::And, marked, build.convert(Type::Bool, bytes)), bytes,
                      build.constant(Type::I32, -1));
}

}  // namespace

bool PtxLowering::asyncCopy(Instruction& instruction) {
  if (!instruction.take("async")) return false;
  const bool bulk = instruction.take("bulk");
  const Transfer transfer = bulk ? Transfer::BulkStore : Transfer::Copy;
  if (instruction.take("commit_group")) {
    emit(Op::AsyncCommit, transfer, {});
  } else if (instruction.take("wait_all")) {
    emit(Op::AsyncCommit, transfer, {});
    emit(Op::AsyncWait, transfer, build_.u32(0));
  } else if (instruction.take("wait_group")) {
    // Shared memory is only the source of a bulk group.
    if (bulk) instruction.take("read");
    emit(Op::AsyncWait, transfer, input(instruction, 0, Type::U32));
  } else if (bulk) {
    return instruction.has("prefetch") ? hint(instruction) : bulkCopy(instruction);
  } else if (instruction.take("mbarrier")) {
    instruction.allow({"arrive", "b64"});
    emit(Op::AsyncArrive, transfer,
         {address(instruction, 0, takeSpace(instruction)), build_.u32(instruction.take("noinc") ? 1 : 0)});
  } else {
    return threadCopy(instruction);
  }
  return true;
}

/// cp.async [target], [source], bytes. A further operand says how many of them to fill with zeros instead.
bool PtxLowering::threadCopy(Instruction& instruction) {
  instruction.takeOneOf({"ca", "cg"});
  if (!takeSpace(instruction) || !instruction.take("global")) return false;
  takeCacheHints(instruction);
  instruction.takeOperand(1);
  if (instruction.operandCount() > 3) instruction.takeOperand(3);
  const Value bytes = input(instruction, 2, Type::U32);
  const auto known = static_cast<std::uint32_t>(build_.constantOf(bytes).value_or(4));
  build_.emit({.op = Op::AsyncCopy,
               .site = here({.bytes = known, .align = known}),
               .args = {address(instruction, 0, true), bytes}});
  return true;
}

void PtxLowering::deliver(const Delivery& delivery, Value target, Value mbarrier) {
  build_.emit({.op = Op::AsyncCopy,
               .mode = ir::mode(delivery.transfer),
               .ordering = delivery.reduces ? ir::Ordering::Relaxed : ir::Ordering::Usual,
               .site = here({.align = delivery.align}),
               .args = {target, delivery.bytes}});
  emit(Op::MbarrierCredit, delivery.transfer, {mbarrier, delivery.bytes});
}

/// What a reduction computes is not followed.
bool PtxLowering::takeReduction(Instruction& instruction) {
  instruction.take("noftz");
  return !instruction.takeOneOf({"add", "min", "max", "inc", "dec", "and", "or", "xor"}).empty();
}

/// The operand is the map, and the coordinates of the box.
Value PtxLowering::tensorBytes(Instruction& instruction, std::size_t position) {
  constexpr std::int64_t kGatheredRows = 4;
  instruction.takeOneOf({"1d", "2d", "3d", "4d", "5d"});
  const auto& terms = instruction.takeOperand(position).terms;
  // The box of an im2col map is never known.
  if (terms.empty() ||
      !instruction.takeOneOf({"im2col", "im2col::w", "im2col::w::128", "im2col_no_offs"}).empty())
    return build_.constant(Type::I32, -1);
  const Value box = boxBytes(build_, build_.bitcast(Type::U64, term(terms.front())));
  const StringRef mode = instruction.takeOneOf({"tile", "tile::gather4", "tile::scatter4"});
  return mode.contains("::") ? build_.binary(Op::Mul, box, kGatheredRows, Type::I32) : box;
}

/// [target], [source], bytes, [mbarrier], im2col offsets, mask of blocks or of bytes, cache policy. A tensor
/// copy has a map for one of its addresses, and no bytes.
bool PtxLowering::bulkCopy(Instruction& instruction) {
  constexpr std::uint32_t kBulkAlignment = 16;
  constexpr std::uint32_t kTensorAlignment = 128;
  const bool tensor = instruction.take("tensor");
  const bool loads = takeSpace(instruction);
  const bool readsShared = takeSpace(instruction);
  if (!instruction.take(loads ? kSignalsMbarrier : "bulk_group") || (!loads && !readsShared)) return false;
  takeCacheHints(instruction);
  const Delivery delivery{
      .transfer = loads ? (tensor ? Transfer::TensorLoad : Transfer::BulkLoad)
                        : (tensor ? Transfer::TensorStore : Transfer::BulkStore),
      .bytes = tensor ? tensorBytes(instruction, loads ? 1 : 0) : input(instruction, 2, Type::I32),
      .align = tensor ? kTensorAlignment : kBulkAlignment,
      .reduces = instruction.take("reduce") && takeReduction(instruction)};
  if (delivery.reduces) takeStoredType(instruction);
  if (readsShared)
    emit(Op::AsyncRead, delivery.transfer, {address(instruction, 1, true), delivery.bytes}, delivery.align);
  else
    instruction.takeOperand(1);
  std::size_t next = tensor ? 2 : 3;
  if (!loads) {
    instruction.takeOperand(0);
    // The mask picks the bytes of global memory to write.
    if (instruction.take("cp_mask"))
      instruction.takeOperand(next + (instruction.has("L2::cache_hint") ? 1 : 0));
    if (instruction.has("L2::cache_hint")) instruction.takeOperand(next);
    return true;
  }
  const std::size_t barrierAt = next++;
  if (instruction.has("im2col") || instruction.has("im2col::")) instruction.takeOperand(next++);
  bulkLoad(instruction, delivery, barrierAt, next);
  return true;
}

/// A multicast signals the barrier in each block that it writes. With pairs of blocks, it signals the same
/// side of each pair as its operand does.
void PtxLowering::bulkLoad(Instruction& instruction, const Delivery& delivery, std::size_t barrierAt,
                           std::size_t maskAt) {
  const Value target = address(instruction, 0, true);
  const Value mbarrier = address(instruction, barrierAt, true);
  const bool inPair = takeBlockPair(instruction);
  if (!instruction.take("multicast::cluster")) return deliver(delivery, target, mbarrier);
  cluster::forEachBlock(build_, input(instruction, maskAt, Type::U16), [&](Value block) {
    const Value signalled =
        inPair ? build_.binary(Op::Or, build_.binary(Op::And, block, build_.u32(~1U)),
                               build_.binary(Op::And, cluster::owner(build_, mbarrier), build_.u32(1)))
               : block;
    deliver(delivery, cluster::peer(build_, target, block), cluster::peer(build_, mbarrier, signalled));
  });
}

/// st.async and red.async [target], value, [mbarrier]
bool PtxLowering::asyncStore(Instruction& instruction) {
  if (!instruction.take(kSignalsMbarrier)) return false;
  instruction.allow({"weak", "relaxed", "cluster", "v2", "v4"});
  const auto bytes =
      static_cast<std::uint32_t>(partsOf(instruction, 1).size() * sizeOf(takeStoredType(instruction)));
  const bool shared = takeSpace(instruction);
  const Value target = address(instruction, 0, shared);
  deliver({.transfer = Transfer::Store,
           .bytes = build_.u32(bytes),
           .align = bytes,
           .reduces = instruction.name() == "red" && takeReduction(instruction)},
          target, address(instruction, 2, shared));
  return true;
}

/// clusterlaunchcontrol.try_cancel [answer], [mbarrier]. The queries only decode that answer.
bool PtxLowering::cancelCluster(Instruction& instruction) {
  constexpr std::uint32_t kBytes = 16;
  if (!instruction.take("try_cancel") || !instruction.take(kSignalsMbarrier)) return false;
  instruction.allow({"async", "b128"});
  const bool shared = takeSpace(instruction);
  const Value answer = address(instruction, 0, shared);
  const Value mbarrier = address(instruction, 1, shared);
  const Delivery delivery{.bytes = build_.u32(kBytes), .align = kBytes};
  if (!instruction.take("multicast::cluster::all")) return deliver(delivery, answer, mbarrier), true;
  build_.forEach(cluster::specialRegister(build_, "cluster_nctarank", 0), 1, [&](Value block) {
    deliver(delivery, cluster::peer(build_, answer, block), cluster::peer(build_, mbarrier, block));
  });
  return true;
}

bool PtxLowering::takeBlockPair(Instruction& instruction) {
  return instruction.takeOneOf({"cta_group::1", "cta_group::2"}) == "cta_group::2";
}

}  // namespace smemlint::ptx
