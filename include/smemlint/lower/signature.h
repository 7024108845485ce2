#pragma once

#include "smemlint/ir/signature.h"
#include "smemlint/lower/translate.h"

namespace smemlint::lower {

ir::KernelSignature signatureOf(const KernelSyntax& kernel);
ir::UndefinedSymbols undefinedSymbols(const KernelSyntax& kernel);

}  // namespace smemlint::lower
