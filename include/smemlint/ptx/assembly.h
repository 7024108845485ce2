#pragma once

#include "smemlint/ir/builder.h"

namespace smemlint::ptx {

/// Completes an ir::Site (an instruction's source information) with the location being lowered.
using SiteMaker = llvm::function_ref<ir::SiteId(ir::Site)>;

/// Emits the IR of an `asm` statement. `operands` are %0, %1 and so on; the first `outputs` get assigned.
void lowerAssembly(ir::Builder& build, SiteMaker site, llvm::StringRef assembly,
                   llvm::ArrayRef<ir::Value> operands, std::size_t outputs);

bool holdsBlockBarrier(llvm::StringRef assembly);

}  // namespace smemlint::ptx
