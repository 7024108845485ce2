#include "state.h"

namespace smemlint::exec {

State::State(const ExecutionPlan& plan, RunInputs runInputs, ThreadLayout layout, RunOptions options)
    : plan(plan),
      inputs(runInputs.inputs),
      scenario(runInputs.scenario),
      layout(layout),
      options(std::move(options)),
      scheduler(this->layout, run.work),
      registers(plan, scheduler, layout.count(), run.work),
      order(layout.count()),
      fences(order, layout.count()),
      signals(order, this->layout, plan.usesCluster, run.work),
      peers(plan, this->layout),
      operations(layout.count()) {
  run.coverage = CoverageTable(plan);
}

Taint State::controlTaint() {
  auto& [version, taint] = controlCache_[scheduler.pc];
  if (std::exchange(version, controlVersion_) != controlVersion_)
    taint = run.controlTaint(plan, scheduler.pc);
  return taint;
}

void State::addBranchTaint(Pc branch, Taint taint) {
  InstrCoverage& coverage = run.coverage[branch];
  if ((taint & ~coverage.taint) == 0) return;
  coverage.taint |= taint;
  run.conditionTaint |= taint;
  ++controlVersion_;
  for (const ir::Value value : plan.merged(branch)) registers.addControlTaint(value, taint);
}

void State::cutShort(CutoffReason cutoff, Pc where) {
  noteCutoff(cutoff, where);
  stopped = run.cutShort = true;
}

void State::completeOperations() {
  operations.forEachQueue([&](AsyncOps::Queue& queue) {
    for (const AsyncOp& operation : queue)
      emit(&Observer::onCompleted, operation.access,
           HappensBefore::Moment{operation.access.thread, order.now()});
    queue.clear();
  });
}

void State::forgetHistory() {
  completeOperations();
  order.beginEpoch();
}

void State::loseTrack() {
  run.onTrack = false;
  forgetHistory();
}

bool State::hasBlock(unsigned block, Thread thread) {
  if (block < layout.blocks) return true;
  if (run.onTrack && layout.blocks > 1)
    emit(&Observer::onAbsentPeer, Step{scheduler.pc, thread}, registers.taintOf(instr()));
  noteCutoff(CutoffReason::AbsentPeer, scheduler.pc);
  run.onTrack = false;
  return false;
}

void State::noteFault(const SyncFault& fault) {
  if (std::exchange(run.onTrack, false)) emit(&Observer::onFault, fault);
}

void State::complete(AsyncOps::Queue& queue, std::int64_t lastBatch, HappensBefore::Moment when) const {
  for (; !queue.empty() && queue.front().batch.value_or(UINT32_MAX) <= lastBatch; queue.pop_front())
    emit(&Observer::onCompleted, queue.front().access, when);
}

std::optional<std::int64_t> State::extent(const Instr& instr, Thread thread) const {
  const std::int64_t bytes = registers.operand(instr, 1)[thread];
  // Ignore a tensor copy's size if it is a sample value: it would not match the bytes that the kernel
  // expects.
  const auto transfer = instr.as<ir::AsyncKind>();
  const bool guessed = transfer != withoutTensor(transfer) && registers.taintOf(instr.args[1]) != 0;
  return bytes < 0 || guessed ? std::nullopt : std::optional(bytes);
}

}  // namespace smemlint::exec
