#pragma once

#include "smemlint/facts/witness.h"
#include "smemlint/ir/signature.h"
#include "smemlint/model/picture.h"
#include "smemlint/model/reproducer.h"

/// Shows a hazard to those who doubt it: as a picture, and as a program. It must have a witness.
namespace smemlint::show {

Picture draw(const facts::KernelFacts& kernel, const facts::Hazard& hazard);

/// All of a reproducer but its source and flags.
Reproducer reproduce(const facts::KernelFacts& kernel, const facts::Hazard& hazard,
                     const ir::Signature& signature, const ir::UndefinedSymbols& undefined);

}  // namespace smemlint::show
