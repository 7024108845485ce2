#include "fragments.h"

#include <clang/AST/DeclTemplate.h>

#include <numeric>

#include "../lower/lowering.h"
#include "models.h"
#include "warps.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Value;

std::optional<ProductShape> takeProductShape(ptx::Instruction& instruction) {
  ProductShape shape;
  const auto isShape = [&](llvm::StringRef text) {
    const auto takeExtent = [&](llvm::StringRef letter, std::int64_t& extent) {
      return text.consume_front(letter) && !text.consumeInteger(10, extent) && extent > 0;
    };
    return takeExtent("m", shape.m) && takeExtent("n", shape.n) && takeExtent("k", shape.k) && text.empty();
  };
  return instruction.takeIf(isShape).empty() ? std::nullopt : std::optional(shape);
}

void endMatrixLoad(Lowering& lowering, clang::SourceRange range) {
  ir::Builder& build = lowering.build;
  build.caveat(ir::LedgerKind::Premise, "the load of a matrix is taken to order the lanes of its warp",
               lowering.site(range));
  build.emit(
      {.op = Op::WarpSync, .site = lowering.site(range, {.collective = true}), .args = {build.u32(-1)}});
}

/// Which lane moves which element is unspecified, so the lanes are scrambled: code that relies on an obvious
/// order then races.
Value accessFragment(Lowering& lowering, clang::SourceRange range, const FragmentAccess& access) {
  constexpr std::int64_t kScramble = 21;
  constexpr std::int64_t kRowAlignment = 16;
  ir::Builder& build = lowering.build;
  build.caveat(ir::LedgerKind::Premise, "which lane moves which element of a matrix is guessed",
               lowering.site(range));
  gatherWarp(build, ir::Gathering::WholeWarp, lowering.site(range));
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
  build.emit(
      {.op = Op::Touch,
       .mode = ir::mode(access.kind),
       .site = lowering.site(range, {.align = static_cast<std::uint32_t>(std::gcd(bytes, kRowAlignment))}),
       .args = {build.binary(Op::Add, access.start, offset), build.u32(bytes)}});
  if (access.kind == ir::TouchKind::Read) endMatrixLoad(lowering, range);
  return first;
}

namespace {

using Result = Model::Result;

/// load_matrix_sync and store_matrix_sync. A fragment's template arguments are its role, m, n, k, the type
/// of its elements and its layout.
Result matrixAccess(Lowering& lowering, const Call& call, const Model& model) {
  const auto kind = static_cast<ir::TouchKind>(model.variant);
  const Call::Argument& fragment = call.args[kind == ir::TouchKind::Read ? 0 : 1];
  const Call::Argument& pointer = call.args[kind == ir::TouchKind::Read ? 1 : 0];
  const clang::TemplateArgumentList* shape = templateArguments(fragment.type);
  if (shape == nullptr) return std::nullopt;
  const auto named = [&](unsigned i) { return shape->get(i).getAsType().getAsString(); };
  const auto extent = [&](unsigned i) { return shape->get(i).getAsIntegral().getExtValue(); };
  // Elements of less than a byte come through a pointer to void.
  const std::int64_t bits =
      !pointer.type->isVoidPointerType()
          ? static_cast<std::int64_t>(8 * lowering.file.types.size(pointer.type->getPointeeType()))
      : named(4).ends_with("b1") ? 1
                                 : 4;
  const Value first = accessFragment(
      lowering, call.range,
      {.kind = kind,
       .start = pointer.value,
       .rows = extent(named(0).ends_with("matrix_b") ? 3 : 1),
       .columns = extent(named(0).ends_with("matrix_a") ? 3 : 2),
       .elementBits = bits,
       .byColumn = call.args.size() > 3 ? call.args[3].value
                                        : lowering.build.boolean(named(5).ends_with("col_major")),
       .stride = call.args[2].value});
  if (kind == ir::TouchKind::Read)
    lowering.fillUnknown(fragment.value, fragment.type.getNonReferenceType(), call.range,
                         ir::UnknownKind::Data, "a fragment", first);
  return ir::kNoValue;
}

Result matrixProduct(Lowering& lowering, const Call& call, const Model& /*model*/) {
  gatherWarp(lowering.build, ir::Gathering::WholeWarp, lowering.site(call.range));
  lowering.fillUnknown(call.args[0].value, call.args[0].type.getNonReferenceType(), call.range,
                       ir::UnknownKind::Data, "a fragment", lowering.build.builtin(ir::Builtin::ThreadRank));
  return ir::kNoValue;
}

}  // namespace

void addFragmentModels(ModelTable& table) {
  table["nvcuda::wmma::load_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Read)};
  table["nvcuda::wmma::store_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Write)};
  table["nvcuda::wmma::mma_sync"] = table["nvcuda::wmma::bmma_sync"] = {matrixProduct};
}

}  // namespace smemlint::frontend
