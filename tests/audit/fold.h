#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace smemlint::audit {

/// Puts local variables in registers and removes the arms that constants rule out. Every other access stays
/// where it is, with its line, even a load whose value nothing uses.
void fold(llvm::Function& function);

}  // namespace smemlint::audit
