/// The tensor cores of Hopper and Blackwell, which read shared memory through descriptors.

#include "cluster.h"
#include "ptx.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Transfer;
using ir::Type;
using ir::Value;

namespace {

constexpr llvm::StringLiteral kSparseCaveat =
    "only the first half of each row of a sparse product's B is followed";

}  // namespace

void PtxLowering::readMatrix(Transfer transfer, const Matrix& operand) {
  const Value offset =
      build_.binary(Op::Shl, build_.binary(Op::And, operand.descriptor, 0x3fff, Type::U64), build_.u32(4));
  const auto read = [&](Value start) {
    emit(Op::MatrixRead, transfer,
         {start, operand.descriptor, operand.rows, operand.transposedElement, build_.u32(operand.depth)});
    build_.program().code.back().index = operand.byWarp ? 1 : 0;
  };
  const Value start = build_.fromSharedWindow(offset);
  read(start);
  if (operand.inPair)
    read(cluster::peer(build_, start, build_.binary(Op::Xor, cluster::ownRank(build_), build_.u32(1))));
}

/// wgmma.mma_async d, a, b, scale-d, scale-a, scale-b, transpose-a, transpose-b. An `a` in registers has no
/// flag. The sparse form has two more operands after b.
bool PtxLowering::warpgroupProduct(const Instruction& instruction) {
  constexpr std::int64_t kRows = 64;
  constexpr std::size_t kFirstFlag = 6;
  std::int64_t columns = 0;
  if (instruction.has("commit_group")) return emit(Op::MatrixCommit, {}), true;
  if (instruction.has("wait_group")) {
    caveat(ir::LedgerKind::Premise, "a warp's wait for wgmma is taken to cover its whole warpgroup");
    return emit(Op::MatrixWait, input(instruction, 0, Type::U32)), true;
  }
  if (!instruction.has("mma_async") || instruction.operands.size() < 3 ||
      instruction.opcode.split(".m64n").second.split('k').first.getAsInteger(10, columns))
    return instruction.has("fence");
  if (instruction.has("sp")) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  std::size_t flag = kFirstFlag + (instruction.has("sp") ? 2 : 0);
  for (const std::size_t position : {1, 2}) {
    if (instruction.operands[position].terms.size() != 1) continue;
    readMatrix(Transfer::Wgmma, {.descriptor = input(instruction, position, Type::U64),
                                 .rows = build_.u32(position == 1 ? kRows : columns),
                                 .transposedElement = build_.binary(
                                     Op::Mul, input(instruction, flag++, Type::U32), build_.u32(2)),
                                 .byWarp = position == 1});
  }
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// tcgen05.mma [d], a, b, descriptor. In a pair of blocks, each holds half of the rows of a and of b.
void PtxLowering::tensorCoreProduct(const Instruction& instruction) {
  const bool sparse = instruction.has("sp");
  const bool inPair = usesPairOfBlocks(instruction);
  if (sparse) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  const auto field = [&](std::int64_t shift, std::int64_t mask, std::int64_t unit) {
    const Value bits =
        build_.binary(Op::Shr, input(instruction, sparse ? 4 : 3, Type::U32), build_.u32(shift));
    return build_.binary(Op::Mul, build_.binary(Op::And, bits, build_.u32(mask)), build_.u32(unit));
  };
  const std::int64_t element = instruction.opcode.contains("::f16")    ? 2
                               : instruction.opcode.contains("::tf32") ? 4
                                                                       : 1;
  const auto read = [&](std::size_t position, Value rows, std::int64_t transposeBit) {
    readMatrix(Transfer::TensorCore, {.descriptor = input(instruction, position, Type::U64),
                                      .rows = build_.binary(Op::Shr, rows, build_.u32(inPair ? 1 : 0)),
                                      .transposedElement = field(transposeBit, 1, element),
                                      .inPair = inPair});
  };
  if (!instruction.operands[1].isAddress) read(1, field(24, 31, 16), 15);
  read(2, field(17, 63, 8), 16);
}

/// tcgen05.cp [target], descriptor, with a shape such as 128x256b: rows, and the bits of each.
bool PtxLowering::tensorCoreCopy(const Instruction& instruction) {
  for (llvm::StringRef shape : llvm::split(instruction.opcode, '.')) {
    std::int64_t rows = 0;
    std::int64_t bits = 0;
    if (shape.consumeInteger(10, rows) || !shape.consume_front("x") || shape.consumeInteger(10, bits))
      continue;
    readMatrix(Transfer::TensorCore, {input(instruction, 1, Type::U64), build_.u32(rows), build_.u32(0),
                                      bits / 8, usesPairOfBlocks(instruction)});
    return true;
  }
  return false;
}

/// tcgen05. Tensor memory is not followed.
bool PtxLowering::tensorCore(const Instruction& instruction) {
  if (instruction.has("cp")) return tensorCoreCopy(instruction);
  if (instruction.has("alloc")) {
    // Every lane of the warp may read the address at once, as if it had stored it.
    build_.emit({.op = Op::Store,
                 .type = Type::U32,
                 .site = lowering_.site(range_, {.bytes = 4, .align = 4}),
                 .args = {address(instruction, 0, instruction.has("shared")), build_.u32(0)}});
  } else if (instruction.has("commit")) {
    const Value mbarrier = address(instruction, 0, true);
    const auto signal = [&](Value at) { emit(Op::AsyncArrive, Transfer::TensorCore, {at, build_.u32(1)}); };
    if (!instruction.has("multicast")) return signal(mbarrier), true;
    cluster::forEachBlock(build_, input(instruction, 1, Type::U16),
                          [&](Value block) { signal(cluster::peer(build_, mbarrier, block)); });
  } else if (instruction.has("mma") && instruction.operands.size() > 3) {
    tensorCoreProduct(instruction);
  } else if (instruction.has("ld")) {
    unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  }
  return true;
}

}  // namespace smemlint::frontend
