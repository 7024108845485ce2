#pragma once

#include "smemlint/ir/builder.h"

/// The GPU's instructions on bit fields, as plain arithmetic. Built-ins and PTX share them.
namespace smemlint::ptx::bits {

/// prmt: each nibble of the selector picks one of the eight bytes, or with `signs` may pick its sign.
ir::Value permute(ir::Builder& build, ir::Value low, ir::Value high, ir::Value selector, bool signs);

/// bfe: extracts a bit field, sign-extended for a signed type.
ir::Value extract(ir::Builder& build, ir::Value word, ir::Value position, ir::Value length);

/// bfi: inserts a bit field into `word`.
ir::Value insert(ir::Builder& build, ir::Value field, ir::Value word, ir::Value position, ir::Value length);

/// lop3: applies a three-input truth table bitwise.
ir::Value lookUp(ir::Builder& build, std::array<ir::Value, 3> operands, unsigned table);

/// Concatenates two 32-bit words.
ir::Value join(ir::Builder& build, ir::Value low, ir::Value high);

}  // namespace smemlint::ptx::bits
