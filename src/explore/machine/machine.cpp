#include "machine.h"

#include <cmath>
#include <numeric>

#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {

using ir::Op;

namespace {

constexpr std::size_t kMaxViolations = 24;
constexpr std::size_t kMaxLaunches = 48;
/// An instruction costs about as much to decode as this many threads take to run it.
constexpr std::uint64_t kStepCost = 8;

}  // namespace

Machine::Machine(const Plan& plan, Inputs& inputs, const Scenario& scenario, const Launch* launch,
                 const Options& options)
    : plan_(plan),
      inputs_(inputs),
      scenario_(scenario),
      launch_(launch),
      options_(options),
      threadCount_(launch == nullptr || options.onlyThread ? 1 : launch->shape().volume()),
      threads_(threadCount_),
      liveLanes_((threadCount_ + kWarpSize - 1) / kWarpSize),
      columns_(plan.values.size()),
      storage_(plan.slots),
      scratch_(threadCount_),
      controlCache_(plan.code.size()),
      shared_(plan.program, run_) {
  run_.coverage.resize(plan.code.size());
  run_.goal.where = options.goal.branch;
  std::iota(threads_.begin(), threads_.end(), 0);
  for (const Thread thread : threads_) liveLanes_[thread / kWarpSize] |= 1U << (thread % kWarpSize);
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].scalar = plan.values[i].bits;
  if (launch == nullptr || options.onlyThread) return;
  races_.emplace(plan, threadCount_, run_);
  if (plan.program.dynamicObject()) views_.emplace(plan, run_);
}

Run Machine::run() && {
  do {
    runGroup();
  } while (!stopped_ && schedule());
  if (races_) finish();
  if (options_.observer != nullptr) options_.observer->finish(views_ ? &*views_ : nullptr);
  return std::move(run_);
}

void Machine::stop(bool cutShort) {
  stopped_ = true;
  run_.cutShort |= cutShort;
}

void Machine::runGroup() {
  const auto size = static_cast<Pc>(plan_.code.size());
  while (!threads_.empty() && !stopped_ && (ready_.empty() || pc_ < ready_.back().pc)) {
    if (pc_ == size || plan_.code[pc_].op == Op::Exit) {
      departures_.push_back({pc_ == size ? ir::kNoPc : pc_, threads_.front(), run_.work});
      for (const Thread thread : threads_) liveLanes_[thread / kWarpSize] &= ~(1U << (thread % kWarpSize));
      threads_.clear();
      return;
    }
    std::uint32_t& most = run_.coverage[pc_].threads;
    most = std::max<std::uint32_t>(most, threads_.size());
    run_.work += kStepCost;
    execute(plan_.code[pc_]);
    if (run_.work > options_.budget) stop(true);
  }
}

void Machine::execute(const ir::Instr& instr) {
  const ir::Structure& structure = plan_.structure;
  switch (instr.op) {
    case Op::If: return branch(instr);
    case Op::Else: pc_ = structure.end(structure.parent(pc_)); break;
    case Op::Break:
      for (Pc loop = structure.loopAround(pc_); loop != ir::kNoPc && loop >= structure.target(pc_);
           loop = structure.loopAround(loop))
        run_.coverage[loop].stay = {lastBranch_, !lastWay_, loops_[loop].iteration};
      pc_ = structure.end(structure.target(pc_));
      break;
    case Op::Loop:
      watchedLoops_ -= loops_[pc_].snapshots.empty() ? 0 : 1;
      loops_[pc_] = {.workAtStart = run_.work};
      break;
    case Op::End:
      if (plan_.code[structure.parent(pc_)].op == Op::Loop) repeat(structure.parent(pc_));
      break;
    case Op::Block: break;
    case Op::Abort: stop(false); break;
    case Op::Builtin: builtin(instr); break;
    case Op::Param: parameter(instr); break;
    case Op::Unknown: unknown(instr); break;
    case Op::View: view(instr); break;
    case Op::Shuffle: shuffle(instr); break;
    case Op::Launch:
    case Op::OptIn: recordLaunch(instr); break;
    case Op::Opaque:
      if (instr.as<ir::OpaqueKind>() == ir::OpaqueKind::Control) stop(true);
      if (instr.as<ir::OpaqueKind>() != ir::OpaqueKind::Memory) forgetHistory();
      for (std::uint32_t object = 0; object < plan_.program.shared.size(); ++object)
        maybeInitialized_.insert(object);
      break;
    default:
      if (isAccess(instr.op))
        access(instr);
      else if (isSync(instr.op))
        synchronize(instr);
      else if (isWarpExchange(instr.op))
        combineWarp(instr);
      else
        arithmetic(instr);
  }
  ++pc_;
}

