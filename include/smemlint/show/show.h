#pragma once

#include "smemlint/facts/witness.h"
#include "smemlint/ir/signature.h"
#include "smemlint/model/picture.h"
#include "smemlint/model/reproducer.h"

/// Illustrates a hazard, which must have a witness.
namespace smemlint::show {

HazardDiagram draw(const facts::KernelFacts& kernel, const facts::Hazard& hazard);

/// Builds a reproducer, except for its source and flags.
Reproducer reproduce(const facts::KernelFacts& kernel, const facts::Hazard& hazard,
                     const ir::KernelSignature& signature, const ir::UndefinedSymbols& undefined);

}  // namespace smemlint::show
