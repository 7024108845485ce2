#pragma once

#include "smemlint/frontend/frontend.h"
#include "smemlint/ir/signature.h"

namespace smemlint::frontend {

ir::Signature signatureOf(const KernelSyntax& kernel);
ir::UndefinedSymbols undefinedSymbols(const KernelSyntax& kernel);

}  // namespace smemlint::frontend