void Machine::makeReady(Group group) {
  const auto place = std::ranges::lower_bound(ready_, group.pc, std::greater<>(), &Group::pc);
  if (place == ready_.end() || place->pc != group.pc) {
    ready_.insert(place, std::move(group));
    return;
  }
  Threads merged(place->threads.size() + group.threads.size());
  std::ranges::merge(place->threads, group.threads, merged.begin());
  run_.work += merged.size() / 2;
  place->threads = std::move(merged);
}

bool Machine::schedule() {
  if (!threads_.empty()) makeReady({pc_, std::exchange(threads_, {})});
  if (ready_.empty() && !wake()) return false;
  pc_ = ready_.back().pc;
  threads_ = std::move(ready_.back().threads);
  ready_.pop_back();
  return true;
}

void Machine::branch(const ir::Instr& instr) {
  noteCondition(instr);
  const Pc otherwise = plan_.structure.middle(pc_) + 1;
  Coverage& coverage = run_.coverage[pc_];
  std::optional<std::int64_t> way = agreed(operand(instr, 0));
  if (plan_.viable[pc_ + 1] != plan_.viable[otherwise]) {
    if (!enforce(instr, plan_.viable[pc_ + 1])) return stop(false);
    way = plan_.viable[pc_ + 1] ? 1 : 0;
  }
  lastWay_ = way != 0;
  if (way) {
    coverage.ways.at(*way) = true;
    pc_ = *way != 0 ? pc_ + 1 : otherwise;
    return;
  }
  const Operand condition = operand(instr, 0);
  Threads others;
  others.reserve(threads_.size());
  std::erase_if(threads_, [&](Thread thread) {
    if (condition[thread] == 0) others.push_back(thread);
    return condition[thread] == 0;
  });
  run_.work += threads_.size() + others.size();
  coverage.ways = {true, true};
  coverage.splitAt = run_.work;
  const auto warpsOf = [](const Threads& threads) {
    std::uint64_t warps = 0;
    for (const Thread thread : threads) warps |= std::uint64_t{1} << (thread / 32);
    return warps;
  };
  coverage.splitWarp = coverage.splitWarp || (warpsOf(threads_) & warpsOf(others)) != 0;
  makeReady({otherwise, std::move(others)});
  ++pc_;
}

/// Only one way leads on. Threads that would go the other are sent on too, so that one run finds every failed
/// precondition. Returns false if no choice of inputs could help.
bool Machine::enforce(const ir::Instr& instr, bool wanted) {
  const Operand condition = operand(instr, 0);
  const auto offender =
      std::ranges::find_if(threads_, [&](Thread thread) { return (condition[thread] != 0) != wanted; });
  if (offender == threads_.end()) return true;
  Miss failure = miss(instr.args[0], wanted, *offender);
  if (launch_ != nullptr) failure.taint |= controlTaint(pc_);
  if (launch_ != nullptr && (failure.taint & (kThreadData | kGuess)) != 0) {
    run_.brokenData = true;
    return true;
  }
  if (failure.taint == 0 || !run_.launches.empty()) return false;
  run_.violations.push_back(std::move(failure));
  return !options_.stopAtViolation && run_.violations.size() < kMaxViolations;
}

