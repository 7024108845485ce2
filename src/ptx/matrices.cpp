/// The instructions by which a whole warp moves and multiplies matrices in its registers.

#include "lowering.h"
#include "smemlint/ptx/fragments.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

/// ldmatrix and stmatrix. Each of the first lanes names one row of 16 bytes.
bool PtxLowering::moveMatrix(Instruction& instruction) {
  constexpr std::uint32_t kRowBytes = 16;
  const bool stores = instruction.name() == "stmatrix";
  const auto matrices = instruction.choose<std::int64_t>({{"x1", 1}, {"x2", 2}, {"x4", 4}});
  const auto height = stores ? instruction.choose<std::int64_t>({{"m8n8", 8}, {"m16n8", 8}})
                             : instruction.choose<std::int64_t>({{"m8n8", 8}, {"m8n16", 8}, {"m16n16", 16}});
  if (!matrices || !height) return false;
  instruction.allow({"trans", "b16", "b8", "b8x16", "b6x16_p32", "b4x16_p64"});
  needWholeWarp(instruction);
  const std::int64_t rows = *matrices * *height;
  const Value row = address(instruction, stores ? 0 : 1, takeSpace(instruction));
  build_.when(
      rows == kWarpSize ? build_.boolean(true) : build_.binary(Op::Lt, build_.lane(), build_.u32(rows)),
      here(), [&] { touch(stores ? ir::TouchKind::Write : ir::TouchKind::Read, row, kRowBytes, kRowBytes); });
  if (stores) {
    instruction.takeOperand(1);
    return true;
  }
  endMatrixLoad(build_, makeSite_);
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// wmma.load fragment, [start], stride; wmma.store [start], fragment, stride. The stride may be left out.
bool PtxLowering::warpMatrix(Instruction& instruction) {
  if (instruction.has("mma")) return warpProduct(instruction);
  const StringRef action = instruction.takeOneOf({"load", "store"});
  const StringRef role = instruction.takeOneOf({"a", "b", "c", "d"});
  const StringRef layout = instruction.takeOneOf({"row", "col"});
  const std::optional<ProductShape> shape = takeProductShape(instruction);
  const auto bits = instruction.choose<std::int64_t>({{"b1", 1},
                                                      {"s4", 4},
                                                      {"u4", 4},
                                                      {"s8", 8},
                                                      {"u8", 8},
                                                      {"f16", 16},
                                                      {"bf16", 16},
                                                      {"tf32", 32},
                                                      {"f32", 32},
                                                      {"s32", 32},
                                                      {"f64", 64}});
  if (action.empty() || role.empty() || layout.empty() || !shape || !bits) return false;
  instruction.allow({"sync", "aligned"});
  const bool stores = action == "store";
  accessFragment(
      build_, makeSite_,
      {.kind = stores ? ir::TouchKind::Write : ir::TouchKind::Read,
       .start = address(instruction, stores ? 0 : 1, takeSpace(instruction)),
       .rows = role == "b" ? shape->k : shape->m,
       .columns = role == "a" ? shape->k : shape->n,
       .elementBits = *bits,
       .byColumn = build_.boolean(layout == "col"),
       .stride = instruction.operandCount() > 2 ? input(instruction, 2, Type::U32) : ir::kNoValue});
  if (stores)
    instruction.takeOperand(1);
  else
    unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// Whatever its shape and its types, a product of registers yields data.
bool PtxLowering::warpProduct(Instruction& instruction) {
  if (firstAddress(instruction) != instruction.operandCount()) return false;
  needWholeWarp(instruction);
  instruction.takeAll();
  unknownOutputs(instruction, ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank));
  return true;
}

/// setmaxnreg
bool PtxLowering::resizeRegisters(Instruction& instruction) {
  instruction.allow({"inc", "dec", "u32"});
  instruction.takeOperand(0);
  needWholeWarp(instruction);
  emit(Op::ResizeRegisters, {});
  return true;
}

}  // namespace smemlint::ptx
