#include "lowering.h"
#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx {
namespace {

constexpr llvm::StringLiteral kSignalsMbarrier = "mbarrier::complete_tx::bytes";

/// The bytes that a copy through a tensor map moves; -1 if the host code that encodes the map was not seen.
/// The lowering of cuTensorMapEncode* stores this size in the map's first word.
Value boxBytes(ir::Builder& build, Value map) {
  const Value word =
      build.compute({.op = Op::Load, .type = Type::U64, .args = {build.convert(Type::Ptr, map)}});
  const Value bytes = build.convert(Type::I32, word);
  const Value marked =
      build.binary(Op::Eq, build.binaryImm(Op::Shr, word, 32), ir::kTensorMapMark, Type::U64);
  return build.select(build.binary(Op::And, marked, build.convert(Type::Bool, bytes)), bytes,
                      build.constant(Type::I32, -1));
}

}  // namespace

bool PtxLowering::asyncCopy() {
  if (!instr_->take("async")) return false;
  const bool bulk = instr_->take("bulk");
  const AsyncKind transfer = bulk ? AsyncKind::BulkStore : AsyncKind::Copy;
  if (instr_->take("commit_group")) {
    emit(Op::AsyncCommit, transfer, {});
  } else if (instr_->take("wait_all")) {
    emit(Op::AsyncCommit, transfer, {});
    emit(Op::AsyncWait, transfer, build_.u32(0));
  } else if (instr_->take("wait_group")) {
    // `.read` changes nothing here, since a bulk group only reads shared memory.
    if (bulk) instr_->take("read");
    emit(Op::AsyncWait, transfer, input(0, Type::U32));
  } else if (bulk) {
    return instr_->has("prefetch") ? hint() : bulkCopy();
  } else if (instr_->take("mbarrier")) {
    instr_->allow({"arrive", "b64"});
    emit(Op::AsyncArrive, transfer, {address(0, takeSpace()), build_.u32(instr_->take("noinc") ? 1 : 0)});
  } else {
    return threadCopy();
  }
  return true;
}

/// cp.async [target], [source], bytes. A further operand says how many of them to fill with zeros instead.
bool PtxLowering::threadCopy() {
  instr_->takeOneOf({"ca", "cg"});
  if (!takeSpace() || !instr_->take("global")) return false;
  takeCacheHints();
  instr_->takeOperand(1);
  if (instr_->operandCount() > 3) instr_->takeOperand(3);
  const Value bytes = input(2, Type::U32);
  const auto known = static_cast<std::uint32_t>(build_.constantOf(bytes).value_or(4));
  build_.emit({.op = Op::AsyncCopy,
               .site = here({.bytes = known, .align = known}),
               .args = {address(0, true), bytes}});
  return true;
}

void PtxLowering::emitAsyncWrite(const AsyncWrite& write, Value target, Value mbarrier) {
  build_.emit({.op = Op::AsyncCopy,
               .mode = ir::mode(write.transfer),
               .ordering = write.reduces ? ir::Ordering::Relaxed : ir::Ordering::Usual,
               .site = here({.align = write.align}),
               .args = {target, write.bytes}});
  emit(Op::MbarrierCredit, write.transfer, {mbarrier, write.bytes});
}

/// Consumes a reduction's operator; the reduced value is not modelled.
bool PtxLowering::takeReduction() {
  instr_->take("noftz");
  return !instr_->takeOneOf({"add", "min", "max", "inc", "dec", "and", "or", "xor"}).empty();
}

/// The size of a tensor copy, whose operand at `position` holds the map and the box coordinates.
Value PtxLowering::tensorBytes(std::size_t position) {
  constexpr std::int64_t kGatheredRows = 4;
  instr_->takeOneOf({"1d", "2d", "3d", "4d", "5d"});
  const auto& terms = instr_->takeOperand(position).terms;
  // The box of an im2col map is never known.
  if (terms.empty() ||
      !instr_->takeOneOf({"im2col", "im2col::w", "im2col::w::128", "im2col_no_offs"}).empty())
    return build_.constant(Type::I32, -1);
  const Value box = boxBytes(build_, build_.bitcast(Type::U64, term(terms.front())));
  const StringRef mode = instr_->takeOneOf({"tile", "tile::gather4", "tile::scatter4"});
  return mode.contains("::") ? build_.binary(Op::Mul, box, kGatheredRows, Type::I32) : box;
}

