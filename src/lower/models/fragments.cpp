#include "smemlint/ptx/fragments.h"

#include <clang/AST/DeclTemplate.h>

#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::lower {

using ir::Op;
using ir::Value;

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
  const Value first = ptx::accessFragment(
      lowering.build, lowering.sitesAt(call.range),
      {.kind = kind,
       .start = pointer.value,
       .rows = extent(named(0).ends_with("matrix_b") ? 3 : 1),
       .columns = extent(named(0).ends_with("matrix_a") ? 3 : 2),
       .elementBits = bits,
       .byColumn = call.args.size() > 3 ? call.args[3].value
                                        : lowering.build.boolean(named(5).ends_with("col_major")),
       .stride = call.args[2].value});
  if (kind == ir::TouchKind::Read)
    lowering.memory.fillUnknown(fragment.value, fragment.type.getNonReferenceType(), call.range,
                                ir::UnknownKind::Data, "a fragment", first);
  return ir::kNoValue;
}

Result matrixProduct(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ptx::gatherWarp(lowering.build, ir::Gathering::WholeWarp, lowering.site(call.range));
  lowering.memory.fillUnknown(call.args[0].value, call.args[0].type.getNonReferenceType(), call.range,
                              ir::UnknownKind::Data, "a fragment",
                              lowering.build.builtin(ir::Builtin::ThreadRank));
  return ir::kNoValue;
}

}  // namespace

void addFragmentModels(ModelTable& table) {
  table["nvcuda::wmma::load_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Read)};
  table["nvcuda::wmma::store_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Write)};
  table["nvcuda::wmma::mma_sync"] = table["nvcuda::wmma::bmma_sync"] = {matrixProduct};
}

}  // namespace smemlint::lower
