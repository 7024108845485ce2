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

/// The registers of all threads. A uniform value is stored once, and all threads share a register's taint.
/// Assignments affect only the running threads.
class Registers {
 public:
  Registers(const ExecutionPlan& plan, const Scheduler& scheduler, std::size_t threads, std::uint64_t& work);

  Operand operator[](ir::Value value) const {
    const Register& column = columns_[value];
    if (column.uniform) return {&column.scalar, 0};
    return {storage_[plan_.values[value].slot].data(), ~std::size_t{0}};
  }
  /// An operand's values, or 0 if the instruction has none at `position`.
  [[nodiscard]] Operand operand(const Instr& instr, unsigned position) const {
    return position < instr.args.size() ? (*this)[instr.args[position]] : Operand{&kZero, 0};
  }
  [[nodiscard]] Taint taintOf(ir::Value value) const { return columns_[value].taint; }
  [[nodiscard]] Taint taintOf(const Instr& instr) const {
    Taint taint = 0;
    for (const ir::Value arg : instr.args) taint |= columns_[arg].taint;
    return taint;
  }
  [[nodiscard]] DynamicBufferViews::Id viewOf(ir::Value value) const { return columns_[value].view; }
  [[nodiscard]] std::optional<std::int64_t> agreed(Operand values) const {
    return values.isUniform() || agree(values.values) ? std::optional(values[scheduler_.running.front()])
                                                      : std::nullopt;
  }

  /// Evaluates up to `most` arithmetic instructions while their operands are uniform, and returns the count.
  /// All live threads must be running.
  std::size_t computeUniform(const ir::DecodedInstr* first, std::size_t most);
  void assign(ir::Value target, TaintedValue word, DynamicBufferViews::Id view = 0) {
    if (target == ir::kNoValue) return;
    Register& column = columns_[target];
    if (owns(target))
      column = {word.bits, word.taint | column.control, column.control, view, true};
    else
      assignBeside(target, word, view);
  }
  /// Returns the array, indexed by thread, into which the caller writes the results.
  std::int64_t* assignEach(ir::Value target, Taint taint, DynamicBufferViews::Id view = 0);
  void assignScratch(ir::Value target, Taint taint, DynamicBufferViews::Id view = 0);
  /// Adds a controlling branch's taint to a register's present and future values.
  void addControlTaint(ir::Value value, Taint taint);

  /// Per-thread results for assignScratch(), which detects uniform values.
  std::vector<std::int64_t> scratch;

 private:
  static constexpr std::int64_t kZero = 0;

  struct Register {
    std::int64_t scalar = 0;
    Taint taint = 0;
    Taint control = 0;
    DynamicBufferViews::Id view = 0;
    bool uniform = true;
  };

  /// Whether no other group can still need the register's old value.
  [[nodiscard]] bool owns(ir::Value target) const {
    return scheduler_.isAlone() ||
           !scheduler_.othersWithin(plan_.values[target].first, plan_.values[target].last);
  }

  [[nodiscard]] bool agree(const std::int64_t* values) const;
  /// Assigns for the running group while other groups keep the old value.
  void assignBeside(ir::Value target, TaintedValue word, DynamicBufferViews::Id view);

  const ExecutionPlan& plan_;
  const Scheduler& scheduler_;
  std::uint64_t& work_;
  std::vector<Register> columns_;
  std::vector<std::vector<std::int64_t>> storage_;
};

}  // namespace smemlint::exec
