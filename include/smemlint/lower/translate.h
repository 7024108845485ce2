#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

#include "smemlint/ir/unit.h"
#include "smemlint/parse/report.h"

namespace smemlint::lower {

/// The AST of a kernel; defined in call_graph.h.
struct KernelSyntax;
using KernelConsumer =
    llvm::function_ref<void(const ir::Kernel&, const ir::KernelCallers&, const KernelSyntax&)>;

/// Parses a file for the device and hands over its kernels one at a time, in source order.
parse::ParseReport translate(const ParseOptions& options, KernelConsumer consume);

}  // namespace smemlint::lower
