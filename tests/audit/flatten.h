#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace smemlint::audit {

/// Inlines all that a function calls, directly or through a pointer with known targets, and folds the result.
/// A recursion is unrolled once. Returns false if the code grows too large.
bool flatten(llvm::Function& root);

}  // namespace smemlint::audit
