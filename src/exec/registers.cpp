#include "registers.h"

namespace smemlint::exec {

Registers::Registers(const ExecutionPlan& plan, const Scheduler& scheduler, std::size_t threads,
                     std::uint64_t& work)
    : scratch(threads), plan_(plan), scheduler_(scheduler), work_(work), storage_(plan.slots) {
  columns_.reserve(plan.values.size());
  for (const ExecutionPlan::Value& value : plan.values) columns_.push_back({.scalar = value.bits});
}

bool Registers::agree(const std::int64_t* values) const {
  const std::int64_t first = values[scheduler_.running.front()];
  return std::ranges::all_of(scheduler_.running, [&](Thread thread) { return values[thread] == first; });
}

std::size_t Registers::computeUniform(const ir::DecodedInstr* first, std::size_t most) {
  Register* const columns = columns_.data();
  std::size_t done = 0;
  for (; done < most && first[done].evaluate != nullptr; ++done) {
    const ir::DecodedInstr& formula = first[done];
    const Register& left = columns[formula.left];
    const Register& right = columns[formula.right];
    if (!left.uniform || !right.uniform) break;
    const DynamicBufferViews::Id view = formula.compares ? 0 : left.view != 0 ? left.view : right.view;
    Register& result = columns[formula.result];
    result = {formula.evaluate(left.scalar, right.scalar), left.taint | right.taint | result.control,
              result.control, view, true};
  }
  return done;
}

void Registers::assignBeside(ir::Value target, TaintedValue word, DynamicBufferViews::Id view) {
  Register& column = columns_[target];
  if (column.uniform && column.scalar == word.bits) {
    column.taint |= word.taint;
    return;
  }
  std::int64_t* values = assignEach(target, word.taint, view);
  for (const Thread thread : scheduler_.running) values[thread] = word.bits;
}

std::int64_t* Registers::assignEach(ir::Value target, Taint taint, DynamicBufferViews::Id view) {
  work_ += scheduler_.running.size();
  if (target == ir::kNoValue) return scratch.data();
  const ExecutionPlan::Value& info = plan_.values[target];
  std::vector<std::int64_t>& values = storage_[info.slot];
  values.resize(scratch.size());
  Register& column = columns_[target];
  if (owns(target)) {
    column.taint = taint | column.control;
    column.view = view;
  } else {
    column.taint |= taint;
    if (column.view != view) column.view = column.view == 0 ? view : 0;
    // Copy the old uniform value only to threads within its live range: others may reuse the storage.
    for (const llvm::ArrayRef<ThreadGroup> groups : {scheduler_.ready(), scheduler_.waiting()}) {
      for (const ThreadGroup& group : groups) {
        if (!column.uniform || group.pc < info.first || group.pc > info.last) continue;
        for (const Thread thread : group.threads) values[thread] = column.scalar;
      }
    }
  }
  column.uniform = false;
  return values.data();
}

void Registers::assignScratch(ir::Value target, Taint taint, DynamicBufferViews::Id view) {
  if (target == ir::kNoValue) return;
  if (const auto common = agreed({scratch.data(), ~std::size_t{0}}))
    return assign(target, {*common, taint}, view);
  std::int64_t* values = assignEach(target, taint, view);
  for (const Thread thread : scheduler_.running) values[thread] = scratch[thread];
}

void Registers::addControlTaint(ir::Value value, Taint taint) {
  columns_[value].control |= taint;
  columns_[value].taint |= taint;
}

}  // namespace smemlint::exec