void Machine::noteCondition(const ir::Instr& instr) {
  lastBranch_ = pc_;
  Coverage& coverage = run_.coverage[pc_];
  if (!coverage.ways[0] && !coverage.ways[1]) coverage.ends = {threads_.front(), threads_.back()};
  const Taint taint = columns_[instr.args[0]].taint;
  // A precondition decides nothing among the runs that count.
  const bool decides = plan_.viable[pc_ + 1] == plan_.viable[plan_.structure.middle(pc_) + 1];
  if (decides && (taint & ~coverage.taint) != 0) {
    coverage.taint |= taint;
    run_.steering |= taint;
    ++controlVersion_;
    for (const ir::Value value : plan_.merged(pc_)) {
      columns_[value].control |= taint;
      columns_[value].taint |= taint;
    }
  }
  run_.used |= taint;

  const Pc loop = plan_.structure.loopAround(pc_);
  if (watchedLoops_ != 0 && loop != ir::kNoPc && plan_.structure.reach(pc_) <= loop) {
    const auto toFlip = [&](Thread thread) {
      return miss(instr.args[0], operand(instr, 0)[thread] == 0, thread).distance;
    };
    exitDistances_[pc_] = std::min(toFlip(threads_.front()), toFlip(threads_.back()));
  }
  const Goal& goal = options_.goal;
  if (pc_ == goal.branch && (goal.iteration == 0 || loops_[loop].iteration >= goal.iteration)) {
    if (Miss attempt = miss(instr.args[0], goal.taken, 0); attempt.distance < run_.goal.distance)
      run_.goal = std::move(attempt);
    if (run_.goal.distance == 0) stop(false);
  }
}

Miss Machine::miss(ir::Value condition, bool wanted, Thread thread) const {
  Miss result{
      .where = pc_, .taint = columns_[condition].taint, .thread = options_.onlyThread.value_or(thread)};
  result.distance = distance(condition, wanted, thread, result, 0);
  return result;
}

double Machine::distance(ir::Value condition, bool wanted, Thread thread, Miss& miss, unsigned depth) const {
  constexpr unsigned kMaxDepth = 12;
  if ((operand(condition)[thread] != 0) == wanted) return 0;
  const ir::Instr* source = plan_.definition(condition);
  if (source == nullptr || depth == kMaxDepth || !isArithmetic(source->op)) return 1;
  const auto inner = [&](unsigned position, bool value) {
    return distance(source->args[position], value, thread, miss, depth + 1);
  };
  if (source->type == ir::Type::Bool && source->op == Op::Eq && plan_.values[source->args[1]].constant)
    return std::max(1.0, inner(0, wanted == (plan_.values[source->args[1]].bits != 0)));
  if (source->type == ir::Type::Bool && (source->op == Op::And || source->op == Op::Or)) {
    const double left = inner(0, wanted);
    const double right = inner(1, wanted);
    return std::max(1.0, wanted == (source->op == Op::And) ? left + right : std::min(left, right));
  }
  if (!isComparison(source->op) && source->op != Op::Convert) return 1;
  const ir::Type type = plan_.values[source->args[0]].type;
  const std::int64_t left = operand(*source, 0)[thread];
  const std::int64_t right = operand(*source, 1)[thread];
  miss.comparisons.emplace_back(left, right);
  const double gap = std::fabs(ir::toDouble(type, left) - ir::toDouble(type, right));
  return std::isfinite(gap) ? gap + 1 : 1;
}

Taint Machine::controlTaint(Pc pc) {
  auto& [version, taint] = controlCache_[pc];
  if (std::exchange(version, controlVersion_) != controlVersion_) {
    for (const Pc branch : plan_.controllers(pc)) taint |= run_.coverage[branch].taint;
  }
  return taint;
}

void Machine::recordLaunch(const ir::Instr& instr) {
  const auto word = [&](unsigned position) {
    return Word{operand(instr, position)[0], columns_[instr.args[position]].taint};
  };
  const ir::Address callee = ir::decode(word(ir::kKernel).bits);
  const auto& variables = plan_.program.variables;
  if (callee.space != ir::Space::Variable || callee.object >= variables.size() ||
      variables[callee.object].kernel != options_.kernel) {
    if (run_.violations.size() < kMaxViolations)
      run_.violations.push_back({.distance = 1, .taint = word(ir::kKernel).taint});
    return;
  }
  Launch launch;
  if (instr.op == Op::OptIn) {
    launch.dynamicBytes = word(1);
  } else {
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch.grid.at(axis) = word(ir::kGrid + axis);
      launch.block.at(axis) = word(ir::kBlock + axis);
    }
    launch.dynamicBytes = word(ir::kDynamicBytes);
    for (unsigned i = ir::kFirstArgument; i < instr.args.size(); ++i) {
      launch.arguments.push_back(word(i));
      launch.argumentTypes.push_back(plan_.values[instr.args[i]].type);
    }
  }
  run_.launches.push_back(std::move(launch));
  if (run_.launches.size() == kMaxLaunches || !plan_.viable[pc_ + 1]) stop(false);
}

}  // namespace smemlint::explore
