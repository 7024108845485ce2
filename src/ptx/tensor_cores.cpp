/// The tensor cores of Hopper and Blackwell, which read shared memory through descriptors.

#include "lowering.h"
#include "smemlint/ptx/cluster.h"
#include "smemlint/ptx/fragments.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Transfer;
using ir::Type;
using ir::Value;
using llvm::StringRef;

namespace {

constexpr llvm::StringLiteral kSparseCaveat =
    "only the first half of each row of a sparse product's B is followed";
constexpr llvm::StringLiteral kTensorMemoryCaveat = "tensor memory is not examined";
constexpr std::int64_t kUsualDepth = 32;

}  // namespace

void PtxLowering::readMatrix(Transfer transfer, const Matrix& operand) {
  const Value offset =
      build_.binary(Op::Shl, build_.binary(Op::And, operand.descriptor, 0x3fff, Type::U64), build_.u32(4));
  const auto read = [&](Value start) {
    emit(Op::MatrixRead, transfer,
         {start, operand.descriptor, operand.rows, operand.transposedElement,
          operand.depth != ir::kNoValue ? operand.depth : build_.u32(kUsualDepth)});
    build_.program().code.back().index = operand.byWarp ? 1 : 0;
  };
  const Value start = build_.fromSharedWindow(offset);
  read(start);
  if (operand.inPair)
    read(cluster::peer(build_, start, build_.binary(Op::Xor, cluster::ownRank(build_), build_.u32(1))));
}

bool PtxLowering::warpgroupProduct(Instruction& instruction) {
  instruction.allow({"sync", "aligned"});
  emit(Op::WholeWarpgroup, {});
  if (instruction.take("commit_group")) {
    emit(Op::MatrixCommit, {});
  } else if (instruction.take("wait_group")) {
    caveat(ir::LedgerKind::Premise, "a warp's wait for wgmma is taken to cover its whole warpgroup");
    emit(Op::MatrixWait, input(instruction, 0, Type::U32));
  } else if (!instruction.take("fence")) {
    return instruction.take("mma_async") && startWarpgroupProduct(instruction);
  }
  return true;
}

