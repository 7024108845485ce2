#include "smemlint/ptx/fragments.h"

#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::lower {

namespace {

using Result = CallHandler::Result;

/// load_matrix_sync and store_matrix_sync. A fragment's template arguments are its role, m, n, k, the type
/// of its elements and its layout.
Result matrixAccess(const HandledCall& call) {
  const auto kind = static_cast<ir::TouchKind>(call.variant);
  const Call::Argument& fragment = call.args[kind == ir::TouchKind::Read ? 0 : 1];
  const Call::Argument& pointer = call.args[kind == ir::TouchKind::Read ? 1 : 0];
  const TemplateArgumentList* shape = templateArguments(fragment.type);
  if (shape == nullptr) return std::nullopt;
  const auto named = [&](unsigned i) { return shape->get(i).getAsType().getAsString(); };
  const auto extent = [&](unsigned i) { return shape->get(i).getAsIntegral().getExtValue(); };
  // Elements of less than a byte come through a pointer to void.
  const std::int64_t bits = !pointer.type->isVoidPointerType()
                                ? 8 * call.file.types.signedSize(pointer.type->getPointeeType())
                            : named(4).ends_with("b1") ? 1
                                                       : 4;
  const Value first = ptx::accessFragment(
      call.build, call.sitesAt(call.range),
      {.kind = kind,
       .start = pointer.value,
       .rows = extent(named(0).ends_with("matrix_b") ? 3 : 1),
       .columns = extent(named(0).ends_with("matrix_a") ? 3 : 2),
       .elementBits = bits,
       .byColumn =
           call.args.size() > 3 ? call.args[3].value : call.build.boolean(named(5).ends_with("col_major")),
       .stride = call.args[2].value});
  if (kind == ir::TouchKind::Read)
    call.memory.fillUnknown(fragment.value, fragment.type.getNonReferenceType(), call.range,
                            UnknownKind::Data, "a fragment", first);
  return kNoValue;
}

Result matrixProduct(const HandledCall& call) {
  ptx::gatherWarp(call.build, ir::ConvergeKind::WholeWarp, call.site());
  call.memory.fillUnknown(call.args[0].value, call.args[0].type.getNonReferenceType(), call.range,
                          UnknownKind::Data, "a fragment", call.build.builtin(ir::Builtin::ThreadRank));
  return kNoValue;
}

}  // namespace

void addFragmentModels(ModelTable& table) {
  table["nvcuda::wmma::load_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Read)};
  table["nvcuda::wmma::store_matrix_sync"] = {matrixAccess, ir::mode(ir::TouchKind::Write)};
  table["nvcuda::wmma::mma_sync"] = table["nvcuda::wmma::bmma_sync"] = {matrixProduct};
}

}  // namespace smemlint::lower
