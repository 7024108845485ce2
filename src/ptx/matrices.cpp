/// Warp-wide matrix loads, stores and products.

#include <numeric>

#include "lowering.h"
#include "smemlint/ptx/fragments.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

std::optional<MmaShape> takeProductShape(Instruction& instruction) {
  MmaShape shape;
  const auto isShape = [&](llvm::StringRef text) {
    const auto takeExtent = [&](llvm::StringRef letter, std::int64_t& extent) {
      return text.consume_front(letter) && !text.consumeInteger(10, extent) && extent > 0;
    };
    return takeExtent("m", shape.m) && takeExtent("n", shape.n) && takeExtent("k", shape.k) && text.empty();
  };
  return instruction.takeIf(isShape).empty() ? std::nullopt : std::optional(shape);
}

void endMatrixLoad(ir::Builder& build, SiteMaker site) {
  build.caveat(ir::LedgerKind::Premise, "the load of a matrix is taken to order the lanes of its warp",
               site({}));
  build.emit({.op = Op::WarpSync, .site = site({.collective = true}), .args = {build.u32(-1)}});
}

/// PTX leaves the lane-to-element mapping unspecified, so it is scrambled to expose code that assumes one.
Value accessFragment(ir::Builder& build, SiteMaker site, const FragmentAccess& access) {
  constexpr std::int64_t kScramble = 21;
  constexpr std::int64_t kRowAlignment = 16;
  build.caveat(ir::LedgerKind::Premise, "which lane moves which element of a matrix is guessed", site({}));
  gatherWarp(build, ir::ConvergeKind::WholeWarp, site({}));
  const Value line = build.select(build.convert(ir::Type::Bool, access.byColumn), build.u32(access.rows),
                                  build.u32(access.columns));
  const std::int64_t perLane = access.rows * access.columns / kWarpSize;
  const Value first = build.binaryImm(Op::Mul, build.binaryImm(Op::Xor, build.lane(), kScramble), perLane);
  const Value stride = access.stride != ir::kNoValue ? access.stride : line;
  const Value element =
      build.binary(Op::Add, build.binary(Op::Mul, build.binary(Op::Div, first, line), stride),
                   build.binary(Op::Rem, first, line));
  const Value offset = access.elementBits < 8 ? build.binaryImm(Op::Div, element, 8 / access.elementBits)
                                              : build.binaryImm(Op::Mul, element, access.elementBits / 8);
  const std::int64_t bytes = perLane * access.elementBits / 8;
  build.emit({.op = Op::Touch,
              .mode = ir::mode(access.kind),
              .site = site({.align = static_cast<std::uint32_t>(std::gcd(bytes, kRowAlignment))}),
              .args = {build.binary(Op::Add, access.start, offset), build.u32(bytes)}});
  if (access.kind == ir::TouchKind::Read) endMatrixLoad(build, site);
  return first;
}

/// ldmatrix and stmatrix. Each of the first lanes names one row of 16 bytes.
bool PtxLowering::moveMatrix() {
  constexpr std::uint32_t kRowBytes = 16;
  const bool stores = instr_->name() == "stmatrix";
  const auto matrices = instr_->choose<std::int64_t>({{"x1", 1}, {"x2", 2}, {"x4", 4}});
  const auto height = stores ? instr_->choose<std::int64_t>({{"m8n8", 8}, {"m16n8", 8}})
                             : instr_->choose<std::int64_t>({{"m8n8", 8}, {"m8n16", 8}, {"m16n16", 16}});
  if (!matrices || !height) return false;
  instr_->allow({"trans", "b16", "b8", "b8x16", "b6x16_p32", "b4x16_p64"});
  convergeWarp();
  const std::int64_t rows = *matrices * *height;
  const Value row = address(stores ? 0 : 1, takeSpace());
  build_.when(rows == kWarpSize ? build_.boolean(true) : build_.binaryImm(Op::Lt, build_.lane(), rows),
              here(),
              [&] { touch(stores ? ir::TouchKind::Write : ir::TouchKind::Read, row, kRowBytes, kRowBytes); });
  if (stores) {
    instr_->takeOperand(1);
    return true;
  }
  endMatrixLoad(build_, makeSite_);
  dataOutputs();
  return true;
}

/// wmma.load fragment, [start], stride; wmma.store [start], fragment, stride. The stride may be left out.
bool PtxLowering::warpMatrix() {
  if (instr_->has("mma")) return warpProduct();
  const StringRef action = instr_->takeOneOf({"load", "store"});
  const StringRef role = instr_->takeOneOf({"a", "b", "c", "d"});
  const StringRef layout = instr_->takeOneOf({"row", "col"});
  const std::optional<MmaShape> shape = takeProductShape(*instr_);
  const auto bits = instr_->choose<std::int64_t>({{"b1", 1},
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
  instr_->allow({"sync", "aligned"});
  const bool stores = action == "store";
  accessFragment(build_, makeSite_,
                 {.kind = stores ? ir::TouchKind::Write : ir::TouchKind::Read,
                  .start = address(stores ? 0 : 1, takeSpace()),
                  .rows = role == "b" ? shape->k : shape->m,
                  .columns = role == "a" ? shape->k : shape->n,
                  .elementBits = *bits,
                  .byColumn = build_.boolean(layout == "col"),
                  .stride = instr_->operandCount() > 2 ? input(2, Type::U32) : ir::kNoValue});
  if (stores)
    instr_->takeOperand(1);
  else
    dataOutputs();
  return true;
}

/// A product of register operands yields unknown data, for any shape and type.
bool PtxLowering::warpProduct() {
  if (firstAddress() != instr_->operandCount()) return false;
  convergeWarp();
  instr_->takeAll();
  dataOutputs();
  return true;
}

bool PtxLowering::resizeRegisters() {
  instr_->allow({"inc", "dec", "u32"});
  instr_->takeOperand(0);
  convergeWarp();
  emit(Op::ResizeRegisters, {});
  return true;
}

}  // namespace smemlint::ptx
