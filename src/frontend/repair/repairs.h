#pragma once

#include "../call_graph.h"
#include "smemlint/ir/repair.h"

namespace smemlint::frontend {

/// The ways to write a repair of a kernel, best first; none if its syntax allows none that keeps the meaning.
std::vector<Fix> writeRepair(const Repair& repair, const clang::FunctionDecl& kernel, CallGraph& graph);

}  // namespace smemlint::frontend
