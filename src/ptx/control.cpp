/// Guards, labels and branches in inline PTX.

#include "lowering.h"

namespace smemlint::ptx {
namespace {

/// Maps each label to the position of the instruction after it.
llvm::StringMap<std::size_t> findLabels(llvm::ArrayRef<Instruction> instructions, const Labels& atEnd) {
  llvm::StringMap<std::size_t> positions;
  for (const auto [position, instruction] : llvm::enumerate(instructions)) {
    for (const StringRef label : instruction.labels) positions[label] = position;
  }
  for (const StringRef label : atEnd) positions[label] = instructions.size();
  return positions;
}

}  // namespace

void PtxLowering::lower(StringRef assembly) {
  const std::string text = withoutComments(assembly);
  if (hidesRegister(text))
    return build_.opaque(ir::OpaqueKind::Control, "a PTX register that hides another is not modelled",
                         here());
  Labels atEnd;
  const std::vector<Instruction> instructions = parse(text, &atEnd);
  const llvm::StringMap<std::size_t> labels = findLabels(instructions, atEnd);
  for (const auto [position, instruction] : llvm::enumerate(instructions)) {
    const auto label = instruction.name() == "bra" && instruction.operandCount() == 1
                           ? labels.find(instruction.peek(0).terms.front())
                           : labels.end();
    if (label != labels.end()) jumps_[position] = label->second;
  }
  lower(instructions, 0, instructions.size());
}

/// Lowers the instructions in [first, end). A forward jump breaks out of an IR block that ends at its target.
/// Backward jumps form a loop from their target to the last of them.
void PtxLowering::lower(llvm::ArrayRef<Instruction> all, std::size_t first, std::size_t end) {
  std::map<std::size_t, ir::Scope, std::greater<>> blocks;
  for (const auto [from, to] : jumps_) {
    const auto skipsIntoLoop = [&](const auto& back) {
      return back.second < to && to <= back.first && !backwardScopes_.contains(back.second);
    };
    if (first <= from && from < to && to <= end && !forwardScopes_.contains(to) &&
        llvm::none_of(jumps_, skipsIntoLoop))
      blocks[to];
  }
  for (auto& [to, scope] : blocks) forwardScopes_[to] = scope = build_.open(Op::Block);

  for (std::size_t position = first; position <= end; ++position) {
    if (blocks.contains(position)) build_.close(blocks[position]);
    if (position == end) break;
    const auto last =
        llvm::find_if(llvm::reverse(jumps_), [&](const auto& jump) { return jump.second == position; });
    if (last == jumps_.rend() || last->first < position || last->first >= end ||
        backwardScopes_.contains(position)) {
      lowerGuarded(all[position], position);
      continue;
    }
    const ir::Scope loop = build_.open(Op::Loop, here());
    const ir::Scope body = backwardScopes_[position] = build_.open(Op::Block);
    lower(all, position, last->first + 1);
    build_.leave(loop);
    build_.close(body);
    build_.close(loop);
    backwardScopes_.erase(position);
    position = last->first;
  }
  for (const auto& [to, scope] : blocks) forwardScopes_.erase(to);
}

void PtxLowering::lowerGuarded(const Instruction& instruction, std::size_t position) {
  StringRef guard = instruction.guard;
  const bool negated = guard.consume_front("!");
  const Value predicate = guard.empty() ? build_.boolean(true) : build_.convert(Type::Bool, term(guard));
  build_.when(negated ? build_.negate(predicate) : predicate, here(), [&] {
    if (instruction.name() != "bra") return lowerInstruction(instruction);
    const auto jump = jumps_.find(position);
    const auto& scopes = jump != jumps_.end() && jump->second > position ? forwardScopes_ : backwardScopes_;
    if (jump != jumps_.end() && scopes.contains(jump->second)) return build_.leave(scopes.at(jump->second));
    build_.opaque(ir::OpaqueKind::Control, "this branch in inline PTX is not modelled", here());
  });
}

void lowerAssembly(ir::Builder& build, SiteMaker site, StringRef assembly, llvm::ArrayRef<Value> operands,
                   std::size_t outputs) {
  PtxLowering(build, site, operands, outputs).lower(assembly);
}

}  // namespace smemlint::ptx
