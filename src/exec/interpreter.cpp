#include "interpreter.h"

#include "loops.h"
#include "smemlint/ir/limits.h"
#include "sync/mechanism.h"

namespace smemlint::exec {
namespace {

/// An instruction costs about as much to decode as this many threads take to run it.
constexpr std::uint64_t kStepCost = 8;

bool shareAWarp(const LaneSets& some, const LaneSets& others) {
  return !std::ranges::equal(some, others, [](std::uint32_t a, std::uint32_t b) { return a == 0 || b == 0; });
}

/// Runs control flow, and dispatches all other instructions by category.
class Interpreter {
 public:
  Interpreter(State& state, Environment& world, BranchGoal goal)
      : state_(state), world_(world), goal_(goal), loops_(state, world), mechanisms_(state) {
    state.run.goal.where = goal.branch;
  }

  void run() {
    Scheduler& scheduler = state_.scheduler;
    while (!state_.stopped) {
      if (scheduler.nextTurn()) {
        runGroup();
      } else if (scheduler.waiting().empty()) {
        state_.run.finished = true;
        return mechanisms_.finish();
      } else if (!mechanisms_.wake()) {
        mechanisms_.explainStandstill();
        state_.cutShort(CutoffReason::Standstill, scheduler.waiting().front().pc);
      }
    }
  }

 private:
  void runGroup() {
    Scheduler& scheduler = state_.scheduler;
    Run& run = state_.run;
    const ir::Code& code = state_.plan.code;
    while (scheduler.keepsTurn() && !state_.stopped) {
      if (const ir::DecodedInstr* next = &state_.plan.formulas[scheduler.pc];
          next->evaluate != nullptr && scheduler.isAlone()) {
        const std::uint64_t left = state_.options.budget - std::min(run.work, state_.options.budget);
        const std::size_t done = state_.registers.computeUniform(next, left / kStepCost);
        scheduler.pc += done;
        run.work += done * kStepCost;
      }
      const Pc pc = scheduler.pc;
      if (pc == code.size() || code[pc].op == Op::Exit) {
        const Pc exit = pc == code.size() ? ir::kNoPc : pc;
        state_.emit(&Observer::onDeparture, exit, llvm::ArrayRef(scheduler.running));
        return scheduler.retire(exit);
      }
      run.coverage[pc].threads = std::max<std::uint32_t>(run.coverage[pc].threads, scheduler.running.size());
      run.work += kStepCost;
      execute(code[pc]);
      ++scheduler.pc;
      if (run.work > state_.options.budget) state_.cutShort(CutoffReason::OutOfSteps, pc);
    }
  }

  void execute(const Instr& instr) {
    using enum ir::Category;
    switch (traitsOf(instr.op).category) {
      case Arithmetic: return compute(state_, instr);
      case Source:
        return instr.op == Op::Guess || instr.op == Op::View ? compute(state_, instr) : world_.execute(instr);
      case Access: return world_.access(instr);
      case Sync: return synchronize(instr);
      case Exchange: return exchange(state_, instr);
      case Control: return control(instr);
      case Unmodelled:
      case Host: return world_.execute(instr);
    }
  }

  void synchronize(const Instr& instr) {
    if (state_.layout.wholeBlock) {
      state_.run.work += state_.running().size() / (gathers(instr) ? kWarpSize : 1);
      if (state_.options.forProof && instr.op != Op::Barrier)
        state_.run.coverage[state_.pc()].taint |= state_.taintOf(instr);
      const auto targetOf = [&](Thread thread) {
        const PeerAddresses::PeerLocation place =
            state_.peers.locate(PeerAddresses::widen(state_.operand(instr, 0)[thread]), thread);
        return std::pair(place.address, place.block);
      };
      state_.trace(&Observer::onSync, SyncArrival{state_.pc(), state_.running(), targetOf});
      return mechanisms_.arrive(instr);
    }
    // With one thread, a barrier's vote is that thread's own, and a spin loop could never end.
    state_.stopped |= instr.op == Op::Yield;
    Registers& registers = state_.registers;
    registers.assign(instr.result, {instr.op == Op::Barrier ? registers.operand(instr, 0)[0] : 0,
                                    registers.taintOf(instr)});
  }

  /// Runs a control instruction. Jumps set pc one short, since the caller increments it.
  void control(const Instr& instr) {
    const ir::ScopeTree& structure = state_.plan.structure;
    Pc& pc = state_.scheduler.pc;
    switch (instr.op) {
      case Op::If: return branch(instr);
      case Op::Else: pc = structure.end(structure.parent(pc)); return;
      case Op::Break:
        for (Pc loop = structure.loopAround(pc); loop != ir::kNoPc && loop >= structure.target(pc);
             loop = structure.loopAround(loop))
          state_.run.coverage[loop].stay = {otherWay_.branch, otherWay_.taken,
                                            state_.iterations.lookup(loop)};
        pc = structure.end(structure.target(pc));
        return;
      case Op::Loop: return loops_.enter();
      case Op::End:
        if (state_.plan.code[structure.parent(pc)].op == Op::Loop) loops_.repeat(structure.parent(pc));
        return;
      case Op::Abort: state_.stopped = true; return;
      default: return;
    }
  }

