#include "smemlint/ir/formula.h"

namespace smemlint::ir {

Formula Formula::of(const Instr& instr, Type from) {
  Formula formula;
  if (instr.result == kNoValue) return formula;
  specialize(instr.op, instr.type, from, [&]<Op kOp, Type kType>() {
    formula = {evaluateFixed<kOp, kType>, instr.args[0], instr.args.size() > 1 ? instr.args[1] : kNoValue,
               instr.result, isComparison(kOp)};
  });
  return formula;
}

}  // namespace smemlint::ir