/// Lowers cp.async.bulk [target], [source], bytes, [mbarrier], im2col offsets, block or byte mask, cache
/// policy. The tensor form has a tensor map for one address, and no byte count.
bool PtxLowering::bulkCopy() {
  constexpr std::uint32_t kBulkAlignment = 16;
  constexpr std::uint32_t kTensorAlignment = 128;
  const bool tensor = instr_->take("tensor");
  const bool loads = takeSpace();
  const bool readsShared = takeSpace();
  if (!instr_->take(loads ? kSignalsMbarrier : "bulk_group") || (!loads && !readsShared)) return false;
  takeCacheHints();
  const AsyncWrite write{.transfer = loads ? (tensor ? AsyncKind::TensorLoad : AsyncKind::BulkLoad)
                                           : (tensor ? AsyncKind::TensorStore : AsyncKind::BulkStore),
                         .bytes = tensor ? tensorBytes(loads ? 1 : 0) : input(2, Type::I32),
                         .align = tensor ? kTensorAlignment : kBulkAlignment,
                         .reduces = instr_->take("reduce") && takeReduction()};
  if (write.reduces) takeStoredType();
  if (readsShared)
    emit(Op::AsyncRead, write.transfer, {address(1, true), write.bytes}, write.align);
  else
    instr_->takeOperand(1);
  std::size_t next = tensor ? 2 : 3;
  if (!loads) {
    instr_->takeOperand(0);
    // The mask picks the bytes of global memory to write.
    if (instr_->take("cp_mask")) instr_->takeOperand(next + (instr_->has("L2::cache_hint") ? 1 : 0));
    if (instr_->has("L2::cache_hint")) instr_->takeOperand(next);
    return true;
  }
  const std::size_t barrierAt = next++;
  if (instr_->has("im2col") || instr_->has("im2col::")) instr_->takeOperand(next++);
  bulkLoad(write, barrierAt, next);
  return true;
}

/// Emits a bulk load. A multicast signals the mbarrier of each target block; with block pairs, that of the
/// pair's block whose parity matches the mbarrier operand's.
void PtxLowering::bulkLoad(const AsyncWrite& write, std::size_t barrierAt, std::size_t maskAt) {
  const Value target = address(0, true);
  const Value mbarrier = address(barrierAt, true);
  const bool inPair = takeBlockPair();
  if (!instr_->take("multicast::cluster")) return emitAsyncWrite(write, target, mbarrier);
  cluster::forEachBlock(build_, input(maskAt, Type::U16), [&](Value block) {
    const Value signalled =
        inPair ? build_.binary(Op::Or, build_.binaryImm(Op::And, block, ~1U),
                               build_.binaryImm(Op::And, cluster::owner(build_, mbarrier), 1))
               : block;
    emitAsyncWrite(write, cluster::peer(build_, target, block), cluster::peer(build_, mbarrier, signalled));
  });
}

/// st.async and red.async [target], value, [mbarrier]
bool PtxLowering::asyncStore() {
  if (!instr_->take(kSignalsMbarrier)) return false;
  instr_->allow({"weak", "relaxed", "cluster", "v2", "v4"});
  const auto bytes = static_cast<std::uint32_t>(partsOf(1).size() * sizeOf(takeStoredType()));
  const bool shared = takeSpace();
  const Value target = address(0, shared);
  emitAsyncWrite({.transfer = AsyncKind::Store,
                  .bytes = build_.u32(bytes),
                  .align = bytes,
                  .reduces = instr_->name() == "red" && takeReduction()},
                 target, address(2, shared));
  return true;
}

/// clusterlaunchcontrol.try_cancel [answer], [mbarrier]. The queries only decode that answer.
bool PtxLowering::cancelCluster() {
  constexpr std::uint32_t kBytes = 16;
  if (!instr_->take("try_cancel") || !instr_->take(kSignalsMbarrier)) return false;
  instr_->allow({"async", "b128"});
  const bool shared = takeSpace();
  const Value answer = address(0, shared);
  const Value mbarrier = address(1, shared);
  const AsyncWrite write{.bytes = build_.u32(kBytes), .align = kBytes};
  if (!instr_->take("multicast::cluster::all")) return emitAsyncWrite(write, answer, mbarrier), true;
  build_.forEach(cluster::specialRegister(build_, "cluster_nctarank", 0), 1, [&](Value block) {
    emitAsyncWrite(write, cluster::peer(build_, answer, block), cluster::peer(build_, mbarrier, block));
  });
  return true;
}

bool PtxLowering::takeBlockPair() {
  return instr_->takeOneOf({"cta_group::1", "cta_group::2"}) == "cta_group::2";
}

}  // namespace smemlint::ptx
