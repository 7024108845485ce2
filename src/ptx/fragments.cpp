#include "smemlint/ptx/fragments.h"

#include <numeric>

#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Value;

std::optional<ProductShape> takeProductShape(Instruction& instruction) {
  ProductShape shape;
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

/// Which lane moves which element is unspecified, so the lanes are scrambled: code that relies on an obvious
/// order then races.
Value accessFragment(ir::Builder& build, SiteMaker site, const FragmentAccess& access) {
  constexpr std::int64_t kScramble = 21;
  constexpr std::int64_t kRowAlignment = 16;
  build.caveat(ir::LedgerKind::Premise, "which lane moves which element of a matrix is guessed", site({}));
  gatherWarp(build, ir::Gathering::WholeWarp, site({}));
  const Value line = build.select(build.convert(ir::Type::Bool, access.byColumn), build.u32(access.rows),
                                  build.u32(access.columns));
  const std::int64_t perLane = access.rows * access.columns / kWarpSize;
  const Value first =
      build.binary(Op::Mul, build.binary(Op::Xor, build.lane(), build.u32(kScramble)), build.u32(perLane));
  const Value stride = access.stride != ir::kNoValue ? access.stride : line;
  const Value element =
      build.binary(Op::Add, build.binary(Op::Mul, build.binary(Op::Div, first, line), stride),
                   build.binary(Op::Rem, first, line));
  const Value offset = access.elementBits < 8
                           ? build.binary(Op::Div, element, build.u32(8 / access.elementBits))
                           : build.binary(Op::Mul, element, build.u32(access.elementBits / 8));
  const std::int64_t bytes = perLane * access.elementBits / 8;
  build.emit({.op = Op::Touch,
              .mode = ir::mode(access.kind),
              .site = site({.align = static_cast<std::uint32_t>(std::gcd(bytes, kRowAlignment))}),
              .args = {build.binary(Op::Add, access.start, offset), build.u32(bytes)}});
  if (access.kind == ir::TouchKind::Read) endMatrixLoad(build, site);
  return first;
}

}  // namespace smemlint::ptx