/// wgmma.mma_async d, a, b, scale-d, scale-a, scale-b, transpose-a, transpose-b. An `a` in registers has no
/// flag. The sparse form has two more operands after b. Only floats have scales for a and b, and only those
/// of 16 bits can be transposed.
bool PtxLowering::startWarpgroupProduct(Instruction& instruction) {
  const std::optional<ProductShape> shape = takeProductShape(instruction);
  if (!shape) return false;
  const bool sparse = instruction.take("sp");
  if (sparse) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  const bool integers = instruction.take("s32");
  instruction.takeOneOf({"f32", "f16"});
  const bool transposable = instruction.take("f16") || instruction.take("bf16");
  instruction.allow({"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "b1", "satfinite", "and", "popc"});
  std::size_t next = 3;
  for (int scales = (sparse ? 2 : 0) + (integers ? 1 : 3); scales != 0; --scales)
    instruction.takeOperand(next++);
  for (const std::size_t position : {1, 2}) {
    if (instruction.takeOperand(position).terms.size() != 1) continue;
    readMatrix(
        Transfer::Wgmma,
        {.descriptor = input(instruction, position, Type::U64),
         .rows = build_.u32(position == 1 ? shape->m : shape->n),
         .transposedElement =
             transposable ? build_.binary(Op::Mul, input(instruction, next++, Type::U32), build_.u32(2))
                          : build_.u32(0),
         .byWarp = position == 1});
  }
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// tcgen05.mma [d], a, b, [sparsity], descriptor, and operands that bear only on tensor memory. In a pair of
/// blocks, each holds half of the rows of a and of b.
bool PtxLowering::tensorCoreProduct(Instruction& instruction) {
  const bool sparse = instruction.take("sp");
  const bool inPair = takeBlockPair(instruction);
  const bool ofNibbles = instruction.has("kind::mxf4") || instruction.has("kind::mxf4nvf4");
  const auto element = instruction.choose<std::int64_t>({{"kind::tf32", 4},
                                                         {"kind::f16", 2},
                                                         {"kind::i8", 1},
                                                         {"kind::f8f6f4", 1},
                                                         {"kind::mxf8f6f4", 1},
                                                         {"kind::mxf4", 1},
                                                         {"kind::mxf4nvf4", 1}});
  if (!element) return false;
  if (sparse) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  // Whatever a collector holds, the tensor cores may read again.
  instruction.allow({"collector::", "ashift", "scale_vec::", "block16", "block32"});

  const std::size_t shapeAt = sparse ? 4 : 3;
  std::size_t end = shapeAt + 2;
  if (instruction.take("block_scale")) {
    end += 2;
  } else if (instruction.take("ws")) {
    if (instruction.operandCount() > end++)
      caveat(ir::LedgerKind::RoughModel, "the mask and the shift of this product's columns are not followed");
  } else {
    end += instruction.peek(shapeAt + 1).terms.size() > 1 ? 2 : 1;
  }
  for (std::size_t position = 0; position < std::min(end, instruction.operandCount()); ++position)
    instruction.takeOperand(position);

  const auto field = [&](std::int64_t shift, std::int64_t mask, std::int64_t unit) {
    const Value bits = build_.binary(Op::Shr, input(instruction, shapeAt, Type::U32), build_.u32(shift));
    return build_.binary(Op::Mul, build_.binary(Op::And, bits, build_.u32(mask)), build_.u32(unit));
  };
  // The top bit makes a dense row of nibbles half as long again.
  const Value depth = ofNibbles && !sparse
                          ? build_.binary(Op::Add, field(31, 1, kUsualDepth / 2), build_.u32(kUsualDepth))
                          : ir::kNoValue;
  const auto read = [&](std::size_t position, Value rows, std::int64_t transposeBit) {
    readMatrix(Transfer::TensorCore, {.descriptor = input(instruction, position, Type::U64),
                                      .rows = build_.binary(Op::Shr, rows, build_.u32(inPair ? 1 : 0)),
                                      .transposedElement = field(transposeBit, 1, *element),
                                      .depth = depth,
                                      .inPair = inPair});
  };
  if (!instruction.peek(1).isAddress) read(1, field(24, 31, 16), 15);
  read(2, field(17, 63, 8), 16);
  return true;
}

/// tcgen05.cp [target], descriptor, with a shape such as 128x256b: rows, and the bits of each.
bool PtxLowering::tensorCoreCopy(Instruction& instruction) {
  std::int64_t rows = 0;
  std::int64_t bits = 0;
  const auto isShape = [&](StringRef text) {
    return !text.consumeInteger(10, rows) && text.consume_front("x") && !text.consumeInteger(10, bits) &&
           text == "b";
  };
  if (instruction.takeIf(isShape).empty()) return false;
  // These say how the rows are spread and unpacked in tensor memory.
  instruction.allow({"warpx2::", "warpx4", "b8x16", "b6x16_p32", "b4x16_p64"});
  instruction.takeOperand(0);
  readMatrix(Transfer::TensorCore, {input(instruction, 1, Type::U64), build_.u32(rows), build_.u32(0),
                                    build_.u32(bits / 8), takeBlockPair(instruction)});
  return true;
}

bool PtxLowering::tensorCoreCommit(Instruction& instruction) {
  takeBlockPair(instruction);
  takeSpace(instruction);
  instruction.allow({"mbarrier::arrive::one", "b64"});
  const Value mbarrier = address(instruction, 0, true);
  const auto signal = [&](Value at) { emit(Op::AsyncArrive, Transfer::TensorCore, {at, build_.u32(1)}); };
  if (!instruction.take("multicast::cluster")) return signal(mbarrier), true;
  cluster::forEachBlock(build_, input(instruction, 1, Type::U16),
                        [&](Value block) { signal(cluster::peer(build_, mbarrier, block)); });
  return true;
}

/// The instructions that in any form use only tensor memory and registers.
bool PtxLowering::tensorMemory(Instruction& instruction) {
  const StringRef action = instruction.takeOneOf(
      {"ld", "st", "wait::ld", "wait::st", "dealloc", "relinquish_alloc_permit", "shift"});
  if (action.empty()) return false;
  if (action != "shift") needWholeWarp(instruction);
  const bool reduces = instruction.has("red");
  instruction.takeAll();
  if (action != "ld") return true;
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  for (const StringRef target :
       reduces ? llvm::ArrayRef(instruction.peek(1).terms) : llvm::ArrayRef<StringRef>())
    assign(target, build_.unknown(Type::U32, ir::UnknownKind::Data, "a reduction of tensor memory",
                                  build_.builtin(ir::Builtin::ThreadRank)));
  return true;
}

/// tcgen05
bool PtxLowering::tensorCore(Instruction& instruction) {
  if (!instruction.takeOneOf({"fence::before_thread_sync", "fence::after_thread_sync"}).empty()) return true;
  if (instruction.take("commit")) return tensorCoreCommit(instruction);
  caveat(ir::LedgerKind::Premise, kTensorMemoryCaveat);
  if (instruction.take("cp")) return tensorCoreCopy(instruction);
  if (instruction.take("mma")) return tensorCoreProduct(instruction);
  if (!instruction.take("alloc")) return tensorMemory(instruction);
  needWholeWarp(instruction);
  takeBlockPair(instruction);
  instruction.take("b32");
  instruction.takeOperand(1);
  // Every lane of the warp may read the address at once, as if it had stored it.
  build_.emit({.op = Op::Store,
               .type = Type::U32,
               .site = here({.bytes = 4, .align = 4}),
               .args = {address(instruction, 0, takeSpace(instruction)), build_.u32(0)}});
  return true;
}

}  // namespace smemlint::ptx