  void branch(const Instr& instr) {
    const ExecutionPlan& plan = state_.plan;
    Pc& pc = state_.scheduler.pc;
    noteCondition(instr);
    const Operand condition = state_.registers[instr.args[0]];
    std::optional<std::int64_t> way = state_.registers.agreed(condition);
    if (plan.isPrecondition(pc)) {
      way = plan.viable[pc + 1] ? 1 : 0;
      if (!enforce(instr, *way != 0)) {
        state_.stopped = true;
        return;
      }
    }
    otherWay_ = {pc, way == 0};
    if (!way) return split(condition, plan.structure.middle(pc) + 1);
    state_.run.coverage[pc].ways.at(*way) = true;
    if (*way == 0) pc = plan.structure.middle(pc);
  }

  void split(Operand condition, Pc otherwise) {
    Scheduler& scheduler = state_.scheduler;
    state_.run.work += scheduler.running.size();
    Threads others = extract(scheduler.running, [&](Thread thread) { return condition[thread] == 0; });
    InstrCoverage& coverage = state_.run.coverage[scheduler.pc];
    coverage.ways = {true, true};
    coverage.splitAt = state_.run.work;
    coverage.splitWarp =
        coverage.splitWarp || shareAWarp(scheduler.lanesOf(scheduler.running), scheduler.lanesOf(others));
    scheduler.makeReady({otherwise, std::move(others)});
  }

  /// Records a failed precondition, and lets the threads continue so that one run finds all failures. Returns
  /// false if the run must stop.
  bool enforce(const Instr& instr, bool wanted) {
    Run& run = state_.run;
    const Threads& threads = state_.running();
    const Operand condition = state_.registers[instr.args[0]];
    const auto offender =
        std::ranges::find_if(threads, [&](Thread thread) { return (condition[thread] != 0) != wanted; });
    if (offender == threads.end()) return true;
    FailedPrecondition failure = measure(state_, instr.args[0], wanted, *offender);
    if (world_.excuses(failure)) return true;
    // Every block of the grid runs, so its index is no input that callers could choose.
    if (state_.layout.wholeBlock &&
        ((failure.taint & ~kBlockIndex) == 0 || failure.where == state_.options.brokenAssertion)) {
      // Go on as a build without assertions would, to show what this one guards against.
      state_.emit(&Observer::onBrokenAssertion, Step{failure.where, *offender});
      return true;
    }
    if (failure.taint == 0 || !run.launches.empty()) return false;
    run.violations.push_back(std::move(failure));
    return !state_.options.stopAtViolation && run.violations.size() < limits::kFailedPreconditions;
  }

  void noteCondition(const Instr& instr) {
    Run& run = state_.run;
    const Pc pc = state_.pc();
    InstrCoverage& coverage = run.coverage[pc];
    if (!coverage.ways[0] && !coverage.ways[1])
      coverage.ends = {state_.rankOf(state_.running().front()), state_.rankOf(state_.running().back())};
    const Taint taint = state_.taintOf(instr.args[0]);
    // A precondition holds in every valid run, so it adds no control taint.
    if (!state_.plan.isPrecondition(pc))
      state_.addBranchTaint(pc, taint);
    else if (!state_.layout.wholeBlock)
      run.guards.insert(taint & kInputs);
    run.used |= taint;
    loops_.noteBranch(instr);

    if (pc != goal_.branch) return;
    if (goal_.iteration != 0 &&
        state_.iterations.lookup(state_.plan.structure.loopAround(pc)) < goal_.iteration)
      return;
    if (FailedPrecondition attempt = measure(state_, instr.args[0], goal_.taken, 0);
        attempt.distance < run.goal.distance) {
      run.goal = std::move(attempt);
      if ((taint & kUniformData) != 0) addEarlierComparisons(state_, run.goal);
    }
    state_.stopped |= run.goal.distance == 0;
  }

  State& state_;
  Environment& world_;
  BranchGoal goal_;
  LoopShortener loops_;
  SyncMechanisms mechanisms_;
  BranchGoal otherWay_;  ///< The direction that the latest branch did not take.
};

}  // namespace

void interpret(State& state, Environment& world, BranchGoal goal) { Interpreter(state, world, goal).run(); }

}  // namespace smemlint::exec
