#include "stated_extents.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/structure.h"

namespace smemlint::launch {
namespace {

using ir::Builtin;
using ir::Instr;
using ir::Op;
using ir::Value;

class Reader {
 public:
  explicit Reader(const ir::Program& program)
      : program_(program),
        structure_(program.code),
        ranges_(liveRanges(program.code, structure_, program.values.size())) {}

  /// A tile may be larger than its block, and is then covered by a loop. So the step of that says more.
  [[nodiscard]] Extents read() const {
    Extents steps;
    Extents strides;
    for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
      if (instr.op != Op::Add) continue;
      readStep(pc, steps);
      readStride(pc, instr.args[0], instr.args[1], strides);
      readStride(pc, instr.args[1], instr.args[0], strides);
    }
    for (const auto [step, stride] : llvm::zip(steps, strides)) {
      if (step.empty()) step = stride;
    }
    return steps;
  }

 private:
  [[nodiscard]] const Instr* source(Value value) const {
    if (ranges_[value].definitions != 1) return nullptr;
    const Instr& instr = program_.code[ranges_[value].first];
    return instr.op == Op::Convert ? source(instr.args[0]) : &instr;
  }

  [[nodiscard]] std::optional<unsigned> axisOf(Value value, Builtin which) const {
    const Instr* instr = source(value);
    return instr != nullptr && instr->op == Op::Builtin && instr->as<Builtin>() == which
               ? std::optional(instr->index)
               : std::nullopt;
  }

  void note(Extents& extents, unsigned axis, Value constant) const {
    if (const std::int64_t extent = program_.constantOf(constant).value_or(0);
        extent > 1 && extent <= kMaxBlockSize)
      extents.at(axis).insert(extent);
  }

  void readStride(ir::Pc sum, Value product, Value thread, Extents& extents) const {
    const auto axis = axisOf(thread, Builtin::ThreadIdx);
    const Instr* scaled = source(product);
    if (!axis || scaled == nullptr || scaled->op != Op::Mul || reachesIntoHalo(sum)) return;
    for (unsigned side = 0; side < 2; ++side) {
      if (axisOf(scaled->args[side], Builtin::BlockIdx) == axis) note(extents, *axis, scaled->args[1 - side]);
    }
  }

  /// With `blockIdx.x * 60 + threadIdx.x - 2`, the block is wider than its stride.
  [[nodiscard]] bool reachesIntoHalo(ir::Pc sum) const {
    const ir::LiveRange& range = ranges_[program_.code[sum].result];
    return range.uses == 1 && llvm::any_of(llvm::ArrayRef(program_.code).slice(sum, range.last + 1 - sum),
                                           [&](const Instr& use) {
                                             return use.op == Op::Sub &&
                                                    use.args[0] == program_.code[sum].result;
                                           });
  }

  /// Under a branch, the loop may be the work of one warp.
  void readStep(ir::Pc pc, Extents& extents) const {
    const Instr& step = program_.code[pc];
    const ir::LiveRange& counter = ranges_[step.result];
    if (step.result != step.args[0] || counter.definitions != 2) return;
    for (ir::Pc scope = structure_.parent(pc); scope != ir::kNoPc; scope = structure_.parent(scope)) {
      if (program_.code[scope].op == Op::If) return;
    }
    const Instr& start = program_.code[counter.first];
    if (start.op != Op::Copy && start.op != Op::Convert) return;
    if (const auto axis = axisOf(start.args[0], Builtin::ThreadIdx)) note(extents, *axis, step.args[1]);
  }

  const ir::Program& program_;
  ir::Structure structure_;
  std::vector<ir::LiveRange> ranges_;
};

}  // namespace

Extents statedExtents(const ir::Program& program) {
  if (program.statedShapes.empty()) return Reader(program).read();
  Extents extents;
  for (const Dim3 shape : program.statedShapes) {
    for (unsigned axis = 0; axis < 3; ++axis) extents.at(axis).insert(shape[axis]);
  }
  return extents;
}

}  // namespace smemlint::launch
