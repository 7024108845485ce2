#include "data_steering.h"

namespace smemlint::explore {
namespace {

using ir::Op;

/// Whether garbage of one sign or the other changes the result, whatever the other operand is.
bool passesOn(Op op) {
  return llvm::is_contained({Op::Add, Op::Sub, Op::Min, Op::Max, Op::Copy, Op::Convert, Op::Store}, op);
}

/// The shared objects (even numbers) and the variables (odd ones) that an instruction may access.
llvm::SmallVector<std::uint32_t, 2> regionsOf(const exec::ExecutionPlan& plan, ir::Pc pc) {
  llvm::SmallVector<std::uint32_t, 2> regions;
  for (const std::uint32_t object : plan.objects[pc]) regions.push_back(2 * object);
  for (const std::uint32_t variable : plan.variables.lookup(pc)) regions.push_back(2 * variable + 1);
  return regions;
}

}  // namespace

DataSteering::DataSteering(const exec::ExecutionPlan& plan) : plan_(plan) {
  for (std::size_t known = SIZE_MAX; std::exchange(known, data_.size()) != data_.size();) {
    for (const auto [pc, instr] : llvm::enumerate(plan.code)) {
      if (instr.result == ir::kNoValue || data_.contains(instr.result)) continue;
      if (isAccess(instr.op) || hasDataOperand(instr) ||
          (plan.values[instr.result].definitions > 1 && isUnderDataBranch(pc)))
        data_.insert(instr.result);
    }
  }
  comparesData_ = llvm::any_of(plan.code, [&](const ir::Instr& instr) {
    return (isComparison(instr.op) || instr.op == Op::If) && hasDataOperand(instr);
  });
}

bool DataSteering::affects(ir::SiteId load) const {
  if (!comparesData_) return false;
  const auto isLoad = [&](const ir::Instr& instr) { return instr.site == load && instr.op == Op::Load; };
  const ir::Pc loadPc = llvm::find_if(plan_.code, isLoad) - plan_.code.begin();
  // The registers and the memory that may hold what the load got.
  llvm::DenseSet<ir::Value> values;
  llvm::DenseSet<std::uint32_t> regions;
  for (std::size_t known = SIZE_MAX;
       std::exchange(known, values.size() + regions.size()) != values.size() + regions.size();) {
    for (const auto [pc, instr] : llvm::enumerate(plan_.code)) {
      const auto accessed = regionsOf(plan_, pc);
      const bool usesValue = llvm::any_of(instr.args, [&](ir::Value arg) { return values.contains(arg); });
      const bool usesRegion =
          isLoad(instr) || llvm::any_of(accessed, [&](auto region) { return regions.contains(region); });
      if (!usesValue && !usesRegion) {
        // An assignment on every path to the load, such as `sum = 0`, ends the register's old value.
        const ir::Pc scope = plan_.structure.parent(pc);
        if (pc < loadPc && (scope == ir::kNoPc || plan_.structure.contains(scope, loadPc)))
          values.erase(instr.result);
        continue;
      }
      if ((usesValue && !passesOn(instr.op)) || isSteered(pc)) return true;
      if (instr.result != ir::kNoValue) values.insert(instr.result);
      regions.insert_range(accessed);
    }
  }
  return false;
}

bool DataSteering::hasDataOperand(const ir::Instr& instr) const {
  return llvm::any_of(instr.args, [&](ir::Value operand) { return data_.contains(operand); });
}

bool DataSteering::isUnderDataBranch(ir::Pc pc) const {
  return llvm::any_of(plan_.controllers(pc),
                      [&](ir::Pc branch) { return hasDataOperand(plan_.code[branch]); });
}

/// Whether data decide if an instruction runs, or where it accesses memory.
bool DataSteering::isSteered(ir::Pc pc) const {
  const ir::Instr& instr = plan_.code[pc];
  return (isAccess(instr.op) && data_.contains(instr.args[0])) || isUnderDataBranch(pc);
}

}  // namespace smemlint::explore
