#include "smemlint/exec/plan.h"
#include "smemlint/ir/dependence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <queue>

namespace smemlint::exec {

using ir::Op;

ExecutionPlan::ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::Code slice)
    : program(program), code(std::move(slice)), structure(code) {
  prepare(targetsOf(program, pointsTo, code));
}

ExecutionPlan::ExecutionPlan(const ir::StandaloneSlice& slice)
    : program(slice.program), code(program.code), structure(code) {
  prepare(slice.targets);
}

void ExecutionPlan::prepare(llvm::ArrayRef<ir::AccessTargets> targets) {
  auto goal = static_cast<Pc>(code.size());
  for (Pc pc = 0; pc < code.size(); ++pc) {
    if (code[pc].op == Op::If) branches.push_back(pc);
    if (code[pc].op == Op::Launch || code[pc].op == Op::OptIn) goal = pc;
    objects.push_back(targets[pc].objects);
    if (!targets[pc].variables.empty()) variables[pc] = targets[pc].variables;
    if (targets[pc].polled) polls.insert(code[pc].site);
    hasHandshakes |= has(code[pc].op, ir::kHandshake);
    usesCluster |= has(code[pc].op, ir::kAcrossBlocks);
    fencesOwnBlock |= code[pc].op == Op::Fence && code[pc].as<ir::FenceKind>() == ir::FenceKind::OwnBlock;
    usesFlags |= code[pc].op == Op::Fence || (code[pc].op == Op::Atomic && releases(code[pc]));
  }
  viable = structure.reaching(code, goal);
  renumber();
  for (const Pc branch : branches) keepUntil(code[branch].args[0], branch);
  assignSlots();
  std::vector<std::uint32_t> covered;
  for (const ir::Instr& instr : code) {
    const bool isMute =
        isArithmetic(instr.op) || llvm::is_contained({Op::Block, Op::Else, Op::End, Op::Break}, instr.op);
    covered.push_back(isMute ? 0 : coverageSize++);
  }
  coverageSlots = std::make_shared<const std::vector<std::uint32_t>>(std::move(covered));
  formulas.resize(code.size() + 1);
  for (const auto [instr, formula] : llvm::zip(code, formulas)) {
    if (isArithmetic(instr.op)) formula = ir::DecodedInstr::of(instr, values[instr.args[0]].type);
  }
}

ExecutionPlan::ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::GlobalSlice slice)
    : ExecutionPlan(program, pointsTo, std::move(slice.code)) {
  roles = std::move(slice.roles);
  isForShared = slice.isForShared;
  // The other blocks really run here, so their writes to polled words need no sample values.
  polls.clear();
}

void ExecutionPlan::renumber() {
  llvm::DenseMap<ir::Value, ir::Value> numbers{{ir::kNoValue, ir::kNoValue}};
  const auto number = [&](ir::Value& value) {
    const auto [entry, added] = numbers.try_emplace(value, values.size());
    if (added) values.push_back({program.values[value], {}});
    value = entry->second;
  };
  for (ir::Instr& instr : code) {
    for (ir::Value& arg : instr.args) number(arg);
    number(instr.result);
  }
  const auto ranges = liveRanges(code, structure, values.size());
  for (std::size_t i = 0; i < values.size(); ++i) static_cast<ir::LiveRange&>(values[i]) = ranges[i];
}

/// Keeps a condition's operands live until its branch, to measure how close it came to flipping.
void ExecutionPlan::keepUntil(ir::Value value, Pc branch) {
  const ir::Instr* source = definition(value);
  values[value].last = std::max(values[value].last, branch);
  if (source == nullptr || values[value].type != ir::Type::Bool || !isArithmetic(source->op)) return;
  for (const ir::Value arg : source->args) {
    if (values[arg].last < branch) keepUntil(arg, branch);
  }
}

