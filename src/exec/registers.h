#pragma once

#include "scheduler.h"

namespace smemlint::exec {

/// The values of a register or a constant, by thread.
struct Operand {
  const std::int64_t* values;
  std::size_t mask;  ///< 0 if all threads share the first value.

  std::int64_t operator[](Thread thread) const { return values[thread & mask]; }
  [[nodiscard]] bool isUniform() const { return mask == 0; }
};

/// The registers of all threads. A value that they share is kept once, and taint and view are kept for the
/// whole register. Assignments are those of the running group.
class Registers {
 public:
  Registers(const ExecutionPlan& plan, const Scheduler& scheduler, std::size_t threads, std::uint64_t& work);

  Operand operator[](ir::Value value) const {
    const Column& column = columns_[value];
    if (column.uniform) return {&column.scalar, 0};
    return {storage_[plan_.values[value].slot].data(), ~std::size_t{0}};
  }
  /// 0 if the instruction has no such operand.
  [[nodiscard]] Operand operand(const ir::Instr& instr, unsigned position) const {
    return position < instr.args.size() ? (*this)[instr.args[position]] : Operand{&kZero, 0};
  }
  [[nodiscard]] Taint taintOf(ir::Value value) const { return columns_[value].taint; }
  /// Of all its operands.
  [[nodiscard]] Taint taintOf(const ir::Instr& instr) const {
    Taint taint = 0;
    for (const ir::Value arg : instr.args) taint |= columns_[arg].taint;
    return taint;
  }
  [[nodiscard]] Views::Id viewOf(ir::Value value) const { return columns_[value].view; }
  /// The value if all running threads agree on it.
  [[nodiscard]] std::optional<std::int64_t> agreed(Operand values) const {
    return values.isUniform() || agree(values.values) ? std::optional(values[scheduler_.running.front()])
                                                      : std::nullopt;
  }

  /// Runs the formulas from the first on, as long as all threads share their operands, and returns how many.
  /// The running group must be the only one.
  std::size_t computeShared(const ir::Formula* first, std::size_t most);
  void assign(ir::Value target, Word word, Views::Id view = 0) {
    if (target == ir::kNoValue) return;
    Column& column = columns_[target];
    if (owns(target))
      column = {word.bits, word.taint | column.control, column.control, view, true};
    else
      assignBeside(target, word, view);
  }
  /// Where the running threads are to put their values.
  std::int64_t* assignEach(ir::Value target, Taint taint, Views::Id view = 0);
  void assignScratch(ir::Value target, Taint taint, Views::Id view = 0);
  /// From now on the register also rests on a branch that chooses among its assignments.
  void addControlTaint(ir::Value value, Taint taint);

  /// One value for each thread, for results that may turn out to agree.
  std::vector<std::int64_t> scratch;

 private:
  static constexpr std::int64_t kZero = 0;

  struct Column {
    std::int64_t scalar = 0;
    Taint taint = 0;
    Taint control = 0;
    Views::Id view = 0;
    bool uniform = true;
  };

  /// Whether no other group can still need the register's old value.
  [[nodiscard]] bool owns(ir::Value target) const {
    return scheduler_.isAlone() ||
           !scheduler_.othersWithin(plan_.values[target].first, plan_.values[target].last);
  }

  [[nodiscard]] bool agree(const std::int64_t* values) const;
  /// Other groups keep the old value.
  void assignBeside(ir::Value target, Word word, Views::Id view);

  const ExecutionPlan& plan_;
  const Scheduler& scheduler_;
  std::uint64_t& work_;
  std::vector<Column> columns_;
  std::vector<std::vector<std::int64_t>> storage_;
};

}  // namespace smemlint::exec
