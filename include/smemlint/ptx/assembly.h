#pragma once

#include "smemlint/ir/builder.h"

namespace smemlint::ptx {

/// Makes a site with the given details, at the statement or call that is being lowered.
using SiteMaker = llvm::function_ref<ir::SiteId(ir::Site)>;

/// Emits the IR of one `asm` statement. `operands` are %0, %1 and so on; the first `outputs` of them are
/// registers to assign.
void lowerAssembly(ir::Builder& build, SiteMaker site, llvm::StringRef assembly,
                   llvm::ArrayRef<ir::Value> operands, std::size_t outputs);

bool holdsBlockBarrier(llvm::StringRef assembly);

}  // namespace smemlint::ptx
