#pragma once

#include <optional>

#include "smemlint/exec/run.h"

namespace smemlint::exec {

/// What a load finds in a `__constant__` variable: what the host has copied there before the launch, or its
/// initial value if the host never does. Nothing if that is not known.
std::optional<Word> readConstant(const Launch& launch, const ir::Variable& variable, std::int64_t offset,
                                 ir::Type type);

}  // namespace smemlint::exec
