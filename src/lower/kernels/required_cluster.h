#pragma once

#include "smemlint/ir/unit.h"

namespace smemlint::lower {

/// Gives a kernel the cluster that host code requires of it by function attributes. Those outlast the
/// function that sets them, so they count for every launch. Extents that are open go into its ledger.
void applyRequiredCluster(const ir::Launchers& launchers, ir::Kernel& kernel);

}  // namespace smemlint::lower
