#include "lowering.h"

namespace smemlint::ptx {
namespace {

/// Consumes the vector modifier, and returns how many IR scalars the instruction moves.
std::size_t takeLength(Instruction& instruction) {
  const std::size_t length = instruction.choose<std::size_t>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1);
  return instruction.has("b128") ? 2 * length : length;
}

bool keepsToOwnBlock(const Instruction& instruction) {
  return instruction.has("shared") || instruction.has("shared::cta");
}

}  // namespace

bool PtxLowering::loadOrStore() {
  const bool stores = instr_->name() == "st";
  if (stores && instr_->take("async")) return asyncStore();
  if (stores && instr_->take("bulk")) return bulkZero();
  const Type type = takeStoredType();
  const Value start = address(stores ? 0 : 1, takeSpace());
  const std::vector<std::string> parts = partsOf(stores ? 1 : 0);
  if (parts.size() != takeLength(*instr_)) return false;
  const auto bytes = static_cast<std::uint32_t>(parts.size() * sizeOf(type));
  const ir::SiteId site = here({.bytes = bytes,
                                .align = bytes,
                                .isVolatile = instr_->take("volatile"),
                                .uncached = !instr_->takeOneOf({"cg", "cv"}).empty(),
                                .ownBlock = keepsToOwnBlock(*instr_)});
  instr_->allow({"weak", "mmio", "nc", "ca", "cs", "lu", "wb", "wt"});
  takeCacheHints();

  ir::Instr access = takeOrdering();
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
bool PtxLowering::bulkZero() {
  constexpr std::uint32_t kGrain = 8;
  instr_->take("weak");
  const Value start = address(0, takeSpace());
  if (build_.constantOf(input(2, Type::U64)) != 0) return false;
  const ir::SiteId site = here({.bytes = kGrain, .align = kGrain});
  build_.forEach(input(1, Type::U32), kGrain, [&](Value offset) {
    build_.emit({.op = Op::Store,
                 .type = Type::U64,
                 .site = site,
                 .args = {build_.binary(Op::Add, start, offset), build_.constant(Type::U64, 0)}});
  });
  return true;
}

/// atom and red. Vectors and 128-bit swaps are split into elements; a 128-bit swap stores unknown data.
bool PtxLowering::atomic() {
  using enum ir::AtomicKind;
  if (instr_->take("async")) return asyncStore();
  const auto kind = instr_->choose<ir::AtomicKind>({{"add", Add},
                                                    {"exch", Exchange},
                                                    {"min", Min},
                                                    {"max", Max},
                                                    {"and", And},
                                                    {"or", Or},
                                                    {"xor", Xor},
                                                    {"inc", Inc},
                                                    {"dec", Dec},
                                                    {"cas", Cas}});
  const Type type = takeStoredType();
  const std::size_t at = instr_->name() == "atom" ? 1 : 0;
  const Value start = address(at, takeSpace());
  const std::vector<std::string> operands = partsOf(at + 1);
  const std::vector<std::string> results = at != 0 ? partsOf(0) : std::vector<std::string>();
  if (!kind || operands.size() != takeLength(*instr_) || (at != 0 && results.size() != operands.size()))
    return false;
  const Value replacement = kind == Cas ? input(at + 2, type) : ir::kNoValue;
  const bool wideSwap = kind == Cas && operands.size() > 1;
  instr_->take("noftz");
  takeCacheHints();

  const auto bytes = static_cast<std::uint32_t>(operands.size() * sizeOf(type));
  ir::Instr update = takeOrdering();
  update.op = Op::Atomic;
  update.type = type;
  update.mode = ir::mode(wideSwap ? Exchange : *kind);
  update.site = here({.bytes = bytes, .align = bytes, .ownBlock = keepsToOwnBlock(*instr_)});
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

/// A tensor map's layout is opaque, so each instruction counts as an access to the whole map.
bool PtxLowering::tensorMap() {
  constexpr std::uint32_t kBytes = 128;
  if (instr_->take("cp_fenceproxy")) {
    convergeWarp();
    instr_->allow({"global", "shared::cta", "tensormap::generic"});
    takeOrdering();
    instr_->takeOperand(0);
    touch(ir::TouchKind::Read, address(1, true), kBytes, kBytes);
    return build_.constantOf(input(2, Type::U32)) == kBytes;
  }
  if (!instr_->take("replace")) return false;
  instr_->allow({"tile", "b1024", "b32", "b64"});
  const bool hasAxis =
      !instr_->takeOneOf({"box_dim", "global_dim", "global_stride", "element_stride"}).empty();
  instr_->takeOneOf({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode",
                     "swizzle_atomicity", "fill_mode"});
  instr_->takeOperand(1);
  if (hasAxis) instr_->takeOperand(2);
  touch(ir::TouchKind::Write, address(0, takeSpace()), kBytes, kBytes);
  return true;
}

}  // namespace smemlint::ptx
