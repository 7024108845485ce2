/// Loads, stores and atomics.

#include "lowering.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

namespace {

/// How many scalars of the IR the instruction moves.
std::size_t takeLength(Instruction& instruction) {
  const std::size_t length = instruction.choose<std::size_t>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1);
  return instruction.has("b128") ? 2 * length : length;
}

bool keepsToOwnBlock(const Instruction& instruction) {
  return instruction.has("shared") || instruction.has("shared::cta");
}

}  // namespace

bool PtxLowering::loadOrStore(Instruction& instruction) {
  const bool stores = instruction.name() == "st";
  if (stores && instruction.take("async")) return asyncStore(instruction);
  if (stores && instruction.take("bulk")) return bulkZero(instruction);
  const Type type = takeStoredType(instruction);
  const Value start = address(instruction, stores ? 0 : 1, takeSpace(instruction));
  const std::vector<std::string> parts = partsOf(instruction, stores ? 1 : 0);
  if (parts.size() != takeLength(instruction)) return false;
  const auto bytes = static_cast<std::uint32_t>(parts.size() * sizeOf(type));
  const ir::SiteId site = here({.bytes = bytes,
                                .align = bytes,
                                .isVolatile = instruction.take("volatile"),
                                .uncached = !instruction.takeOneOf({"cg", "cv"}).empty(),
                                .ownBlock = keepsToOwnBlock(instruction)});
  instruction.allow({"weak", "mmio", "nc", "ca", "cs", "lu", "wb", "wt"});
  takeCacheHints(instruction);

  ir::Instr access = takeOrdering(instruction);
  access.op = stores ? Op::Store : Op::Load;
  if (access.ordering != ir::Ordering::Usual) {
    access.op = Op::Atomic;
    access.mode = ir::mode(stores ? ir::AtomicKind::Store : ir::AtomicKind::Load);
  }
  access.type = type;
  access.site = site;
  for (const auto [index, part] : llvm::enumerate(parts)) {
    access.index = index * sizeOf(type);
    access.args = {build_.offset(start, access.index)};
    if (stores) {
      access.args.push_back(build_.bitcast(type, term(part)));
      build_.emit(access);
    } else {
      assign(part, build_.compute(access));
    }
  }
  return true;
}

/// st.bulk [start], bytes, 0
bool PtxLowering::bulkZero(Instruction& instruction) {
  constexpr std::uint32_t kGrain = 8;
  instruction.take("weak");
  const Value start = address(instruction, 0, takeSpace(instruction));
  if (build_.constantOf(input(instruction, 2, Type::U64)) != 0) return false;
  const ir::SiteId site = here({.bytes = kGrain, .align = kGrain});
  build_.forEach(input(instruction, 1, Type::U32), kGrain, [&](Value offset) {
    build_.emit({.op = Op::Store,
                 .type = Type::U64,
                 .site = site,
                 .args = {build_.binary(Op::Add, start, offset), build_.constant(Type::U64, 0)}});
  });
  return true;
}

/// A vector is updated element by element. So is a swap of 128 bits, whose outcome is then not followed.
bool PtxLowering::atomic(Instruction& instruction) {
  using enum ir::AtomicKind;
  if (instruction.take("async")) return asyncStore(instruction);
  const auto kind = instruction.choose<ir::AtomicKind>({{"add", Add},
                                                        {"exch", Exchange},
                                                        {"min", Min},
                                                        {"max", Max},
                                                        {"and", And},
                                                        {"or", Or},
                                                        {"xor", Xor},
                                                        {"inc", Inc},
                                                        {"dec", Dec},
                                                        {"cas", Cas}});
  const Type type = takeStoredType(instruction);
  const std::size_t at = instruction.name() == "atom" ? 1 : 0;
  const Value start = address(instruction, at, takeSpace(instruction));
  const std::vector<std::string> operands = partsOf(instruction, at + 1);
  const std::vector<std::string> results = at != 0 ? partsOf(instruction, 0) : std::vector<std::string>();
  if (!kind || operands.size() != takeLength(instruction) || (at != 0 && results.size() != operands.size()))
    return false;
  const Value replacement = kind == Cas ? input(instruction, at + 2, type) : ir::kNoValue;
  const bool wideSwap = kind == Cas && operands.size() > 1;
  instruction.take("noftz");
  takeCacheHints(instruction);

  const auto bytes = static_cast<std::uint32_t>(operands.size() * sizeOf(type));
  ir::Instr update = takeOrdering(instruction);
  update.op = Op::Atomic;
  update.type = type;
  update.mode = ir::mode(wideSwap ? Exchange : *kind);
  update.site = here({.bytes = bytes, .align = bytes, .ownBlock = keepsToOwnBlock(instruction)});
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    update.index = index * sizeOf(type);
    update.args = {build_.offset(start, update.index),
                   wideSwap
                       ? build_.unknown(type, ir::UnknownKind::Data, "an atomic",
                                        {build_.u32(update.site), build_.builtin(ir::Builtin::ThreadRank)})
                       : build_.bitcast(type, term(operand))};
    if (update.as<ir::AtomicKind>() == Cas) update.args.push_back(replacement);
    const Value old = build_.compute(update);
    if (at != 0) assign(results[index], old);
  }
  return true;
}

/// The layout of a tensor map is secret, so each instruction counts as an access to all of it.
bool PtxLowering::tensorMap(Instruction& instruction) {
  constexpr std::uint32_t kBytes = 128;
  if (instruction.take("cp_fenceproxy")) {
    needWholeWarp(instruction);
    instruction.allow({"global", "shared::cta", "tensormap::generic"});
    takeOrdering(instruction);
    instruction.takeOperand(0);
    touch(ir::TouchKind::Read, address(instruction, 1, true), kBytes, kBytes);
    return build_.constantOf(input(instruction, 2, Type::U32)) == kBytes;
  }
  if (!instruction.take("replace")) return false;
  instruction.allow({"tile", "b1024", "b32", "b64"});
  const bool hasAxis =
      !instruction.takeOneOf({"box_dim", "global_dim", "global_stride", "element_stride"}).empty();
  instruction.takeOneOf({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode",
                         "swizzle_atomicity", "fill_mode"});
  instruction.takeOperand(1);
  if (hasAxis) instruction.takeOperand(2);
  touch(ir::TouchKind::Write, address(instruction, 0, takeSpace(instruction)), kBytes, kBytes);
  return true;
}

}  // namespace smemlint::ptx
