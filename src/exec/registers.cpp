#include "registers.h"

namespace smemlint::exec {

Registers::Registers(const Plan& plan, const Scheduler& scheduler, std::size_t threads, std::uint64_t& work)
    : scratch(threads),
      plan_(plan),
      scheduler_(scheduler),
      work_(work),
      columns_(plan.values.size()),
      storage_(plan.slots) {
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].scalar = plan.values[i].bits;
}

std::optional<std::int64_t> Registers::agreed(Operand values) const {
  const std::int64_t first = values[scheduler_.running.front()];
  const bool agree = values.isUniform() || std::ranges::all_of(scheduler_.running, [&](Thread thread) {
                       return values[thread] == first;
                     });
  return agree ? std::optional(first) : std::nullopt;
}

void Registers::assign(ir::Value target, Word word, Views::Id view) {
  if (target == ir::kNoValue) return;
  Column& column = columns_[target];
  if (owns(target)) {
    column = {word.bits, word.taint | column.control, column.control, view, true};
  } else if (column.uniform && column.scalar == word.bits) {
    column.taint |= word.taint;
  } else {
    std::int64_t* values = assignEach(target, word.taint, view);
    for (const Thread thread : scheduler_.running) values[thread] = word.bits;
  }
}

std::int64_t* Registers::assignEach(ir::Value target, Taint taint, Views::Id view) {
  work_ += scheduler_.running.size();
  if (target == ir::kNoValue) return scratch.data();
  const Plan::Value& info = plan_.values[target];
  std::vector<std::int64_t>& values = storage_[info.slot];
  values.resize(scratch.size());
  Column& column = columns_[target];
  if (owns(target)) {
    column.taint = taint | column.control;
    column.view = view;
  } else {
    column.taint |= taint;
    if (column.view != view) column.view = column.view == 0 ? view : 0;
    // The storage is shared with other registers, so only the threads that hold this one may be filled in.
    for (const llvm::ArrayRef<Group> groups : {scheduler_.ready(), scheduler_.waiting()}) {
      for (const Group& group : groups) {
        if (!column.uniform || group.pc < info.first || group.pc > info.last) continue;
        for (const Thread thread : group.threads) values[thread] = column.scalar;
      }
    }
  }
  column.uniform = false;
  return values.data();
}

void Registers::assignScratch(ir::Value target, Taint taint, Views::Id view) {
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
