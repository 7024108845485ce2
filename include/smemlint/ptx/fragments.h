#pragma once

#include "smemlint/ptx/assembly.h"
#include "smemlint/ptx/syntax.h"

/// Lowering helpers for warp matrix fragments, used by PTX and the wmma library.
namespace smemlint::ptx {

/// The dimensions of a matrix product A * B, where A is m by k and B is k by n.
struct MmaShape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
};

/// Consumes a modifier such as `m16n8k16`.
std::optional<MmaShape> takeProductShape(Instruction& instruction);

struct FragmentAccess {
  ir::TouchKind kind = ir::TouchKind::Read;
  ir::Value start = ir::kNoValue;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t elementBits = 0;
  ir::Value byColumn = ir::kNoValue;
  ir::Value stride = ir::kNoValue;  ///< In elements; kNoValue for a dense matrix.
};

/// Emits a warp sync after a matrix load, so that no lane overwrites a row before it is read.
void endMatrixLoad(ir::Builder& build, SiteMaker site);

/// Emits a warp's load or store of a fragment. Returns the index of the lane's first element.
ir::Value accessFragment(ir::Builder& build, SiteMaker site, const FragmentAccess& access);

}  // namespace smemlint::ptx
