/// The tensor cores of Hopper and Blackwell, which read shared memory through descriptors.

#include "lowering.h"
#include "smemlint/ptx/cluster.h"
#include "smemlint/ptx/fragments.h"

namespace smemlint::ptx {

constexpr llvm::StringLiteral kSparseCaveat =
    "only the first half of each row of a sparse product's B is followed";
constexpr std::int64_t kUsualDepth = 32;

void PtxLowering::readMatrix(AsyncKind transfer, const MatrixOperand& operand) {
  const Value offset =
      build_.binaryImm(Op::Shl, build_.binary(Op::And, operand.descriptor, 0x3fff, Type::U64), 4);
  const auto read = [&](Value start) {
    emit(Op::MatrixRead, transfer,
         {start, operand.descriptor, operand.rows, operand.transposedElement,
          operand.depth != ir::kNoValue ? operand.depth : build_.u32(kUsualDepth)});
    build_.program().code.back().index = operand.byWarp ? 1 : 0;
  };
  const Value start = build_.fromSharedWindow(offset);
  read(start);
  if (operand.inPair)
    read(cluster::peer(build_, start, build_.binaryImm(Op::Xor, cluster::ownRank(build_), 1)));
}

bool PtxLowering::warpgroupProduct() {
  instr_->allow({"sync", "aligned"});
  emit(Op::WholeWarpgroup, {});
  if (instr_->take("commit_group")) {
    emit(Op::MatrixCommit, {});
  } else if (instr_->take("wait_group")) {
    caveat(ir::LedgerKind::Premise, "a warp's wait for wgmma is taken to cover its whole warpgroup");
    emit(Op::MatrixWait, input(0, Type::U32));
  } else if (!instr_->take("fence")) {
    return instr_->take("mma_async") && startWarpgroupProduct();
  }
  return true;
}

/// wgmma.mma_async d, a, b, scale-d, scale-a, scale-b, transpose-a, transpose-b. An `a` in registers has no
/// flag. The sparse form has two more operands after b. Only floats have scales for a and b, and only those
/// of 16 bits can be transposed.
bool PtxLowering::startWarpgroupProduct() {
  const std::optional<MmaShape> shape = takeProductShape(*instr_);
  if (!shape) return false;
  const bool sparse = instr_->take("sp");
  if (sparse) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  const bool integers = instr_->take("s32");
  instr_->takeOneOf({"f32", "f16"});
  const bool transposable = instr_->take("f16") || instr_->take("bf16");
  instr_->allow({"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "b1", "satfinite", "and", "popc"});
  std::size_t next = 3;
  for (int scales = (sparse ? 2 : 0) + (integers ? 1 : 3); scales != 0; --scales) instr_->takeOperand(next++);
  for (const std::size_t position : {1, 2}) {
    if (instr_->takeOperand(position).terms.size() != 1) continue;
    readMatrix(AsyncKind::Wgmma,
               {.descriptor = input(position, Type::U64),
                .rows = build_.u32(position == 1 ? shape->m : shape->n),
                .transposedElement =
                    transposable ? build_.binaryImm(Op::Mul, input(next++, Type::U32), 2) : build_.u32(0),
                .byWarp = position == 1});
  }
  dataOutputs();
  return true;
}

/// tcgen05.mma [d], a, b, [sparsity], descriptor, and operands that bear only on tensor memory. In a pair of
/// blocks, each holds half of the rows of a and of b.
bool PtxLowering::tensorCoreProduct() {
  const bool sparse = instr_->take("sp");
  const bool inPair = takeBlockPair();
  const bool ofNibbles = instr_->has("kind::mxf4") || instr_->has("kind::mxf4nvf4");
  const auto element = instr_->choose<std::int64_t>({{"kind::tf32", 4},
                                                     {"kind::f16", 2},
                                                     {"kind::i8", 1},
                                                     {"kind::f8f6f4", 1},
                                                     {"kind::mxf8f6f4", 1},
                                                     {"kind::mxf4", 1},
                                                     {"kind::mxf4nvf4", 1}});
  if (!element) return false;
  if (sparse) caveat(ir::LedgerKind::RoughModel, kSparseCaveat);
  // Ignore collector buffers, since the tensor cores may reread the operand anyway.
  instr_->allow({"collector::", "ashift", "scale_vec::", "block16", "block32"});

  const std::size_t shapeAt = sparse ? 4 : 3;
  std::size_t end = shapeAt + 2;
  if (instr_->take("block_scale")) {
    end += 2;
  } else if (instr_->take("ws")) {
    if (instr_->operandCount() > end++)
      caveat(ir::LedgerKind::RoughModel, "the mask and the shift of this product's columns are not followed");
  } else {
    end += instr_->peek(shapeAt + 1).terms.size() > 1 ? 2 : 1;
  }
  for (std::size_t position = 0; position < std::min(end, instr_->operandCount()); ++position)
    instr_->takeOperand(position);

  const auto field = [&](std::int64_t shift, std::int64_t mask, std::int64_t unit) {
    const Value bits = build_.binaryImm(Op::Shr, input(shapeAt, Type::U32), shift);
    return build_.binaryImm(Op::Mul, build_.binaryImm(Op::And, bits, mask), unit);
  };
  // The descriptor's top bit makes a dense row of 4-bit elements 1.5 times as long.
  const Value depth = ofNibbles && !sparse
                          ? build_.binaryImm(Op::Add, field(31, 1, kUsualDepth / 2), kUsualDepth)
                          : ir::kNoValue;
  const auto read = [&](std::size_t position, Value rows, std::int64_t transposeBit) {
    readMatrix(AsyncKind::TensorCore, {.descriptor = input(position, Type::U64),
                                       .rows = build_.binaryImm(Op::Shr, rows, inPair ? 1 : 0),
                                       .transposedElement = field(transposeBit, 1, *element),
                                       .depth = depth,
                                       .inPair = inPair});
  };
  if (!instr_->peek(1).isAddress) read(1, field(24, 31, 16), 15);
  read(2, field(17, 63, 8), 16);
  return true;
}

/// tcgen05.cp [target], descriptor, with a shape such as 128x256b: rows, and the bits of each.
bool PtxLowering::tensorCoreCopy() {
  std::int64_t rows = 0;
  std::int64_t bits = 0;
  const auto isShape = [&](StringRef text) {
    return !text.consumeInteger(10, rows) && text.consume_front("x") && !text.consumeInteger(10, bits) &&
           text == "b";
  };
  if (instr_->takeIf(isShape).empty()) return false;
  // Ignore the modifiers that only affect the layout in tensor memory.
  instr_->allow({"warpx2::", "warpx4", "b8x16", "b6x16_p32", "b4x16_p64"});
  instr_->takeOperand(0);
  readMatrix(AsyncKind::TensorCore,
             {input(1, Type::U64), build_.u32(rows), build_.u32(0), build_.u32(bits / 8), takeBlockPair()});
  return true;
}

bool PtxLowering::tensorCoreCommit() {
  takeBlockPair();
  takeSpace();
  instr_->allow({"mbarrier::arrive::one", "b64"});
  const Value mbarrier = address(0, true);
  const auto signal = [&](Value at) { emit(Op::AsyncArrive, AsyncKind::TensorCore, {at, build_.u32(1)}); };
  if (!instr_->take("multicast::cluster")) return signal(mbarrier), true;
  cluster::forEachBlock(build_, input(1, Type::U16),
                        [&](Value block) { signal(cluster::peer(build_, mbarrier, block)); });
  return true;
}

/// The instructions that in any form use only tensor memory and registers.
bool PtxLowering::tensorMemory() {
  const StringRef action =
      instr_->takeOneOf({"ld", "st", "wait::ld", "wait::st", "dealloc", "relinquish_alloc_permit", "shift"});
  if (action.empty()) return false;
  if (action != "shift") convergeWarp();
  const bool reduces = instr_->has("red");
  instr_->takeAll();
  if (action != "ld") return true;
  dataOutputs();
  for (const StringRef target : reduces ? llvm::ArrayRef(instr_->peek(1).terms) : llvm::ArrayRef<StringRef>())
    assign(target, build_.unknown(Type::U32, ir::UnknownKind::Data, "a reduction of tensor memory",
                                  build_.builtin(ir::Builtin::ThreadRank)));
  return true;
}

bool PtxLowering::tensorCore() {
  if (!instr_->takeOneOf({"fence::before_thread_sync", "fence::after_thread_sync"}).empty()) return true;
  if (instr_->take("commit")) return tensorCoreCommit();
  caveat(ir::LedgerKind::Premise, "tensor memory is not examined");
  if (instr_->take("cp")) return tensorCoreCopy();
  if (instr_->take("mma")) return tensorCoreProduct();
  if (!instr_->take("alloc")) return tensorMemory();
  convergeWarp();
  takeBlockPair();
  instr_->take("b32");
  instr_->takeOperand(1);
  // Lower tcgen05.alloc's write of the address as a store by every lane, so that each may read it without a
  // sync.
  build_.emit({.op = Op::Store,
               .type = Type::U32,
               .site = here({.bytes = 4, .align = 4}),
               .args = {address(0, takeSpace()), build_.u32(0)}});
  return true;
}

}  // namespace smemlint::ptx