void ExecutionPlan::assignSlots() {
  std::vector<Value*> registers;
  for (Value& value : values) {
    if (value.definitions != 0) registers.push_back(&value);
  }
  std::ranges::stable_sort(registers, {}, [](const Value* value) { return value->first; });
  using Taken = std::pair<Pc, std::uint32_t>;
  std::priority_queue<Taken, std::vector<Taken>, std::greater<>> taken;
  for (Value* value : registers) {
    if (!taken.empty() && taken.top().first < value->first) {
      value->slot = taken.top().second;
      taken.pop();
    } else {
      value->slot = slots++;
    }
    taken.emplace(value->last, value->slot);
  }
}

bool ExecutionPlan::needsRunForProof() const {
  return llvm::any_of(
      code, [](const ir::Instr& instr) { return instr.op != Op::Opaque && !has(instr.op, ir::kProvable); });
}

const ir::Instr* ExecutionPlan::definition(ir::Value value) const {
  return values[value].definitions == 1 && values[value].dominated ? &code[values[value].first] : nullptr;
}

llvm::ArrayRef<Pc> ExecutionPlan::controllers(Pc pc) const {
  const auto [entry, added] = controllers_.try_emplace(pc);
  if (added)
    llvm::copy_if(branches, std::back_inserter(entry->second),
                  [&](Pc branch) { return structure.controls(branch, pc); });
  return entry->second;
}

bool ExecutionPlan::decidesBarrier(Pc branch) const {
  return std::any_of(code.begin() + structure.reach(branch), code.begin() + structure.join(branch),
                     [](const ir::Instr& instr) { return instr.op == Op::Barrier; });
}

llvm::ArrayRef<ir::Value> ExecutionPlan::merged(Pc branch) const {
  const auto [entry, added] = merged_.try_emplace(branch);
  const Pc join = structure.join(branch);
  if (!added || join == code.size()) return entry->second;
  llvm::SetVector<ir::Value> found;
  for (Pc pc = structure.reach(branch); pc < join; ++pc) {
    if (code[pc].result != ir::kNoValue && values[code[pc].result].last >= join)
      found.insert(code[pc].result);
  }
  entry->second.assign(found.begin(), found.end());
  return entry->second;
}

bool ExecutionPlan::isInBranchOf(Pc loop, Pc pc) const {
  while (pc != loop && code[pc].op != Op::If) pc = structure.parent(pc);
  return pc != loop;
}

bool ExecutionPlan::isInvariant(Pc loop, ir::Value value) const {
  if (values[value].constant) return true;
  if (values[value].first < loop)
    return !llvm::is_contained(
        llvm::map_range(this->loop(loop).carried, std::mem_fn(&LoopCarriedValue::value)), value);
  const ir::Instr* source = definition(value);
  return source != nullptr &&
         (isArithmetic(source->op) || llvm::is_contained({Op::Builtin, Op::Param, Op::View}, source->op)) &&
         llvm::all_of(source->args, [&](ir::Value arg) { return isInvariant(loop, arg); });
}

const ExecutionPlan::Loop& ExecutionPlan::loop(Pc start) const {
  const auto [entry, added] = loops_.try_emplace(start);
  Loop& loop = entry->second;
  if (!added) return loop;
  llvm::MapVector<ir::Value, bool> carried;
  for (Pc pc = start; pc < structure.end(start); ++pc) {
    const ir::Instr& instr = code[pc];
    loop.handshakes |= has(instr.op, ir::kHandshake);
    if (instr.op == Op::If && structure.reach(pc) <= start && structure.loopAround(pc) == start)
      loop.exits.push_back(pc);
    if (instr.result == ir::kNoValue || values[instr.result].first > start) continue;
    const bool adds = (instr.op == Op::Add || instr.op == Op::Sub) && instr.args[0] == instr.result;
    carried.insert({instr.result, true}).first->second &= adds && !isInBranchOf(start, pc);
  }
  for (const auto& [value, additive] : carried) loop.carried.push_back({value, additive});
  return loop;
}

}  // namespace smemlint::exec
