#pragma once

#include <optional>

#include "smemlint/ir/instr.h"
#include "smemlint/ptx/assembly.h"
#include "smemlint/ptx/syntax.h"

/// What PTX and the library wmma share about the matrices that a warp holds in its registers.
namespace smemlint::ptx {

/// A has m rows and k columns, and B has k rows and n columns.
struct ProductShape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
};

/// Consumes a modifier such as `m16n8k16`.
std::optional<ProductShape> takeProductShape(Instruction& instruction);

struct FragmentAccess {
  ir::TouchKind kind = ir::TouchKind::Read;
  ir::Value start = ir::kNoValue;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t elementBits = 0;
  ir::Value byColumn = ir::kNoValue;
  ir::Value stride = ir::kNoValue;  ///< In elements. With none, the matrix has no gaps.
};

/// No lane goes on before it has its part of every row, so none can overwrite a row that is yet to be read.
void endMatrixLoad(ir::Builder& build, SiteMaker site);

/// A load or a store by the whole warp. Returns the position of the lane's first element.
ir::Value accessFragment(ir::Builder& build, SiteMaker site, const FragmentAccess& access);

}  // namespace smemlint::ptx
